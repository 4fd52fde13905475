import uuid

from django.db import models
from django.utils import timezone

from annotator.jobs.models import Job
from annotator.projects.models import Member, Project


class Upload(models.Model):
    """Files that wait to be imported, and afterwards what became of them."""

    class State(models.TextChoices):
        UNREAD = "unread"
        READ = "read"
        CONFIRMED = "confirmed"
        IMPORTED = "imported"

    member = models.ForeignKey(Member, models.CASCADE, related_name="uploads")
    key = models.UUIDField(default=uuid.uuid4, unique=True)  # names its folder in the storage
    names = models.JSONField()
    large = models.BooleanField()  # read and imported by a job
    state = models.CharField(max_length=20, choices=State, default=State.UNREAD)
    options = models.JSONField(default=dict)  # as `Options.from_json` takes them, without the columns
    tables = models.JSONField(null=True)  # for each set of headers: a preview, its columns' roles, its files
    report = models.JSONField(default=list)  # for each file a Finding, or once imported an Outcome
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    def path(self, index: int) -> str:
        return f"uploads/{self.key}/{index}"


class Release(models.Model):
    """A frozen copy of a project's gold. Neither the row nor its file ever changes."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="releases")
    name = models.CharField(max_length=200)
    path = models.CharField(max_length=200)  # in the default storage
    size = models.PositiveBigIntegerField()
    sha256 = models.CharField(max_length=64)
    documents = models.JSONField()  # their ids, to keep it from people who are blind on one
    measured = models.JSONField(default=list)  # likewise those that only its agreement or findings rest on
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_release_a_name")]

    def __str__(self) -> str:
        return self.name
