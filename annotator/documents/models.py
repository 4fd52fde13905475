from django.db import models
from django.utils import timezone

from annotator.core.stored import stored
from annotator.documents.filters import Filter, FilterEncoder
from annotator.projects.models import Layer, Member, Project
from segmenters.text.differences import Difference
from segmenters.text.moves import Moves


class Document(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="documents")
    name = models.CharField(max_length=200)
    meta = models.JSONField(default=dict)  # only `metadata.replace_metadata` changes it
    checksum = models.CharField(max_length=64)  # SHA-256 of the text in UTF-8
    fingerprint = models.CharField(max_length=64)  # as on a model's card: the same for copies of a text
    length = models.PositiveIntegerField()
    word_count = models.PositiveIntegerField()
    # One for each correction. A model that was trained on an earlier form has still seen the document.
    former_fingerprints: list[str] = stored(list[str], default=list)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_document_a_name")]
        indexes = [models.Index(fields=["project", "word_count", "id"], name="documents_by_length")]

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


class MetaKey(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="meta_keys")
    name = models.CharField(max_length=200)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_meta_key_a_name")]


class MetaValue(models.Model):
    """A copy of one value of `Document.meta`, by which the database can filter and sort."""

    class Type(models.IntegerChoices):
        NUMBER = 1
        DATE = 2
        YES_NO = 3
        TEXT = 4

    # Without constraints, whose checks would double the time that a large table takes to join.
    document = models.ForeignKey(Document, models.CASCADE, related_name="meta_values", db_constraint=False)
    key = models.ForeignKey(MetaKey, models.CASCADE, related_name="+", db_constraint=False, db_index=False)
    position = models.PositiveIntegerField()  # in a list
    type = models.PositiveSmallIntegerField(choices=Type)
    number = models.FloatField()  # a date's day, and 0 for a text
    folded = models.CharField(max_length=200)  # a text as it is sorted and searched
    text = models.CharField(max_length=200)

    class Meta:
        indexes = [
            models.Index(
                fields=["key", "type", "number", "folded", "document", "position", "text"],
                name="meta_values_in_order",
            )
        ]


class SavedFilter(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="saved_filters")
    name = models.CharField(max_length=200)
    filter: Filter = stored(Filter, encoder=FilterEncoder)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_filter_a_name")]

    def __str__(self) -> str:
        return self.name


class Deletion(models.Model):
    """Documents in the bin. Their rows have left all other tables, so no query has to leave them out."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="deletions")
    member = models.ForeignKey(Member, models.SET_NULL, null=True, related_name="+")
    layers = models.ManyToManyField(Layer, related_name="deletions")  # those in which it holds work
    highest_ids: dict[str, int] = stored(dict[str, int], default=dict)  # by table; no new row may take one
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]


class DeletedBatch(models.Model):
    deletion = models.ForeignKey(Deletion, models.CASCADE, related_name="batches")
    count = models.PositiveIntegerField()
    names: list[str] = stored(list[str])
    # By model, a list of rows. A migration that renames or reshapes a column must do so here too.
    rows = models.TextField()

    class Meta:
        ordering = ["id"]
