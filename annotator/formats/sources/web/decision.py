"""Which decision a saved page holds. The keys are those of the judgment XML."""

import re
from itertools import pairwise

from segmenters.errors import SatzwerkError
from segmenters.text.typed import parse_date

_LABELS = {
    "gericht": "court",
    "spruchkörper": "chamber",
    "entscheidungsdatum": "date",
    "datum": "date",
    "aktenzeichen": "file_number",
    "dokumenttyp": "kind",
    "entscheidungsart": "kind",
    "entscheidungsform": "kind",
}
_DATE = r"\d{1,2}\. ?(?:\d{1,2}|[^\W\d]{3,9})\.? ?\d{4}"
# As in "BVerfG, Beschluss des Ersten Senats vom 5. Mai 2020 - 1 BvR 1/20 -".
_CITATION = re.compile(
    r"(?P<court>[^,|:]{2,60}), (?P<kind>Urteil|Beschluss|Gerichtsbescheid)(?: de[rs] (?P<chamber>.{3,60}?))?"
    rf" (?:vom|v\.) (?P<date>{_DATE})(?: ?[-–,] (?:Az\.:? )?(?P<file_number>\w.*?)(?= [-–|]|, Rn|$))?"
)
_ECLI = re.compile(r"(?:ECLI:? ?)?(ECLI:([A-Z]{2}):(\w{1,7}):\d{4}:[\w.]*\w)")
_LONGEST = 400


def metadata(title: str, texts: list[str]) -> dict[str, str]:
    """From labelled fields, else the suggested citation, else the title; never from the reasons' citations.

    `texts` are those between the page's tags.
    """
    texts = [" ".join(text.split()) for text in texts if text.strip() and len(text) < 10 * _LONGEST]
    found: dict[str, str] = {}
    citations = []
    for text, following in pairwise([*texts, ""]):
        label, _, value = text.partition(":")
        value = value.strip() or ("" if following.endswith(":") else following)
        if label.lower() in _LABELS and len(value) < _LONGEST:
            found.setdefault(_LABELS[label.lower()], value)
        elif label == "Zitiervorschlag":
            citations.append(value)
    if "file_number" not in found or not found.keys() & {"court", "date"}:
        found = {}  # any page may have a date, or a heading "Gericht"
    for citation in filter(None, map(_CITATION.match, [*citations, title])):
        found = {key: value for key, value in citation.groupdict().items() if value} | found
    identifiers = {match.groups() for match in map(_ECLI.fullmatch, texts) if match}
    if len(identifiers) == 1:
        found["ecli"], country, court = identifiers.pop()
        found.setdefault("court", court if country == "DE" else "")
    if "date" in found:
        found["date"] = _iso(found["date"])
    if "chamber" in found:
        found["chamber"] = re.sub(r"^(\w+)en Senats$", r"\1er Senat", found["chamber"])
    return found and {"type": "judgment", **found}


def _iso(date: str) -> str:
    """A date that is spelled in no known way stays as it is."""
    try:
        return parse_date(date, day_first=True)
    except SatzwerkError:
        return date
