import uuid

from django.db import models
from django.utils import timezone

from annotator.core.stored import stored
from annotator.documents.filters import Filter, FilterEncoder
from annotator.documents.models import Document
from annotator.jobs.models import Job
from annotator.kinds.outputs import Output
from annotator.kinds.relabelling import Merge
from annotator.kinds.summaries import Summary
from annotator.projects.models import Layer, Member

MAX_NAME = 100


class Endpoint(models.Model):
    """A language model to which an administrator lets projects send their texts."""

    name = models.CharField(max_length=80, unique=True)
    url = models.CharField(max_length=500)
    model = models.CharField(max_length=200)
    key_name = models.UUIDField(default=uuid.uuid4)  # of the file that holds its key, if it has one
    parallel = models.PositiveSmallIntegerField()
    timeout = models.PositiveSmallIntegerField()

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return f"{self.name} ({self.url})"


class StoredModel(models.Model):
    """A model that the project trained, or a version of its own rules. It never changes."""

    layer = models.ForeignKey(Layer, models.CASCADE, related_name="stored_models")
    name = models.CharField(max_length=200)
    card = models.JSONField()  # a copy of the one in the file, so that no list opens a model
    # The names that it knows the labels by, each after the id of the label that it stands for today.
    labels: list[tuple[int, str]] = stored(list[tuple[int, str]], default=list)
    file = models.CharField(max_length=200)  # the zipped model folder, in the default storage
    # One of a run's fold models, which no list of models shows.
    run = models.ForeignKey("Run", models.CASCADE, null=True, related_name="fold_models")
    endpoint = models.ForeignKey(Endpoint, models.SET_NULL, null=True, related_name="stored_models")
    member = models.ForeignKey(Member, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["layer", "name"], name="one_model_a_name")]

    @property
    def reference(self) -> str:
        return f"stored-{self.pk}"


class Favourite(models.Model):
    """The model that the manager chose to suggest in a layer's new rounds."""

    layer = models.OneToOneField(Layer, models.CASCADE, primary_key=True, related_name="favourite")
    reference = models.CharField(max_length=200)


class Prediction(models.Model):
    """What a model says about a document. Scores are not stored, so they always follow today's gold."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="predictions")
    layer = models.ForeignKey(Layer, models.CASCADE, related_name="predictions")
    reference = models.CharField(max_length=200)
    basis = models.CharField(max_length=64)  # a checksum of what it rests on; another one makes it void
    output = models.JSONField()  # an `Output`, unless it is void

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["layer", "reference", "document"], name="one_prediction")
        ]


class Crossvalidation(models.Model):
    """Several methods on the same folds, against gold as it was then."""

    layer = models.ForeignKey(Layer, models.CASCADE, related_name="crossvalidations")
    methods = models.JSONField()
    documents = models.JSONField()  # ids by name
    results = models.JSONField()  # by method, as the library's `crossvalidate` gives them
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]


class Run(models.Model):
    """One model applied to many documents. Its sheets are never gold."""

    layer = models.ForeignKey(Layer, models.CASCADE, related_name="runs")
    reference = models.CharField(max_length=200, blank=True)  # of its model. Empty if it was uploaded
    title = models.CharField(max_length=250)
    documents: Filter = stored(Filter, encoder=FilterEncoder, default=Filter)
    # An estimate needs coded and uncoded documents to be read alike, so then no document gets help from gold.
    for_findings = models.BooleanField(default=True)
    gold_sentences = models.BooleanField(default=True)  # else the default segmenter cuts every document
    folds = models.PositiveSmallIntegerField(default=0)  # how many fold models read in its model's place
    no_folds_because = models.TextField(blank=True)
    scope = models.ForeignKey("self", models.RESTRICT, null=True, related_name="scoped_runs")  # else gold's
    scope_labels: list[int] = stored(list[int], default=list)  # what limited the layer when it last read
    merges: list[Merge] = stored(list[Merge], default=list)  # of its layer's labels, since it began
    budget = models.PositiveBigIntegerField(default=0)  # of tokens, for a language model
    usage: dict[str, int] = stored(dict[str, int], default=dict)  # as its `Meter` counts
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")  # the latest
    member = models.ForeignKey(Member, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.title

    @property
    def uploaded(self) -> bool:
        return not self.reference

    @property
    def key(self) -> str:
        """Its name in an address, and in the catalogue if it was uploaded."""
        return f"run-{self.pk}"


class RunSheet(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="sheets", db_index=False)
    document = models.ForeignKey(Document, models.CASCADE, related_name="run_sheets")
    output: Output = stored(Output)  # read it through `applying.sheets`, which follows merged labels

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "document"], name="one_sheet_a_run")]


class RunSummary(models.Model):
    """How a run fared with a document. Apart from the sheet, so that a finding reads few bytes."""

    class State(models.TextChoices):
        DONE = "done"
        SEEN = "seen"  # by a model that was trained on it
        FAILED = "failed"  # it has no sheet, and is missing data

    run = models.ForeignKey(Run, models.CASCADE, related_name="summaries", db_index=False)
    document = models.ForeignKey(Document, models.CASCADE, related_name="run_summaries")
    state = models.CharField(max_length=10, choices=State)
    basis = models.PositiveIntegerField()  # of the labels, as they were counted
    scope_version = models.PositiveBigIntegerField()  # of the gold or the sheet that gave its scope
    error = models.TextField(blank=True)
    numbers: Summary = stored(Summary)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "document"], name="one_summary_a_run")]
