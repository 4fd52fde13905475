"""One record from the shares of a document that several files hold."""

from annotator.formats.checks import Warn, clean_name
from segmenters.text.record import Record
from segmenters.text.scheme import gold_sheets, set_gold
from segmenters.text.values import folded
from segmenters.translation import gettext as _


class People:
    """One name for each person, whatever its letter case and spacing: the first that was seen."""

    def __init__(self) -> None:
        self._names: dict[str, str] = {}

    def name(self, written: str) -> str:
        if (key := folded(written)) not in self._names:
            self._names[key] = clean_name(" ".join(written.split()), _("an annotator's name"))
        return self._names[key]


def merge(first: Record, other: Record, warn: Warn) -> None:
    """Adds to `first` what only `other` has. Both have the same text."""
    sheets = {(sheet.annotator, sheet.layer, sheet.round): sheet for sheet in first.sheets}
    for sheet in other.sheets:
        if (earlier := sheets.get((sheet.annotator, sheet.layer, sheet.round))) is None:
            first.sheets.append(sheet)
        elif earlier != sheet:
            warn(
                _(
                    '{document}: an earlier file has other marks by {annotator} in "{layer}"; kept those'
                ).format(document=first.name, annotator=sheet.annotator, layer=sheet.layer)
            )
    pinned = {(pin.round, pin.layer) for pin in first.pins}
    first.pins += [pin for pin in other.pins if (pin.round, pin.layer) not in pinned]
    first.meta = other.meta | first.meta
    first.outline = first.outline or other.outline
    first.settled = first.settled or other.settled
    first.suggested = other.suggested | first.suggested

    gold = {sheet.layer: sheet for sheet in gold_sheets(first)}
    first.provenance |= {layer: found for layer, found in other.provenance.items() if layer not in gold}
    for sheet in gold_sheets(other):
        if sheet.layer not in gold:
            set_gold(first, sheet)
    if any(gold.get(sheet.layer, sheet) != sheet for sheet in gold_sheets(other)):
        warn(
            _("{document}: an earlier file has other gold for this document; kept that").format(
                document=first.name
            )
        )
