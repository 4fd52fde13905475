"""Search across a project's texts. It runs in Python, since SQLite folds the case of ASCII letters only."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from annotator.documents.models import Document
from annotator.documents.texts import batches, excerpt, sources_of
from annotator.projects.models import Project

MAX_QUERY = 200
HITS_SHOWN = 5  # a document
DOCUMENTS_SHOWN = 20  # a page

_SPELLINGS = {"ä": "(?:ä|ae)", "ö": "(?:ö|oe)", "ü": "(?:ü|ue)", "ß": "(?:ß|ss)"}
_SPELLINGS |= {"ae": _SPELLINGS["ä"], "oe": _SPELLINGS["ö"], "ue": _SPELLINGS["ü"], "ss": _SPELLINGS["ß"]}


@dataclass
class Found:
    document: Document
    count: int
    hits: list[dict[str, Any]]


def pattern_for(query: str) -> re.Pattern[str]:
    """Any letter case, both spellings of umlauts and ß, and any white space between words."""
    words = unicodedata.normalize("NFC", query[:MAX_QUERY]).lower().split()
    spelt = (
        "\u00ad?".join(_SPELLINGS.get(part) or re.escape(part) for part in re.findall("[aou]e|ss|.", word))
        for word in words
    )
    return re.compile(r"\s+".join(spelt), re.IGNORECASE)


def search(project: Project, query: str, after: str = "") -> Iterator[Found]:
    """The documents with a hit, by name, from the one that follows `after`."""
    pattern = pattern_for(query)
    for batch in batches(project.documents.filter(name__gt=after).defer("meta")):
        sources = sources_of(batch)
        for document in batch:
            text = sources[document.pk].text
            matches = pattern.finditer(text)
            if hits := [excerpt(text, *match.span()) for match in islice(matches, HITS_SHOWN)]:
                yield Found(document, len(hits) + sum(1 for _ in matches), hits)
