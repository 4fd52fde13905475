from typing import NamedTuple

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy

from annotator.core.stored import stored
from annotator.documents.models import Document
from annotator.kinds.marks import Detail, GoldMark, Ruled
from annotator.projects.models import Layer, Member


class Provenance(models.TextChoices):
    UNANIMOUS = "unanimous", gettext_lazy("Unanimous")
    SINGLE = "single", gettext_lazy("Single annotator")
    MAJORITY = "majority", gettext_lazy("Majority")
    EXPERT = "expert", gettext_lazy("Expert's decision")
    IMPORTED = "imported", gettext_lazy("Imported")


class Recall(NamedTuple):
    """Gold rested on sheets that were then excluded, and went back to the experts."""

    revision: int  # gold's last before that
    sheets: list[int]  # the excluded ones
    majorities: list[int]  # the decisions that fell with them
    # Gold as it was, in case the exclusion is taken back.
    compared: list[int] | None = None  # None once the text or the labels have changed
    was_final: bool = False
    standing: list[GoldMark] | None = None
    standing_since: int = 0
    standing_on: list[int] | None = None


class Gold(models.Model):
    """The adjudicated sheet of one document in one layer.

    `marks` and the counts follow from the finished sheets, `standing` and the decisions.
    `gold.refresh` works them out again whenever one of those changes.
    """

    document = models.ForeignKey(Document, models.CASCADE, related_name="golds")
    layer = models.ForeignKey(Layer, models.CASCADE, related_name="golds")
    closed_rounds: list[int] = stored(list[int], default=list)  # their finished sheets count without waiting
    sheets: list[int] = stored(list[int], default=list)  # those that were last compared
    ready = models.BooleanField(default=False)
    final = models.BooleanField(default=False)  # it can have open disputes, and stands until they are settled
    awaits_confirmation = models.BooleanField(default=False)  # a lone sheet, where several were expected
    disputes = models.PositiveIntegerField(default=0)
    open_disputes = models.PositiveIntegerField(default=0)
    discussions = models.PositiveIntegerField(default=0)  # open disputes with a comment
    revision = models.PositiveIntegerField(default=0)
    sheets_revision = models.PositiveIntegerField(default=0)  # the revision at which its sheets last changed
    # What only a decision can change: imported gold, or final gold as it was when other sheets came in.
    standing: list[GoldMark] | None = stored(list[GoldMark], null=True)
    standing_since = models.PositiveIntegerField(default=0)  # the last revision that it contains
    standing_on: list[int] | None = stored(list[int], null=True)  # the sheets it came from, if known
    recall: Recall | None = stored(Recall, null=True)
    is_imported = models.BooleanField(default=False)
    marks: list[GoldMark] = stored(list[GoldMark], default=list)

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
    places: list[Ruled] = stored(list[Ruled])  # none: gold is confirmed as it stands
    rounds: list[int] = stored(list[int], default=list)  # those whose sheets lay before the expert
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
    detail: Detail = stored(Detail, default=list)
    text = models.TextField()
    revision = models.PositiveIntegerField(default=0)  # gold's, once it was made
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]


class SentenceCounts(models.Model):
    """How many sentences of a document carry each combination of final gold labels, over all its layers."""

    document = models.OneToOneField(
        Document, models.CASCADE, primary_key=True, related_name="sentence_counts"
    )
    counts: list[tuple[list[int], int]] = stored(list[tuple[list[int], int]])  # label ids, sentences
    pinned_layers: list[int] = stored(list[int], default=list)  # those whose scope a round has fixed


class Digest(models.Model):
    """A stored result of a `digests.Digester`. Deleting one loses nothing."""

    layer = models.ForeignKey(Layer, models.CASCADE, related_name="digests")
    key = models.CharField(max_length=64)
    basis = models.CharField(max_length=64)
    content = models.JSONField()
    created_at = models.DateTimeField(default=timezone.now)
