"""The two databases' full-text indexes. Both get words that are folded already, so they find the same."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from django.db import connection

from annotator.core.id_sets import insert_rows
from annotator.documents.fulltext.queries import MAX_QUERY, Term

Phrases = list[tuple[Term, ...]]  # a text must have one of them
Texts = Iterable[tuple[int, list[str]]]


class SQLite:
    document = "rowid"
    tables = [
        "CREATE VIRTUAL TABLE fulltext USING fts5"
        " (words, tokenize = \"ascii tokenchars '$%'\", columnsize = 0)",
        "CREATE TABLE vocabulary (project integer, word text, PRIMARY KEY (project, word)) WITHOUT ROWID",
    ]
    listed = "SELECT value FROM json_each(%s)"
    find = "SELECT rowid FROM fulltext WHERE fulltext MATCH %s"

    @staticmethod
    def add(texts: Texts) -> None:
        insert_rows("fulltext", ["rowid", "words"], [(pk, " ".join(words)) for pk, words in texts])

    @staticmethod
    def query(phrases: Phrases) -> str:
        return " OR ".join(" + ".join(f'"{t.word}"' + "*" * t.open_end for t in terms) for terms in phrases)


class PostgreSQL:
    document = "document"
    tables = [
        "CREATE TABLE fulltext (document bigint NOT NULL, words tsvector NOT NULL)",
        "CREATE INDEX fulltext_by_document ON fulltext (document)",
        "CREATE INDEX fulltext_by_word ON fulltext USING gin (words)",
        'CREATE TABLE vocabulary (project bigint, word text COLLATE "C", PRIMARY KEY (project, word))',
    ]
    listed = "SELECT json_array_elements_text(%s::json) AS value"
    find = "SELECT document FROM fulltext WHERE words @@ %s::tsquery"

    @staticmethod
    def add(texts: Texts) -> None:
        rows = ((pk, _vector(part)) for pk, words in texts for part in _parts(words))
        insert_rows("fulltext", ["document", "words"], list(rows))

    @staticmethod
    def query(phrases: Phrases) -> str:
        return " | ".join(" <-> ".join(f"'{t.word}'" + ":*" * t.open_end for t in terms) for terms in phrases)


def _parts(words: list[str]) -> Iterator[list[str]]:
    """A tsvector holds 1 MB, 16,383 places and 255 of one word. Parts overlap by the longest query."""
    if len(words) <= 255 or (
        len(words) < 16_000 and max(Counter(words).values()) <= 255 and sum(map(len, words)) < 200_000
    ):
        yield words
        return
    middle = (len(words) - MAX_QUERY) // 2
    yield from _parts(words[: middle + MAX_QUERY])
    yield from _parts(words[middle:])


def _vector(words: list[str]) -> str:
    places = defaultdict(list)
    for place, word in enumerate(words, 1):
        places[word].append(str(place))
    return " ".join([f"'{word}':{','.join(found)}" for word, found in places.items()])


def engine() -> type[SQLite] | type[PostgreSQL]:
    return SQLite if connection.vendor == "sqlite" else PostgreSQL
