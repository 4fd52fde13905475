from django.db import models
from django.utils import timezone

from annotator.core.stored import stored
from annotator.documents.models import Document
from annotator.projects.models import Layer, Member

MAX_NAME = 100


class StoredModel(models.Model):
    """A model that the project trained, or a version of its own rules. It never changes."""

    layer = models.ForeignKey(Layer, models.CASCADE, related_name="stored_models")
    name = models.CharField(max_length=200)
    card = models.JSONField()  # a copy of the one in the file, so that no list opens a model
    # The names that it knows the labels by, each after the id of the label that it stands for today.
    labels: list[tuple[int, str]] = stored(list[tuple[int, str]], default=list)
    file = models.CharField(max_length=200)  # the zipped model folder, in the default storage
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
    """One run of several methods on the same folds, against gold as it was then."""

    layer = models.ForeignKey(Layer, models.CASCADE, related_name="crossvalidations")
    methods = models.JSONField()
    documents = models.JSONField()  # ids by name
    results = models.JSONField()  # by method, as the library's `crossvalidate` gives them
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]
