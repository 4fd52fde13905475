"""Whose marks a file holds, where the person who imports it knows better than its format."""

from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from django.utils.translation import gettext as _

from annotator.core.errors import Refused
from annotator.exchange.imports.planning import about, round_of
from annotator.exchange.releases.package import ReleaseResult
from annotator.formats.checks import MAX_NAME
from annotator.formats.options import GOLD, MODEL, Options
from annotator.formats.reading import FileResult
from segmenters.text.record import SENTENCES, PinRecord, Record, SheetRecord
from segmenters.text.scheme import SINGLE, gold_sheets, kind_of, set_gold


@dataclass
class ModelResult(FileResult):
    """Its records have no gold, and each of their sheets is a model's."""


def attributed(result: FileResult, options: Options) -> FileResult:
    if not options.whose or not result.records:
        return result
    try:
        if isinstance(result, ReleaseResult):
            raise Refused(_("a release says itself whose marks it holds; import it as it is"))
        author = options.author or (
            "" if options.whose == MODEL else PurePosixPath(result.name).stem[:MAX_NAME]
        )
        for at, one in enumerate(result.records):
            result.records[at] = _as_gold(one) if options.whose == GOLD else _as_sheets(one, author)
    except Refused as error:
        return FileResult(result.name, warnings=result.warnings, error=str(error))
    return ModelResult(**vars(result)) if options.whose == MODEL else result


def _as_gold(one: Record) -> Record:
    layers = [sheet.layer for sheet in (*gold_sheets(one), *one.sheets)]
    for sheet in one.sheets:
        if layers.count(sheet.layer) > 1:
            message = _('it has several sheets in the layer "{layer}", which cannot all be gold')
            raise Refused(about(one, message.format(layer=sheet.layer)))
        set_gold(one, sheet)
    return replace(one, sheets=[])


def _as_sheets(one: Record, author: str) -> Record:
    """Marks that the file gives to nobody become the author's."""
    nobodys = gold_sheets(one)
    labelled = [sheet for sheet in (*nobodys, *one.sheets) if kind_of(sheet) == SINGLE]
    pins = list(one.pins)
    if labelled and one.boundaries is not None:  # they are what the labels stand on, and nobody's work
        nobodys = [sheet for sheet in nobodys if sheet.layer != SENTENCES]
    for round_, layer in dict.fromkeys((round_of(sheet), sheet.layer) for sheet in labelled):
        if not any((pin.round, pin.layer) == (round_, layer) for pin in pins):
            of_layer = [pin for pin in one.pins if pin.layer == layer]
            if one.boundaries is not None:
                pins.append(PinRecord(round_, layer, one.boundaries, None))
            elif of_layer:
                pins.append(replace(of_layer[-1], round=round_))
    if nobodys and not author:
        raise Refused(_("give the name of the model that made these marks"))
    sheets: list[SheetRecord] = [*one.sheets, *(replace(sheet, annotator=author) for sheet in nobodys)]
    bare = Record(
        one.name, one.text, one.meta, outline=one.outline, settled=one.settled, suggested=one.suggested
    )
    return replace(bare, sheets=sheets, pins=pins)
