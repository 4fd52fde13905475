from django.db import models

from annotator.projects.models import Project


class Document(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="documents")
    name = models.CharField(max_length=200)
    meta = models.JSONField(default=dict)
    checksum = models.CharField(max_length=64)  # SHA-256 of the text in UTF-8
    fingerprint = models.CharField(max_length=64)  # as on a model's card: the same for copies of a text
    length = models.PositiveIntegerField()
    word_count = models.PositiveIntegerField()

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_document_a_name")]

    def __str__(self) -> str:
        return self.name


class Source(models.Model):
    """A document's text, which never changes, and what its file's markup said about it.

    It has a table of its own so that no list and no saved mark reads megabytes.
    """

    document = models.OneToOneField(Document, models.CASCADE, primary_key=True, related_name="source")
    outline = models.JSONField(default=list)  # [start, end, level]
    settled = models.JSONField(default=list)  # [offset, whether a sentence ends there]
    suggested = models.JSONField(default=dict)  # layer name: [start, end, label name]
    text = models.TextField()
