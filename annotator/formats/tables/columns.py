"""What the columns of a table mean, by their names or as the user says."""

import re
import unicodedata

from annotator.formats.checks import MAX_NAME, FormatError, Warn
from annotator.formats.options import Options
from segmenters.translation import gettext as _

LAYER_PREFIX, FIELD_PREFIX = "label:", "field:"
OWN_HEADERS = ["document", "annotator", "number", "start", "end", "text"]  # how our export begins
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
    "annotator": [
        *("annotator", "annotatorin", "kodierer", "kodiererin", "codierer", "codiererin", "coder"),
        *("bearbeiter", "bearbeiterin", "rater", "coderid", "annotatorid"),
    ],
}
# Beside a coder and with no text, these name the document too.
_CODED = ["name", "fall", "case", "caseid", "decision", "judgment", "az", "ecli", "id"]
_ONE_CODER = re.compile(r"(?:annotator|[ck]odierer|coder|rater)(?:in)?(?:\d+|[a-z])")
_LABELS = {"label", "labels", "kategorie", "category", "klasse", "class", "part", "steps", PART_COLUMN}
_COUNTERS = re.compile(r"id|index|(satz|sentence)?(nr|no|nummer|number|id)|start|end|unnamed0|column1")
SPELLED_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "Ä": "Ae", "Ö": "Oe", "Ü": "Ue", "ß": "ss"})


def key(name: str) -> str:
    """A name without its letter case, spacing and way of writing umlauts."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFC", name).lower().translate(SPELLED_OUT))


def _shared_role(header: str) -> str:
    if header.lower().startswith(LAYER_PREFIX) or key(header) in _LABELS:
        return "labels"
    if header.lower().startswith(FIELD_PREFIX):
        return "field"
    return "flag" if key(header) in STEPS else "ignore"


def known_headers(cells: list[str], options: Options) -> int:
    """How many of a row's cells are known headers. One alone must be the text's: "Urteil" may be data."""
    names = [" ".join(cell.split()) for cell in cells if len(cell) <= 2 * MAX_NAME]
    if options.columns:
        return sum(name in options.columns for name in names)
    roles = list(guess_roles(names).values())
    if "text" not in roles:
        return 2 * ("document" in roles and "field" in roles)
    return len(roles) - roles.count("ignore")


def is_counter(header: str) -> bool:
    return bool(_COUNTERS.fullmatch(key(header)))


def guess_roles(headers: list[str]) -> dict[str, str]:
    roles = {header: _shared_role(header) for header in headers}
    by_key = {key(header): header for header in reversed(headers)}
    for role, names in _SINGLE.items():
        if found := next((by_key[name] for name in names if name in by_key), None):
            roles[found] = role
    found_roles = set(roles.values())
    coders = [header for header in headers if _ONE_CODER.fullmatch(key(header))]
    if "text" in found_roles and "annotator" not in found_roles and len(coders) > 1:
        roles |= dict.fromkeys(coders, "coder")
    elif "text" not in found_roles and found_roles & {"annotator", "field"}:
        if "document" not in found_roles:
            roles |= {by_key[name]: "document" for name in [name for name in _CODED if name in by_key][:1]}
        if "document" in roles.values():
            roles |= {h: "field" for h, role in roles.items() if role not in _SINGLE and not is_counter(h)}
    return roles


def warn_of_ignored(roles: dict[str, str], options: Options, warn: Warn) -> None:
    ignored = [header for header, role in roles.items() if role == "ignore" and not is_counter(header)]
    if ignored and not options.columns:
        warn(
            _('left out the columns {ignored}; a header such as "{layer_prefix}topic" makes a layer').format(
                ignored=", ".join(ignored), layer_prefix=LAYER_PREFIX
            )
        )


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
    if not {"text", "field"} & set(roles.values()):
        raise FormatError(
            _(
                "no column is known to hold the sentences (the columns are: {columns}); give it the "
                'header "text", or choose it on the upload page. A table of answers needs the headers '
                '"document" and "coder"'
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
