from django.db import models

from annotator.projects.models import Layer


class StoredReport(models.Model):
    """A computed report, valid for as long as everything it was computed from gives the same fingerprint."""

    layer = models.ForeignKey(Layer, models.CASCADE, related_name="+")
    fingerprint = models.CharField(max_length=64, db_index=True)
    content = models.JSONField()
