"""What the columns of a sentence table mean, by their names or as the user says."""

import re
import unicodedata

from annotator.formats.checks import MAX_NAME, FormatError
from annotator.formats.options import Options
from segmenters.translation import gettext as _

LAYER_PREFIX = "label:"
NONE = "(none)"  # in a label column: looked at, and no label applies

# The proportionality table's names, and the preset's for the same things.
PART_COLUMN = "teiltext"
PARTS = {
    "sachverhalt": "facts",
    "tatbestand": "facts",
    "zulaessigkeit": "admissibility",
    "ueberschneidung": "overlap",
    "begruendetheit": "merits",
    "unterschriften": "signatures",
}
STEPS = {
    "zweck": "legitimate-aim",
    "geeignetheit": "suitability",
    "erforderlichkeit": "necessity",
    "angemessenheit": "balancing",
    "unspezifisch": "unspecific",
}

# One column each; where several match, the name listed first wins.
_SINGLE = {
    "text": ["text", "satztext", "sentencetext", "satz", "sentence", "inhalt", "content"],
    "document": [
        *("document", "dokument", "entscheidung", "documentname", "dokumentname", "documentid", "dokumentid"),
        *("doc", "docid", "urteil", "aktenzeichen", "datei", "dateiname", "file", "filename"),
    ],
    "annotator": ["annotator", "annotatorin", "kodierer", "kodiererin", "coder", "bearbeiter", "rater"],
}
_LABELS = {"label", "labels", "kategorie", "category", "klasse", "class", "part", "steps", PART_COLUMN}
_COUNTERS = re.compile(r"id|index|(satz|sentence)?(nr|no|nummer|number|id)|start|end|unnamed0|column1")
_SPELLED_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss"})


def key(name: str) -> str:
    """A name without its letter case, spacing and way of writing umlauts."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFC", name).lower().translate(_SPELLED_OUT))


def _shared_role(header: str) -> str:
    if header.lower().startswith(LAYER_PREFIX) or key(header) in _LABELS:
        return "labels"
    return "flag" if key(header) in STEPS else "ignore"


def known_headers(cells: list[str], options: Options) -> int:
    """How many of a row's cells are known headers. None are without the text's, as "Urteil" may be data."""
    names = [" ".join(cell.split()) for cell in cells if len(cell) <= 2 * MAX_NAME]
    if options.columns:
        return sum(name in options.columns for name in names)
    roles = list(guess_roles(names).values())
    return len(roles) - roles.count("ignore") if "text" in roles else 0


def is_counter(header: str) -> bool:
    return bool(_COUNTERS.fullmatch(key(header)))


def guess_roles(headers: list[str]) -> dict[str, str]:
    roles = {header: _shared_role(header) for header in headers}
    by_key = {key(header): header for header in reversed(headers)}
    for role, names in _SINGLE.items():
        if found := next((by_key[name] for name in names if name in by_key), None):
            roles[found] = role
    return roles


def roles_of(headers: list[str], options: Options) -> dict[str, str]:
    """The role of each header, in the table's order."""
    listed = ", ".join(header[:30] for header in headers[:20])
    for header, role in options.columns.items():
        if header not in headers and role != "ignore":
            raise FormatError(
                _('there is no column "{header}" (the columns are: {columns})').format(
                    header=header, columns=listed
                )
            )
    roles = (
        {name: options.columns.get(name, "ignore") for name in headers}
        if options.columns
        else guess_roles(headers)
    )
    if "text" not in roles.values():
        raise FormatError(
            _(
                "no column is known to hold the sentences (the columns are: {columns}); give it the "
                'header "text", or choose it on the upload page'
            ).format(columns=listed)
        )
    for role in _SINGLE:
        if list(roles.values()).count(role) > 1:
            messages = {
                "text": _("only one column can hold the text"),
                "document": _("only one column can hold the document"),
                "annotator": _("only one column can hold the annotator"),
            }
            raise FormatError(messages[role])
    return roles
