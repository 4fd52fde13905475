"""Which documents someone means, in a form that can be stored. `curation.filtering` finds them."""

import json
from typing import Any, Literal, Self

import msgspec
from django.utils.translation import gettext as _

from annotator.core.errors import Refused
from annotator.core.phrases import Phrase, phrase
from annotator.projects.models import Project

State = Literal["new", "annotating", "disputed", "final"]
STATES: dict[State, Phrase] = {
    "new": phrase("in no round"),
    "annotating": phrase("being annotated"),
    "disputed": phrase("waiting for an expert"),
    "final": phrase("final"),
}


class Condition(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """On one key of the metadata. Of a list, one item has to meet it."""

    key: str
    any_of: tuple[str, ...] = ()  # as `MetaValue.text` has them
    contains: str = ""
    low: int | float | str | None = None  # a number, or a date as 2019-03-01. Both ends count
    high: int | float | str | None = None
    missing: bool = False  # documents without a value fit too, or alone if nothing else is asked

    def describe(self) -> Phrase:
        asked = list[object](self.any_of)
        if self.contains:
            asked.append(phrase("contains “{part}”", part=self.contains))
        if self.low is not None and self.high is not None:
            asked.append(phrase("{low} to {high}", low=self.low, high=self.high))
        elif self.low is not None:
            asked.append(phrase("from {low}", low=self.low))
        elif self.high is not None:
            asked.append(phrase("up to {high}", high=self.high))
        if self.missing:
            asked.append(phrase("no value"))
        return phrase("{key}: {values}", key=self.key, values=asked)


class LayerState(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    layer: int
    any_of: tuple[State, ...]

    def describe(self, project: Project) -> Phrase:
        layer = project.layers.filter(pk=self.layer).first() or phrase("a removed layer")
        return phrase("{key}: {values}", key=layer, values=[STATES[state] for state in self.any_of])


class Filter(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A document fits if it meets every part. The empty filter takes all."""

    name: str = ""  # a part of it
    words: str = ""  # as for the search
    meta: tuple[Condition, ...] = ()
    states: tuple[LayerState, ...] = ()
    documents: tuple[int, ...] | None = None  # chosen by hand
    sample: int | None = None  # those that it has drawn

    def __bool__(self) -> bool:
        return self != Filter()

    def __str__(self) -> str:
        """As it travels in an address or a form."""
        return msgspec.json.encode(self).decode()

    def to_json(self) -> dict[str, Any]:
        return json.loads(str(self))

    @classmethod
    def from_json(cls, value: dict[str, Any] | str) -> Self:
        try:
            written = (value or "{}") if isinstance(value, str) else json.dumps(value)
            found = msgspec.json.decode(written, type=cls)
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            raise _unreadable() from None
        ids = [*(found.documents or ()), *(state.layer for state in found.states)]
        ids += [] if found.sample is None else [found.sample]
        too_much = len(found.meta) + len(found.states) > 50 or any(not 0 < pk < 2**63 for pk in ids)
        if too_much or "\\u0000" in str(found):
            raise _unreadable()
        return found

    def parts(self, project: Project) -> list[tuple[Phrase, Self]]:
        """Each part in words, with the filter that is left without it."""
        without = msgspec.structs.replace
        found = []
        if self.documents is not None:
            found.append((phrase("chosen by hand"), without(self, documents=None)))
        if self.sample is not None:
            name = project.samples.filter(pk=self.sample).values_list("name", flat=True).first()
            words = phrase("in the sample “{name}”", name=name) if name else phrase("in a deleted sample")
            found.append((words, without(self, sample=None)))
        if self.name:
            found.append((phrase("with “{part}” in the name", part=self.name), without(self, name="")))
        if self.words:
            found.append((phrase("with “{words}” in the text", words=self.words), without(self, words="")))
        for condition in self.meta:
            others = tuple(other for other in self.meta if other != condition)
            found.append((condition.describe(), without(self, meta=others)))
        for state in self.states:
            rest = tuple(other for other in self.states if other != state)
            found.append((state.describe(project), without(self, states=rest)))
        return found

    def describe(self, project: Project) -> list[Phrase]:
        return [words for words, _rest in self.parts(project)]


def _unreadable() -> Refused:
    return Refused(_("This filter cannot be read. Set it again under Documents."))


class FilterEncoder(json.JSONEncoder):
    def default(self, value: Any) -> Any:
        return value.to_json() if isinstance(value, Filter) else super().default(value)
