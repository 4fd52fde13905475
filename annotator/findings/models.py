from django.db import models
from django.utils import timezone

from annotator.core.stored import stored
from annotator.documents.filters import Filter, FilterEncoder
from annotator.documents.models import Document
from annotator.findings.estimates.question import Question
from annotator.findings.samples.design import Design, Stratum
from annotator.kinds.summaries import Summary
from annotator.projects.models import Layer, Project


class Sample(models.Model):
    """A seeded draw. It keeps the ids of deleted documents, so that a finding can say how many are gone."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="samples")
    name = models.CharField(max_length=200)
    seed = models.PositiveIntegerField()
    filter: Filter = stored(Filter, encoder=FilterEncoder)
    design: Design = stored(Design)
    strata: list[Stratum] = stored(list[Stratum])  # together, its frame
    frame_size = models.PositiveIntegerField()
    documents: list[int] = stored(list[int])  # those that were drawn
    draws: list[int] = stored(list[int])  # how many at first, and with each extension
    # By layer, the documents that had final gold when they entered the frame.
    earlier: dict[int, list[int]] = stored(dict[int, list[int]])
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_sample_a_name")]

    def __str__(self) -> str:
        return self.name


class Finding(models.Model):
    """A saved question. Its answer is always worked out afresh."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="findings")
    name = models.CharField(max_length=200)
    question: Question = stored(Question)
    # As it was when it was last saved.
    checksum = models.CharField(max_length=64)  # of its evidence
    value = models.FloatField(null=True)
    coded = models.PositiveIntegerField()
    saved_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_finding_a_name")]

    def __str__(self) -> str:
        return self.name


class GoldSummary(models.Model):
    """Final gold in numbers, kept so that a finding need not read the texts again."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="gold_summaries")
    layer = models.ForeignKey(Layer, models.CASCADE, related_name="gold_summaries")
    basis = models.CharField(max_length=64)  # a checksum of what it rests on; another one makes it void
    numbers: Summary = stored(Summary)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["layer", "document"], name="one_summary_of_gold")]
