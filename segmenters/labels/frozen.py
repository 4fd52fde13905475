"""What all pretrained encoders share that learn nothing here: an identity, and a cache of their vectors."""

import json
import uuid
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence, Sized
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from textwrap import shorten

from cachetools import LRUCache
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from segmenters.errors import SatzwerkError
from segmenters.labels.target import Floats
from segmenters.method import Files, Settings
from segmenters.translation import gettext as _

_BATCH_TOKENS = 1024
# A frozen encoder learns nothing from a text, so all folds and methods may share its vectors.
_remembered: LRUCache[str, Floats] = LRUCache(maxsize=512 * 1024**2, getsizeof=lambda vectors: vectors.nbytes)


def by_length(sentences: Sequence[Sized]) -> Iterator[list[int]]:
    """The sentences' indices in batches of like length, the longest first."""
    order = sorted(range(len(sentences)), key=lambda index: -len(sentences[index]))
    done = 0
    while done < len(order):
        count = max(1, _BATCH_TOKENS // len(sentences[order[done]]))
        yield order[done : done + count]
        done += count


def cannot_load(name: str, error: Exception, advice: str) -> SatzwerkError:
    message = _('The encoder "{name}" cannot be loaded: {cause}')
    cause = shorten(str(error), 200, placeholder=" …")
    return SatzwerkError(f"{message.format(name=name, cause=cause)} {advice}")


class Frozen(ABC):
    def __init__(self, traits: object, settings: Settings, files: Files | None) -> None:
        """`traits` tell these weights from others of the same name. `files` are a trained model's."""
        self.identity = sha256(json.dumps(traits).encode()).hexdigest()
        self.rounded = settings.get("bfloat16", False)
        self.folder = Path(settings["cache"]) if not files and settings.get("cache") else None
        if files and self.identity != json.loads(files["bert.json"]):
            raise SatzwerkError(
                _('The encoder "{bert}" has changed since this model was trained. Train it anew.').format(
                    bert=settings["bert"]
                )
            )

    @abstractmethod
    def compute(self, texts: list[str]) -> Floats:
        """For each sentence, the mean of its tokens' last hidden states."""

    def files(self) -> Files:
        return {"bert.json": json.dumps(self.identity).encode()}

    def encode(self, texts: list[str]) -> Floats:
        key = sha256(json.dumps([self.identity, texts, *["bfloat16"] * self.rounded]).encode()).hexdigest()
        path = self.folder and self.folder / f"{key}.safetensors"
        vectors = _remembered.get(key)
        if vectors is None and path:
            with suppress(OSError, SafetensorError):
                vectors = load_file(path)["vectors"]
        if vectors is None:
            vectors = self.compute(texts)
        if vectors.nbytes <= _remembered.maxsize:
            _remembered[key] = vectors
        if path and not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            save_file({"vectors": vectors}, unfinished := path.with_name(uuid.uuid4().hex))
            unfinished.replace(path)
        return vectors


def pretrained(settings: Settings, files: Files | None = None, device: str = "cpu") -> Frozen:
    """The encoder that `bert` names. Each runtime is imported only here, as each is an extra."""
    if "onnx_file" in settings:
        from segmenters.labels.onnx import OnnxEncoder

        return OnnxEncoder(settings, files)
    from segmenters.labels.bert import FrozenBert

    return FrozenBert(settings, files, device)
