"""Models, and the folders that hold them: card.json, and the files that it lists with their checksums."""

import json
import os
import re
import shutil
import uuid
from dataclasses import asdict, dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any, get_origin, get_type_hints

from segmenters.errors import SatzwerkError
from segmenters.llm.settings import LLM, LOCAL_SETTINGS
from segmenters.method import KINDS, Files, Point, Settings
from segmenters.text.record import SENTENCES
from segmenters.translation import gettext as _

FORMAT = 1
CARD = "card.json"

# Formats that hold data and never code.
_FILE_NAME = re.compile(r"\w[\w.-]*\.(json|safetensors|crfsuite)")


def fingerprint(text: str) -> str:
    """The same for texts that differ only in white space, as after a trip through a sentence table."""
    digest = sha256()
    for start in range(0, len(text), 1 << 20):  # in parts, as a list of all words would be large
        digest.update("".join(text[start : start + (1 << 20)].split()).encode("utf-8", "surrogatepass"))
    return digest.hexdigest()


@dataclass
class Card:
    """What a model is and where it came from. All of it is plain JSON."""

    method: str
    kind: str = SENTENCES
    layer: str = SENTENCES
    settings: Settings = field(default_factory=dict)
    seed: int = 0
    data: dict[str, Any] = field(default_factory=dict)  # how many documents, characters, ...
    texts: list[str] = field(default_factory=list)  # the fingerprint of each training text
    scores: dict[str, Any] = field(default_factory=dict)
    curve: list[Point] = field(default_factory=list)
    notes: str = ""  # credits and caveats

    def has_seen(self, text: str) -> bool:
        return fingerprint(text) in self.texts


@dataclass
class Model:
    card: Card
    files: Files = field(default_factory=dict)


class CorruptModelError(SatzwerkError):
    def __init__(self, where: object, fault: str) -> None:
        super().__init__(
            _("The model {where} is damaged: {fault}. Copy or download it again, or train it anew.").format(
                where=where, fault=fault
            )
        )


def _read_card(folder: Path) -> tuple[Card, dict[str, str]]:
    if not (folder / CARD).is_file():
        raise SatzwerkError(
            _("{folder} is not a model: it has no {card}. Name a folder that `train` wrote.").format(
                folder=folder, card=CARD
            )
        )
    try:
        stored = json.loads((folder / CARD).read_bytes())
        if (version := stored.pop("format")) > FORMAT:
            raise SatzwerkError(
                _("The model {folder} has the newer format {version}. Update Satzwerk to use it.").format(
                    folder=folder, version=version
                )
            )
        checksums = dict(stored.pop("files"))
        card = Card(**stored)
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise CorruptModelError(folder, _("{card} cannot be read").format(card=CARD)) from None
    for name, hint in get_type_hints(Card).items():
        if not isinstance(getattr(card, name), get_origin(hint) or hint):
            raise CorruptModelError(
                folder, _('"{name}" in {card} has the wrong type').format(name=name, card=CARD)
            )
    if card.kind not in KINDS or not all(_FILE_NAME.fullmatch(str(name)) for name in checksums):
        raise CorruptModelError(folder, _("{card} names an unknown kind of model or file").format(card=CARD))
    if card.method == LLM:
        card.settings = {name: value for name, value in card.settings.items() if name not in LOCAL_SETTINGS}
    return card, checksums


def read_card(folder: str | Path) -> Card:
    """Only the card, which is quick and imports no method."""
    return _read_card(Path(folder))[0]


def read(folder: str | Path) -> Model:
    folder = Path(folder)
    card, checksums = _read_card(folder)
    files = {}
    for name, checksum in checksums.items():
        if not (folder / name).is_file():
            raise CorruptModelError(folder, _("{name} is missing").format(name=name))
        files[name] = (folder / name).read_bytes()
        if sha256(files[name]).hexdigest() != checksum:
            raise CorruptModelError(folder, _("{name} does not match its checksum").format(name=name))
    return Model(card, files)


def check_destination(folder: str | Path) -> None:
    """Refuse a place where saving would destroy anything but an earlier model. Ask before training."""
    folder = Path(folder)
    if not folder.exists():
        nearest = next(parent for parent in folder.resolve().parents if parent.exists())
        if not nearest.is_dir() or not os.access(nearest, os.W_OK):
            raise SatzwerkError(
                _("{folder} cannot be created in {nearest}. Choose another place.").format(
                    folder=folder, nearest=nearest
                )
            )
        return
    try:
        own = {CARD, *_read_card(folder)[1]}
    except SatzwerkError:
        own = set()
    if not folder.is_dir() or {path.name for path in folder.iterdir()} - own:
        raise SatzwerkError(
            _("{folder} already holds something other than a model. Choose a new or empty folder.").format(
                folder=folder
            )
        )


def save(model: Model, folder: str | Path) -> None:
    """Write the whole model or nothing. An earlier model in the same folder is replaced."""
    folder = Path(folder).resolve()
    check_destination(folder)
    for name in model.files:
        if name == CARD or not _FILE_NAME.fullmatch(name):
            raise SatzwerkError(
                _('A model cannot hold "{name}": use .json, .safetensors or .crfsuite files.').format(
                    name=name
                )
            )
    checksums = {name: sha256(data).hexdigest() for name, data in model.files.items()}
    card = json.dumps(
        {"format": FORMAT, **asdict(model.card), "files": checksums}, indent=1, ensure_ascii=False
    )
    workplace = folder.with_name(f".{folder.name}.{uuid.uuid4().hex}")
    new, old = workplace / "new", workplace / "old"
    new.mkdir(parents=True)
    try:
        for name, data in {**model.files, CARD: f"{card}\n".encode()}.items():
            with (new / name).open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
        if folder.exists():
            folder.rename(old)
        new.rename(folder)
    finally:
        if old.exists() and not folder.exists():
            old.rename(folder)
        shutil.rmtree(workplace, ignore_errors=True)
