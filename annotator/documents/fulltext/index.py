"""The full-text index. Its tables have no models, as they follow from the texts and stay out of backups.

`fulltext` finds words and their beginnings. `vocabulary` lists a project's words, and so turns "Maßnahme"
into the compounds that hold it. Write with the project locked.
"""

import json
from collections.abc import Iterable
from itertools import groupby
from typing import Any

from django.db import connection

from annotator.core.id_sets import among, in_parts
from annotator.documents.fulltext.engines import Phrases, engine
from annotator.documents.fulltext.queries import MIN_INSIDE, Sequence, Term, words_in

_TEXTS_AT_ONCE, _PHRASES_AT_ONCE = 200, 400


def _run(statement: str, *values: Any) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(statement, values or None)
        return [row[0] for row in cursor.fetchall()] if cursor.description else []


def create() -> None:
    for statement in engine().tables:
        _run(statement)


def drop() -> None:
    _run("DROP TABLE fulltext")
    _run("DROP TABLE vocabulary")


def add(project_id: int, texts: Iterable[tuple[int, str]]) -> None:
    """By document id. What the index holds under these ids is replaced."""
    for part in in_parts(texts, _TEXTS_AT_ONCE):
        found = [(pk, words_in(text)) for pk, text in part]
        remove(pk for pk, _words in found)
        engine().add(found)
        distinct = set[str]().union(*(words for _pk, words in found))
        long_words = sorted(word for word in distinct if len(word) > MIN_INSIDE and not word.isdigit())
        _run(
            f"INSERT INTO vocabulary SELECT %s, value FROM ({engine().listed}) AS listed"
            " WHERE true ON CONFLICT DO NOTHING",
            project_id,
            json.dumps(long_words),
        )


def remove(documents: Iterable[int]) -> None:
    ids = among(documents)
    _run(f"DELETE FROM fulltext WHERE {engine().document} IN ({ids.sql})", *ids.params)


def remove_project(project_id: int) -> None:
    remove(_run("SELECT id FROM documents_document WHERE project_id = %s", project_id))
    _run("DELETE FROM vocabulary WHERE project = %s", project_id)


def replace(project_id: int, document_id: int, old: str, new: str) -> None:
    """A word that was corrected away, such as a name, leaves the vocabulary with its last use."""
    add(project_id, [(document_id, new)])
    for word in set(words_in(old)) - set(words_in(new)):
        if not _run(engine().find + " LIMIT 1", engine().query([(Term(word),)])):
            _run("DELETE FROM vocabulary WHERE project = %s AND word = %s", project_id, word)


def rebuild() -> None:
    _run("DELETE FROM fulltext")
    _run("DELETE FROM vocabulary")
    for part in in_parts(_run("SELECT id FROM documents_document ORDER BY id"), _TEXTS_AT_ONCE):
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT project_id, id, text FROM documents_document"
                " JOIN documents_source ON document_id = id WHERE id BETWEEN %s AND %s ORDER BY id",
                [part[0], part[-1]],
            )
            rows = cursor.fetchall()
        for project_id, found in groupby(rows, key=lambda row: row[0]):
            add(project_id, [(pk, text) for _project, pk, text in found])


def _with_compounds(project_id: int, sequence: Sequence) -> Phrases:
    if not sequence.open_start:
        return [sequence.terms]
    first, *rest = sequence.terms
    like = f"_%{first.word}" + "%" * first.open_end
    compounds = _run("SELECT word FROM vocabulary WHERE project = %s AND word LIKE %s", project_id, like)
    return [sequence.terms, *((Term(word), *rest) for word in compounds)]


def documents_with(project_id: int, sequence: Sequence) -> set[int]:
    """The ids of the project's documents that have these words, and perhaps of other projects'."""
    found: set[int] = set()
    for phrases in in_parts(_with_compounds(project_id, sequence), _PHRASES_AT_ONCE):
        found.update(_run(engine().find, engine().query(phrases)))
    return found
