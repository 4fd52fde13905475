from django.db import models

from annotator.annotation.models import Round
from annotator.projects.models import Layer


class StoredReport(models.Model):
    """A computed report, valid for as long as everything it was computed from gives the same fingerprint."""

    layer = models.ForeignKey(Layer, models.CASCADE, related_name="+")
    fingerprint = models.CharField(max_length=64, db_index=True)
    content = models.JSONField()  # a `Summary`
    pairs = models.JSONField(default=dict)  # their lines by subject; apart, as they grow with people squared


class RoundSetAside(models.Model):
    """A round, such as one for training, that keeps its own figures and is in no pooled one."""

    round = models.OneToOneField(Round, models.CASCADE, primary_key=True, related_name="set_aside")
