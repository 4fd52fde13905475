"""Sentence encoders from Hugging Face: frozen, with cached vectors, or fine-tuned with the rest."""

import json
import uuid
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

import torch
from cachetools import LRUCache
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint
from transformers import AutoConfig, AutoModel, AutoTokenizer
from transformers.utils import logging

from segmenters.errors import SatzwerkError
from segmenters.method import Files, Settings
from segmenters.translation import gettext as _

_BATCH_TOKENS = 1024
# A frozen encoder learns nothing from a text, so all folds and methods may share its vectors.
_remembered: LRUCache[str, Tensor] = LRUCache(maxsize=512 * 1024**2, getsizeof=lambda vectors: vectors.nbytes)


class Bert(nn.Module):
    """A sentence's vector is the mean of its tokens' last hidden states."""

    def __init__(self, model: Any, tokenizer: Tokenizer, max_tokens: int) -> None:
        super().__init__()
        self.model, self.tokenizer = model, tokenizer
        self.size = model.config.hidden_size
        # RoBERTa's first two positions are not for tokens.
        self.max_tokens = min(max_tokens, getattr(model.config, "max_position_embeddings", 512) - 2)
        tokenizer.no_padding()
        tokenizer.enable_truncation(self.max_tokens)

    @classmethod
    def pretrained(cls, settings: Settings) -> "Bert":
        name = settings["bert"]
        logging.set_verbosity_error()  # or it lists the unused weights of the pre-training head
        logging.disable_progress_bar()
        try:
            model = AutoModel.from_pretrained(
                name, use_safetensors=True, trust_remote_code=False, dtype=torch.float32
            )
            tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False).backend_tokenizer
        except (OSError, ValueError, AttributeError, SafetensorError) as error:
            raise SatzwerkError(
                _(
                    'The encoder "{name}" cannot be loaded: {cause} Set "bert" to a Hugging Face name or '
                    "a folder, with weights in safetensors."
                ).format(name=name, cause=" ".join(str(error).split())[:200])
            ) from None
        return cls(model, tokenizer, settings["max_tokens"])

    @classmethod
    def read(cls, files: Files, settings: Settings) -> "Bert":
        """Without its weights, which are among the network's."""
        config = AutoConfig.for_model(**json.loads(files["bert.json"]))
        tokenizer = Tokenizer.from_str(files["tokenizer.json"].decode())
        return cls(AutoModel.from_config(config, trust_remote_code=False), tokenizer, settings["max_tokens"])

    def files(self) -> Files:
        return {
            "bert.json": self.model.config.to_json_string(use_diff=False).encode(),
            "tokenizer.json": self.tokenizer.to_str().encode(),
        }

    def prepare(self, texts: list[str]) -> list[Tensor]:
        return [torch.tensor(self.tokenizer.encode(text).ids or [0]) for text in texts]

    def _pooled(self, ids: Tensor, mask: Tensor) -> Tensor:
        states = self.model(input_ids=ids, attention_mask=mask).last_hidden_state
        return (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)

    def forward(self, sentences: list[Tensor]) -> Tensor:
        order = sorted(range(len(sentences)), key=lambda index: -len(sentences[index]))
        vectors, done = [], 0
        while done < len(order):
            count = max(1, _BATCH_TOKENS // len(sentences[order[done]]))
            batch = [sentences[index] for index in order[done : done + count]]
            ids, mask = (
                nn.utils.rnn.pad_sequence(rows, batch_first=True).to(self.model.device)
                for rows in (batch, [torch.ones_like(row) for row in batch])
            )
            # The backward pass computes each batch again, so memory holds one, however long the document.
            vectors.append(checkpoint(self._pooled, ids, mask, use_reentrant=False))
            done += count
        return torch.cat(vectors)[torch.tensor(order).argsort()]


class FrozenBert:
    def __init__(self, settings: Settings, device: str, cache: str = "") -> None:
        self.bert = Bert.pretrained(settings).eval().to(device)
        self.folder = Path(cache) if cache else None
        # A name or a folder can come to hold other weights. A few values of each tensor tell.
        samples = [
            weights.flatten()[:16].tolist()
            for name, weights in self.bert.named_parameters()
            if "pooler" not in name  # unused, and random where the checkpoint has none
        ]
        self.identity = sha256(json.dumps([self.bert.max_tokens, samples]).encode()).hexdigest()

    @classmethod
    def read(cls, files: Files, settings: Settings, device: str) -> "FrozenBert":
        encoder = cls(settings, device)
        if encoder.identity != json.loads(files["bert.json"]):
            raise SatzwerkError(
                _('The encoder "{bert}" has changed since this model was trained. Train it anew.').format(
                    bert=settings["bert"]
                )
            )
        return encoder

    def files(self) -> Files:
        return {"bert.json": json.dumps(self.identity).encode()}

    def encode(self, texts: list[str]) -> Any:
        key = sha256(json.dumps([self.identity, texts]).encode()).hexdigest()
        path = self.folder and self.folder / f"{key}.safetensors"
        vectors = _remembered.get(key)
        if vectors is None and path:
            with suppress(OSError, SafetensorError):
                vectors = load_file(path)["vectors"]
        if vectors is None:
            with torch.no_grad():
                vectors = self.bert(self.bert.prepare(texts)).cpu()
        if vectors.nbytes <= _remembered.maxsize:
            _remembered[key] = vectors
        if path and not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            save_file({"vectors": vectors}, unfinished := path.with_name(uuid.uuid4().hex))
            unfinished.replace(path)
        return vectors.numpy()
