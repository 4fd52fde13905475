from django.db import models
from django.utils import timezone


class SentForm(models.Model):
    """A form that was sent lately, and the answer that a repeat of it gets."""

    fingerprint = models.CharField(max_length=64, primary_key=True)
    sent_at = models.DateTimeField(default=timezone.now, db_index=True)
    answer = models.BinaryField(null=True)  # None while the form is being carried out
