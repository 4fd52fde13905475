"""What a method says about itself, and what it is given to learn from.

A method's code is a module with two functions, imported only when it is used:

    def train(training: Training) -> Files         # only if the method learns
    def load(files: Files, settings: Settings)     # a Segmenter, or a label method's classifier
"""

import math
import shutil
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import Any, Protocol

from segmenters.errors import SatzwerkError
from segmenters.record import SENTENCES, Record
from segmenters.scheme import LayerSpec, Scheme

LABELS = "labels"  # the other kind of method beside SENTENCES

Settings = dict[str, Any]
Files = dict[str, bytes]  # by file name, which ends in .json, .safetensors or .crfsuite
Point = dict[str, float]  # of a learning curve: "step", and any of "loss" and "f1"


class Progress(Protocol):
    """Hears how far a long task is, from 0 to 1. An exception that it raises cancels the task."""

    def __call__(self, fraction: float, message: str, point: Point | None = None, /) -> None: ...


def silent(fraction: float, message: str, point: Point | None = None, /) -> None:
    """The progress callback of a caller who does not listen."""


def part_of(progress: Progress, start: float, end: float, prefix: str = "") -> Progress:
    """A callback for one stage, which fills the stretch from `start` to `end` of the whole."""

    def report(fraction: float, message: str, point: Point | None = None, /) -> None:
        progress(start + (end - start) * min(fraction, 1.0), prefix + message, point)

    return report


@dataclass
class Training:
    """What a method's `train` gets. There is at least one record, with gold if it needs that."""

    records: Sequence[Record]
    settings: Settings
    seed: int = 0
    progress: Progress = silent
    layer: LayerSpec | None = None  # None for sentences
    scheme: Scheme = field(default_factory=dict)
    start: Files | None = None  # the model to fine-tune
    scores: dict[str, Any] = field(default_factory=dict)  # what the method puts here goes on the card


@dataclass(frozen=True)
class Need:
    """Something that the default install lacks: Python modules of an extra, or a program."""

    advice: str
    modules: tuple[str, ...] = ()
    program: str = ""
    to_run: bool = True  # False where only training needs it

    def is_met(self) -> bool:
        return all(map(find_spec, self.modules)) and (not self.program or bool(shutil.which(self.program)))


def extra(name: str, *modules: str, to_run: bool = True) -> Need:
    advice = f"needs {' and '.join(modules)}. Install the extra with: pip install 'satzwerk[{name}]'"
    return Need(advice, modules, to_run=to_run)


_TYPE_NAMES = {bool: "true or false", int: "a whole number", float: "a number", str: "text", list: "a list"}


@dataclass(frozen=True)
class Setting:
    """One field of a form. The default gives the type: bool, int, float, str, a list of lines, or a dict."""

    default: Any
    help: str = ""
    choices: tuple[Any, ...] = ()
    low: float | None = None
    high: float | None = None
    is_path: bool = False  # names a file on this machine, so a web form should not offer it

    def fault(self, value: Any) -> str | None:
        """What the value should have been, if it does not fit."""
        kind = type(self.default)
        if type(value) is not kind and (kind, type(value)) != (float, int):
            return _TYPE_NAMES.get(kind, "an object")
        if self.choices and value not in self.choices:
            return "one of " + ", ".join(map(str, self.choices))
        if isinstance(value, float) and not math.isfinite(value):
            return "a finite number"
        if kind is list and not all(isinstance(line, str) for line in value):
            return "a list of texts"
        if self.low is not None and value < self.low:
            return f"at least {self.low}"
        if self.high is not None and value > self.high:
            return f"at most {self.high}"
        return None


@dataclass(frozen=True)
class Method:
    name: str
    title: str
    description: str
    module: str
    kind: str = SENTENCES
    learns: bool = True
    needs_gold: bool = True  # False where it learns from the bare texts
    fine_tunes: bool = False  # whether it can start from one of its own models
    needs: tuple[Need, ...] = ()
    settings: Mapping[str, Setting] = field(default_factory=dict)
    presets: Mapping[str, Settings] = field(default_factory=dict)

    @property
    def defaults(self) -> Settings:
        return {name: deepcopy(setting.default) for name, setting in self.settings.items()}

    def missing(self, to_train: bool = True) -> str | None:
        """What to install first, or None if the method is ready. Imports nothing."""
        for need in self.needs:
            if (to_train or need.to_run) and not need.is_met():
                return f"The method {self.name} {need.advice}"
        return None

    def settle(self, given: Mapping[str, Any] | None = None) -> Settings:
        """Complete, checked settings: the defaults, then the preset that "preset" names, then the rest."""
        given = dict(given or {})
        preset = given.pop("preset", None)
        if preset and preset not in list(self.presets):
            known = ", ".join(self.presets) or "none"
            raise SatzwerkError(f'The method {self.name} has no preset "{preset}". Its presets are: {known}.')
        for name, value in given.items():
            if name not in self.settings:
                known = ", ".join(self.settings) or "none"
                raise SatzwerkError(
                    f'The method {self.name} has no setting "{name}". Its settings are: {known}.'
                )
            if fault := self.settings[name].fault(value):
                raise SatzwerkError(f'The setting "{name}" must be {fault}, not {str(value)[:60]}.')
        return deepcopy(self.defaults | (self.presets[preset] if preset else {}) | given)
