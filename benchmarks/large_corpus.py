"""A project of many short documents, written straight into the database. Import `installation` first."""

import datetime
import random
from collections.abc import Callable
from typing import Any

from django.db import connection, transaction

from annotator.core.database import refresh_statistics
from annotator.core.id_sets import in_parts, insert_rows
from annotator.documents.indexing import index_new
from annotator.documents.models import Document
from annotator.documents.texts import checksum
from annotator.projects.models import Member, Project, User
from annotator.projects.services import create_project
from benchmarks.reporting import corpora_folder
from segmenters.store.folders import fingerprint
from segmenters.text.words import Words

COURTS = ["BGH", "BVerfG", "BVerwG", "BFH", "BAG", "BSG", "BPatG"]
SENTENCES_EACH = 4


def real_sentences(corpora: str | None = None) -> Callable[[int], str]:
    """Texts of a few sentences each, drawn from German decisions."""
    path = corpora_folder("german-legal-entities/unlabelled.txt", corpora)
    lines = [line for line in path.read_text("utf-8").split("\n") if line.strip()]
    return lambda number: " ".join(random.Random(number).sample(lines, SENTENCES_EACH))


def metadata(number: int) -> dict[str, Any]:
    draw = random.Random(-number)
    date = datetime.date(1990, 1, 1) + datetime.timedelta(draw.randrange(35 * 365))
    meta: dict[str, Any] = {"court": draw.choice(COURTS), "date": date.isoformat(), "year": date.year}
    meta["file_number"] = f"{draw.randint(1, 12)} ZR {number}/{date.year % 100:02}"
    return meta | ({"amount": draw.randrange(1_000_000)} if number % 3 else {})


def build(count: int, text_of: Callable[[int], str] | None = None, index_words: bool = True) -> Member:
    """Returns the manager. Documents are `decision-000000` and on, with court, date, year and more."""
    text_of = text_of or real_sentences()
    Project.objects.filter(name="Large").update(name=f"Large {random.random()}")  # of an earlier run
    owner = User.objects.get_or_create(username="large-manager", is_superuser=True)[0]
    project = create_project(owner, "Large")
    for part in in_parts(range(count), 2000):
        texts = [text_of(number) for number in part]
        documents = [
            Document(
                project=project,
                name=f"decision-{number:06}",
                meta=metadata(number),
                checksum=checksum(text),
                fingerprint=fingerprint(text),
                length=len(text),
                word_count=len(Words(text)),
            )
            for number, text in zip(part, texts, strict=True)
        ]
        with transaction.atomic():
            saved = list(zip(Document.objects.bulk_create(documents), texts, strict=True))
            columns = ["document_id", "outline", "settled", "suggested", "text"]
            insert_rows(
                "documents_source", columns, [(one.pk, "[]", "[]", "{}", text) for one, text in saved]
            )
            index_new(project, saved if index_words else [(one, "") for one in documents])
    refresh_statistics()
    if connection.vendor == "postgresql":  # as its own upkeep would within a minute
        with connection.cursor() as cursor:
            cursor.execute("VACUUM ANALYZE")
    return project.members.get(user=owner)
