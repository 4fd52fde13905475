"""The full-text search finds the same on both databases, and its index agrees with the places it shows."""

import random

from annotator.documents.fulltext.queries import parse, pattern_for
from annotator.documents.search import documents_with, search
from tests.study import Study, client_of

TEXTS = {
    "cited": "Nach § 5 Abs. 2 BGB ist die ÄNDERUNG zulässig.",
    "other": "Nach § 55 Abs. 2 und §\u00a05\nAbs. 21 ist die Partei frei.",
    "compound": "Die Schutzmaßnahme ist verhältnis\u00admäßig, Art. 12.",
    "long": "und " * 20_000 + "ganz am Ende",
}
FOUND = {
    "§ 5 Abs. 2": ["cited"],
    "§5 abs 2": ["cited"],
    "änderung": ["cited"],
    "aenderung zulaessig": ["cited"],
    "zulässig Änderung": [],
    '"zulässig" "Änderung"': ["cited"],
    "Massnahme": ["compound"],
    '"Maßnahme"': [],
    '"verhältnism*"': ["compound"],
    "Schutz* ist": ["compound"],
    "Art": ["compound"],
    "und ganz am ende": ["long"],
    ",": ["compound"],
    "' OR * NEAR(\\": [],
    '""': [],
}


def test_words_phrases_prefixes_and_citations(study):
    study.load(*({"name": name, "text": text} for name, text in TEXTS.items()))
    Study("Other").document(text=TEXTS["cited"])
    for query, names in FOUND.items():
        documents = documents_with(study.project, query)
        assert [one.name for one in documents] == names, query
        assert [one.document.name for one in search(documents, query)] == names, query
    page = client_of(study.a).get(study.url("search/"), {"q": '"schutz*"'})
    assert "Found in 1 document" in page.text and "#find=Schutz" in page.text


def test_the_index_finds_what_reading_every_text_would(study):
    draw = random.Random(1)
    words = [
        "Maß",
        "Masse",
        "nahme",
        "Maßnahme",
        "ÄRGER",
        "aerger",
        "§",
        "5",
        "55",
        "Abs.",
        "-",
        "ΟΔΟΣ",
        "x_y",
    ]
    texts = {f"d{n:02}": " ".join(draw.choices(words, k=8)) for n in range(30)}
    study.load(*({"name": name, "text": text} for name, text in texts.items()))
    for _ in range(150):
        query = " ".join(
            word + draw.choice(["", "", "*"]) for word in draw.choices(words, k=draw.randint(1, 2))
        )
        query = draw.choice(["{}", '"{}"']).format(query)
        pattern = pattern_for(parse(query))
        wanted = [name for name, text in texts.items() if pattern.search(text)]
        assert [one.name for one in documents_with(study.project, query)] == wanted, query
