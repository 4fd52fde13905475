"""A layer as the kinds see it: plain data, without the database."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple


class Question(NamedTuple):
    """What a label that is a field of a coding form asks for."""

    type: str = ""
    required: bool = False
    when: tuple[int, int | bool] | None = None  # a field above it, and that one's option, or yes or no


NO_QUESTION = Question()

LINK = "link"  # the role of the labels that a scheme lists as "links"


@dataclass(frozen=True)
class LabelDefinition:
    id: int
    name: str
    title: str
    role: str = ""  # empty for a plain label; a kind may have others, such as the labels of links
    parts: frozenset[int] = frozenset()  # of a derived label
    former_names: Sequence[str] = ()
    definition: str = ""
    parent: int | None = None  # the field of an option
    position: int = 0
    question: Question = NO_QUESTION

    @property
    def stands_for(self) -> frozenset[int]:
        return self.parts or frozenset([self.id])


@dataclass
class LayerDefinition:
    name: str
    stored_kind: str
    load_labels: Callable[[], Sequence[LabelDefinition]]  # only on demand: saving a boundary needs none

    @cached_property
    def labels(self) -> dict[int, LabelDefinition]:
        return {label.id: label for label in self.load_labels()}

    def settable(self, role: str = "") -> dict[int, LabelDefinition]:
        return {pk: label for pk, label in self.labels.items() if label.role == role and not label.parts}

    def by_name(self, role: str = "") -> dict[str, LabelDefinition]:
        """Former names too, so that files, models and rules follow a label that was renamed or merged."""
        labels = [label for label in self.labels.values() if label.role == role]
        former = {name: label for label in labels for name in label.former_names}
        return former | {label.name: label for label in labels}

    def as_known(self, known: Iterable[tuple[int, str]]) -> "LayerDefinition":
        """For a model that knows these ids by these names, however they were renamed, swapped or reused."""
        names: dict[int, list[str]] = {}
        for pk, name in known:
            names.setdefault(pk, []).append(name)
        taken = {name for some in names.values() for name in some}
        labels = []
        for pk, label in self.labels.items():
            own = names.get(pk) or [one for one in (label.name, *label.former_names) if one not in taken]
            labels.append(replace(label, name=own[0] if own else f"\0{pk}", former_names=own[1:]))
        return replace(self, load_labels=lambda: labels)
