from django.db import models

from annotator.core.stored import stored
from annotator.projects.models import Project
from segmenters.text.differences import Difference
from segmenters.text.moves import Moves


class Document(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="documents")
    name = models.CharField(max_length=200)
    meta = models.JSONField(default=dict)
    checksum = models.CharField(max_length=64)  # SHA-256 of the text in UTF-8
    fingerprint = models.CharField(max_length=64)  # as on a model's card: the same for copies of a text
    length = models.PositiveIntegerField()
    word_count = models.PositiveIntegerField()
    # One for each correction. A model that was trained on an earlier form has still seen the document.
    former_fingerprints: list[str] = stored(list[str], default=list)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_document_a_name")]

    def __str__(self) -> str:
        return self.name

    @property
    def text_version(self) -> int:
        return len(self.former_fingerprints)


class Source(models.Model):
    """A document's text, which only a correction changes, and what its file's markup said about it.

    It has a table of its own so that no list and no saved mark reads megabytes.
    """

    document = models.OneToOneField(Document, models.CASCADE, primary_key=True, related_name="source")
    outline = models.JSONField(default=list)  # [start, end, level]
    settled = models.JSONField(default=list)  # [offset, whether a sentence ends there]
    suggested = models.JSONField(default=dict)  # layer name: [start, end, label name]
    text = models.TextField()


class Correction(models.Model):
    """How offsets moved. An editor that was offline may still send those of the earlier text."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="corrections")
    version = models.PositiveIntegerField()  # of the text that it replaced
    differences: list[Difference] = stored(list[Difference])
    boundaries: dict[int, int | None] = stored(dict[int, int | None])

    class Meta:
        ordering = ["version"]

    @property
    def moves(self) -> Moves:
        return Moves(self.differences, self.boundaries)
