"""Sentence encoders from Hugging Face in torch: frozen, or fine-tuned with the rest."""

import json
from typing import Any

import torch
from safetensors import SafetensorError
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint
from transformers import AutoConfig, AutoModel, AutoTokenizer
from transformers.utils import logging

from segmenters.labels.frozen import Frozen, by_length, cannot_load
from segmenters.labels.target import Floats
from segmenters.method import Files, Settings
from segmenters.translation import gettext as _


class Bert(nn.Module):
    """A sentence's vector is the mean of its tokens' last hidden states."""

    def __init__(self, model: Any, tokenizer: Tokenizer, settings: Settings) -> None:
        super().__init__()
        self.model, self.tokenizer = model, tokenizer
        self.size = model.config.hidden_size
        # RoBERTa's first two positions are not for tokens.
        self.max_tokens = min(
            settings["max_tokens"], getattr(model.config, "max_position_embeddings", 512) - 2
        )
        self.rounded = settings.get("bfloat16", False)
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
            advice = _('Set "bert" to a Hugging Face name or a folder, with weights in safetensors.')
            raise cannot_load(name, error, advice) from None
        return cls(model, tokenizer, settings)

    @classmethod
    def read(cls, files: Files, settings: Settings) -> "Bert":
        """Without its weights, which are among the network's."""
        config = AutoConfig.for_model(**json.loads(files["bert.json"]))
        tokenizer = Tokenizer.from_str(files["tokenizer.json"].decode())
        return cls(AutoModel.from_config(config, trust_remote_code=False), tokenizer, settings)

    def files(self) -> Files:
        return {
            "bert.json": self.model.config.to_json_string(use_diff=False).encode(),
            "tokenizer.json": self.tokenizer.to_str().encode(),
        }

    def prepare(self, texts: list[str]) -> list[Tensor]:
        return [torch.tensor(self.tokenizer.encode(text).ids or [0]) for text in texts]

    def _padded(self, batch: list[Tensor]) -> list[Tensor]:
        """The tokens, and the mask that tells them from the padding."""
        both = (batch, [torch.ones_like(row) for row in batch])
        return [nn.utils.rnn.pad_sequence(rows, batch_first=True).to(self.model.device) for rows in both]

    def pooled(self, batch: list[Tensor]) -> Tensor:
        """The vectors of a few sentences."""
        return self._pooled(*self._padded(batch))

    def _pooled(self, ids: Tensor, mask: Tensor) -> Tensor:
        with torch.autocast(ids.device.type, torch.bfloat16, enabled=self.rounded):
            states = self.model(input_ids=ids, attention_mask=mask).last_hidden_state
        return (states.float() * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)

    def forward(self, sentences: list[Tensor]) -> Tensor:
        vectors, order = [], []
        for indices in by_length(sentences):
            ids, mask = self._padded([sentences[index] for index in indices])
            # The backward pass computes each batch again, so memory holds one, however long the document.
            vectors.append(checkpoint(self._pooled, ids, mask, use_reentrant=False))
            order += indices
        return torch.cat(vectors)[torch.tensor(order).argsort()]


class FrozenBert(Frozen):
    def __init__(self, settings: Settings, files: Files | None, device: str) -> None:
        self.bert = Bert.pretrained(settings).eval().to(device)
        # A name or a folder can come to hold other weights. A few values of each tensor tell.
        samples = [
            weights.flatten()[:16].tolist()
            for name, weights in self.bert.named_parameters()
            if "pooler" not in name  # unused, and random where the checkpoint has none
        ]
        super().__init__([self.bert.max_tokens, samples], settings, files)
        if self.rounded:  # once, instead of for each batch
            self.bert.to(torch.bfloat16)

    def compute(self, texts: list[str]) -> Floats:
        with torch.no_grad():
            return self.bert(self.bert.prepare(texts)).cpu().numpy()
