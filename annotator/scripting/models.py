from django.db import models
from django.utils import timezone

from annotator.projects.models import User


class Token(models.Model):
    """Lets a script act as its owner. The secret itself is shown once and never stored."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=200)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)
    used_on = models.DateField(null=True)

    class Meta:
        ordering = ["id"]
