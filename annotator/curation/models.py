from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy

from annotator.documents.models import Document
from annotator.projects.models import Layer, Member


class Provenance(models.TextChoices):
    UNANIMOUS = "unanimous", gettext_lazy("Unanimous")
    SINGLE = "single", gettext_lazy("Single annotator")
    MAJORITY = "majority", gettext_lazy("Majority")
    EXPERT = "expert", gettext_lazy("Expert's decision")
    IMPORTED = "imported", gettext_lazy("Imported")


class Gold(models.Model):
    """The adjudicated sheet of one document in one layer.

    `marks` and the counts follow from the finished sheets, the import and the decisions.
    `services.refresh` works them out again whenever one of those changes.
    """

    document = models.ForeignKey(Document, models.CASCADE, related_name="golds")
    layer = models.ForeignKey(Layer, models.CASCADE, related_name="golds")
    closed_rounds = models.JSONField(default=list)  # ids; their finished sheets count without waiting
    ready = models.BooleanField(default=False)
    final = models.BooleanField(default=False)
    disputes = models.PositiveIntegerField(default=0)
    open_disputes = models.PositiveIntegerField(default=0)
    discussions = models.PositiveIntegerField(default=0)  # open disputes with a comment
    revision = models.PositiveIntegerField(default=0)
    sheets_revision = models.PositiveIntegerField(default=0)  # the revision at which its sheets last changed
    imported = models.JSONField(null=True)  # [start, end, label id, provenance], as `marks`
    marks = models.JSONField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "layer"], name="one_gold")]

    @property
    def settled_disputes(self) -> int:
        return self.disputes - self.open_disputes


class Decision(models.Model):
    """One act of an expert. Later decisions overrule earlier ones, and an undone one stays as history."""

    gold = models.ForeignKey(Gold, models.CASCADE, related_name="decisions")
    member = models.ForeignKey(Member, models.SET_NULL, null=True, related_name="+")
    provenance = models.CharField(max_length=20, choices=Provenance, default=Provenance.EXPERT)
    places = models.JSONField()  # [start, end, the label ids that gold has there]
    reason = models.TextField(blank=True)
    revision = models.PositiveIntegerField()  # gold's revision once it was made, or undone
    undone = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]


class Comment(models.Model):
    """A contribution to the experts' discussion of a place."""

    gold = models.ForeignKey(Gold, models.CASCADE, related_name="comments")
    member = models.ForeignKey(Member, models.SET_NULL, null=True, related_name="+")
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    text = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]


class Census(models.Model):
    """How many sentences of a document carry each combination of final gold labels, over all its layers."""

    document = models.OneToOneField(Document, models.CASCADE, primary_key=True, related_name="census")
    counts = models.JSONField()  # [label ids, sentences]
    pinned_layers = models.JSONField(default=list)  # ids of those whose scope a round has fixed
