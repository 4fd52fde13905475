"""What a sentence table's cells say about labels, and what its blanks mean."""

import re
from collections import defaultdict

from annotator.formats.checks import FormatError, Warn
from annotator.formats.options import DEFAULT_LAYER, Options
from annotator.formats.sources.markup import PART
from annotator.formats.tables.cells import is_missing
from annotator.formats.tables.columns import LAYER_PREFIX, NONE, PART_COLUMN, PARTS, STEPS, key
from segmenters.text.typed import NO, YES
from segmenters.translation import gettext as _

Labels = dict[str, list[str]]  # by layer; only the layers of which a row says something

_NUMBER = re.compile(r"\+?\d+(?:[.,]0*)?")
_CODED_PARTS = {"admissibility", "overlap", "merits"}


def _flag(cell: str) -> bool | None:
    if _NUMBER.fullmatch(cell):
        return bool(cell.strip("+0.,"))
    return True if cell.lower() in YES else False if cell.lower() in NO | {"-", "–", NONE} else None


class Labeller:
    def __init__(self, roles: dict[str, str], options: Options) -> None:
        self.options = options
        self.own_layer = options.span_layer or DEFAULT_LAYER  # of the columns whose header names no layer
        # Flags come last, as the text part tells whether a step was coded.
        self.columns = [
            (header, key(header), role)
            for role in ("labels", "flag")
            for header in roles
            if roles[header] == role
        ]
        self.coders = [header for header, role in roles.items() if role == "coder"]
        self.has_parts = any(name == PART_COLUMN for _, name, _ in self.columns)
        self.known = {(name, one.name) for name, layer in options.known.items() for one in layer.labels}
        self.other_parts: set[str] = set()
        self.placeholders = 0  # cells such as NA
        self.flagged: dict[str, set[bool]] = defaultdict(set)  # by layer, whether yes and no were written

    def _named(self, layer: str, cell: str) -> Labels:
        if is_missing(cell) and (layer, cell) not in self.known:
            self.placeholders += bool(cell)
            return {}
        parts = [str(cell)] if (layer, cell) in self.known else re.split("[|;]", cell)
        return {layer: [label for label in map(str.strip, parts) if label not in ("", NONE)]}

    def coder_labels(self, cell: str) -> Labels:
        return self._named(self.own_layer, cell)

    def labels(self, row: dict[str, str]) -> Labels:
        layers: Labels = defaultdict(list)
        for header, name, role in self.columns:
            cell = row[header]
            if role == "labels" and name != PART_COLUMN:
                prefixed = header.lower().startswith(LAYER_PREFIX)
                layer = header[len(LAYER_PREFIX) :].strip() if prefixed else header.lower()
                for found in self._named(layer, cell).values():
                    layers[layer] += found
            elif is_missing(cell) or is_missing(cell.upper()):
                continue
            elif role == "flag":
                layer, label = ("steps", STEPS[name]) if name in STEPS else (self.own_layer, header)
                if (flag := _flag(cell)) is not None:
                    layers[layer] += [label] * flag
                    self.flagged[layer].add(flag)
                elif name not in STEPS or not self.has_parts or _CODED_PARTS & set(layers.get(PART, [])):
                    raise FormatError(
                        _('the column "{header}" holds "{cell}"; write 1 or 0').format(
                            header=header, cell=cell[:40]
                        )
                    )
            elif part := PARTS.get(key(cell)):
                layers[PART].append(part)
            else:
                self.other_parts.add(cell)
        return layers

    def settle_blanks(self, sheets: list[list[Labels]], warn: Warn) -> None:
        """Decides for each author's rows of a document whether a blank layer means that none applies."""
        used = [{layer for row in rows for layer in row} for rows in sheets]
        # Beside a column for each coder, the rows without an author only give the sentences.
        step = len(self.coders) + 1
        for layer in sorted(set().union(*used)):
            places = [
                at for at in range(len(sheets)) if bool(at % step) == (step > 1 and layer == self.own_layer)
            ]
            blank = [at for at in places if layer not in used[at]]
            # Where nobody ever writes a no, a blank is the only way to say it.
            is_none = self.options.blank == "none" or (
                not self.options.blank and self.flagged[layer] == {True}
            )
            for at in blank if is_none else ():
                sheets[at][0][layer] = []
            if blank and is_none:
                message = _(
                    'layer "{layer}" is empty on {empty} of {total} sheets, which count as "no label '
                    'applies"; if those documents were not annotated, say so in the settings'
                )
            elif blank:
                message = _(
                    'layer "{layer}" is empty on {empty} of {total} sheets, which count as not '
                    "annotated; write {none} in one of a document's cells to say that no label applies"
                )
            else:
                continue
            warn(message.format(layer=layer, empty=len(blank), total=len(places), none=NONE))
        if self.placeholders:
            warn(_("cells such as NA that were read as empty: {count}").format(count=self.placeholders))
        if self.other_parts:
            warn(
                _("left without a part, as the preset has none for them: {other_parts}").format(
                    other_parts=", ".join(sorted(self.other_parts))
                )
            )
