"""A pretrained sentence encoder in ONNX, which runs without torch."""

from hashlib import file_digest
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from threadpoolctl import threadpool_info
from tokenizers import Tokenizer

from segmenters.labels.frozen import Frozen, by_length, cannot_load
from segmenters.labels.target import Floats
from segmenters.method import Files, Settings
from segmenters.translation import gettext as _


def _file(source: str, name: str) -> str:
    return str(Path(source) / name) if Path(source).is_dir() else hf_hub_download(source, name)


def _session(path: str) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # It does not read OMP_NUM_THREADS, by which a job leaves cores to the web server.
    options.intra_op_num_threads = max((pool["num_threads"] for pool in threadpool_info()), default=0)
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


class OnnxEncoder(Frozen):
    def __init__(self, settings: Settings, files: Files | None) -> None:
        name = settings["bert"]
        try:
            path = _file(name, settings["onnx_file"])
            self.session = _session(path)
            self.tokenizer = Tokenizer.from_file(_file(name, "tokenizer.json"))
            self.tokenizer.no_padding()
            self.tokenizer.enable_truncation(settings["max_tokens"])
            self.compute(["a " * settings["max_tokens"]])  # fails if it is no encoder, or reads fewer tokens
        except Exception as error:  # the errors of onnxruntime and tokenizers share no narrower class
            advice = _('Set "bert" to a Hugging Face name or a folder with tokenizer.json and {file}.')
            raise cannot_load(name, error, advice.format(file=settings["onnx_file"])) from None
        with Path(path).open("rb") as weights:
            super().__init__(
                [settings["max_tokens"], file_digest(weights, "sha256").hexdigest()], settings, files
            )

    def _pooled(self, sentences: list[list[int]]) -> Floats:
        mask = np.arange(len(sentences[0])) < np.array([len(one) for one in sentences])[:, None]
        ids = np.zeros(mask.shape, dtype=np.int64)
        ids[mask] = np.concatenate(sentences)
        given = {"input_ids": ids, "attention_mask": mask.astype(np.int64), "token_type_ids": 0 * ids}
        states = self.session.run(None, {one.name: given[one.name] for one in self.session.get_inputs()})[0]
        return np.einsum("stv,st->sv", states, mask / mask.sum(axis=1, keepdims=True)).astype(np.float32)

    def compute(self, texts: list[str]) -> Floats:
        sentences = [self.tokenizer.encode(text).ids or [0] for text in texts]
        batches = list(by_length(sentences))
        vectors = np.vstack([self._pooled([sentences[index] for index in batch]) for batch in batches])
        return vectors[np.concatenate(batches).argsort()]
