"""What an import did not take and an export could not write, named with its count."""

from collections import Counter
from collections.abc import Iterator

from segmenters.text.record import Record, SheetRecord
from segmenters.text.scheme import gold_sheets
from segmenters.translation import gettext_lazy, thousands

Losses = Counter[str]  # by a plural noun, already translated or lazy

PARTS = {
    "meta": gettext_lazy("values of metadata"),
    "sentences": gettext_lazy("sentence boundaries"),
    "labels": gettext_lazy("marks in label layers"),
    "spans": gettext_lazy("spans"),
    "links": gettext_lazy("links"),
    "values": gettext_lazy("answers"),
    "evidence": gettext_lazy("evidence for answers"),
    "sheets": gettext_lazy("annotators' sheets"),
}


def listed(losses: Losses) -> str:
    return ", ".join(f"{what!s} ({thousands(count)})" for what, count in losses.items() if count)


def _sizes(sheet: SheetRecord) -> Iterator[tuple[str, int]]:
    yield "sentences", len(sheet.boundaries)
    for part in ("labels", "spans", "links", "values", "evidence"):
        yield part, len(getattr(sheet, part))


def count_unheld(record: Record, holds: frozenset[str], losses: Losses) -> None:
    """Adds the record's parts that a format has no place for. `holds` has keys of PARTS."""
    latest = {(sheet.annotator, sheet.layer): sheet for sheet in record.sheets}
    written = list(latest.values()) if "sheets" in holds else []
    losses[PARTS["sheets"]] += len(record.sheets) - len(written)
    sizes = (size for sheet in [*gold_sheets(record), *written] for size in _sizes(sheet))
    for part, size in [("meta", len(record.meta)), *sizes]:
        if part not in holds:
            losses[PARTS[part]] += size
