"""What a method says about itself, and what it is given to learn from.

A method's code is a module with two functions, imported only when it is used:

    def train(training: Training) -> Files         # only if the method learns
    def load(files: Files, settings: Settings)     # by kind: a Segmenter, Classifier, Tagger or Answerer
"""

import math
import shutil
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from importlib.util import find_spec
from pkgutil import resolve_name
from typing import Any, Protocol

from segmenters.errors import SatzwerkError
from segmenters.text.record import SENTENCES, Record
from segmenters.text.scheme import FIELDS, SPANS, LayerSpec, Scheme
from segmenters.translation import gettext as _
from segmenters.translation import gettext_lazy

LABELS = "labels"
KINDS = (SENTENCES, LABELS, SPANS, FIELDS)  # of methods and models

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

    advice: str  # a sentence, with places for {method}, {modules} and {extra}
    modules: tuple[str, ...] = ()
    program: str = ""
    to_run: bool = True  # False where only training needs it
    extra: str = ""

    def is_met(self) -> bool:
        return all(map(find_spec, self.modules)) and (not self.program or bool(shutil.which(self.program)))


_INSTALL_EXTRA = gettext_lazy(
    "The method {method} needs {modules}. Install the extra with: pip install 'satzwerk[{extra}]'"
)


def extra(name: str, *modules: str, to_run: bool = True) -> Need:
    return Need(_INSTALL_EXTRA, modules, to_run=to_run, extra=name)


_TYPE_NAMES = {
    bool: gettext_lazy("true or false"),
    int: gettext_lazy("a whole number"),
    float: gettext_lazy("a number"),
    str: gettext_lazy("text"),
    list: gettext_lazy("a list"),
}


@dataclass(frozen=True)
class Setting:
    """One field of a form. The default gives the type: bool, int, float, str, a list of lines, or a dict."""

    default: Any
    help: str = ""
    choices: tuple[Any, ...] = ()
    low: float | None = None
    high: float | None = None
    is_path: bool = False  # names a file on this machine, so a web form should not offer it
    checked_by: str = ""  # "module:function", which raises a SatzwerkError for a value that cannot be used

    def check(self, value: Any) -> None:
        if self.checked_by:
            resolve_name(self.checked_by)(value)

    def fault(self, value: Any) -> str | None:
        """What the value should have been, if it does not fit."""
        kind = type(self.default)
        if type(value) is not kind and (kind, type(value)) != (float, int):
            return str(_TYPE_NAMES.get(kind, _("an object")))
        if self.choices and value not in self.choices:
            return _("one of {choices}").format(choices=", ".join(map(str, self.choices)))
        if isinstance(value, float) and not math.isfinite(value):
            return _("a finite number")
        if kind is list and not all(isinstance(line, str) for line in value):
            return _("a list of texts")
        if self.low is not None and value < self.low:
            return _("at least {low}").format(low=self.low)
        if self.high is not None and value > self.high:
            return _("at most {high}").format(high=self.high)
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
                modules = " {} ".format(_("and")).join(need.modules)
                return str(need.advice).format(method=self.name, modules=modules, extra=need.extra)
        return None

    def settle(self, given: Mapping[str, Any] | None = None) -> Settings:
        """Complete, checked settings: the defaults, then the preset that "preset" names, then the rest."""
        given = dict(given or {})
        preset = given.pop("preset", None)
        if preset and preset not in list(self.presets):
            known = ", ".join(self.presets) or _("none")
            raise SatzwerkError(
                _('The method {method} has no preset "{preset}". Its presets are: {known}.').format(
                    method=self.name, preset=preset, known=known
                )
            )
        for name, value in given.items():
            if name not in self.settings:
                known = ", ".join(self.settings) or _("none")
                raise SatzwerkError(
                    _('The method {method} has no setting "{name}". Its settings are: {known}.').format(
                        method=self.name, name=name, known=known
                    )
                )
            if fault := self.settings[name].fault(value):
                raise SatzwerkError(
                    _('The setting "{name}" must be {fault}, not {value}.').format(
                        name=name, fault=fault, value=str(value)[:60]
                    )
                )
            self.settings[name].check(value)
        return deepcopy(self.defaults | (self.presets[preset] if preset else {}) | given)
