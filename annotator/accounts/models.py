from django.db import models

from annotator.projects.models import User


class Identity(models.Model):
    """Who an account is at an OpenID Connect provider. Unlike a name, it never changes hands."""

    user = models.ForeignKey(User, models.CASCADE, related_name="identities")
    issuer = models.CharField(max_length=500)
    subject = models.CharField(max_length=255)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["issuer", "subject"], name="one_account_an_identity")]
