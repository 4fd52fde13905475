from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotator.projects.models import Member, Project


class Job(models.Model):
    """One piece of background work. These rows are the queue, unless a task engine hands them out."""

    class State(models.TextChoices):
        QUEUED = "queued", _("Waiting")
        RUNNING = "running", _("Running")
        DONE = "done", _("Done")
        FAILED = "failed", _("Failed")
        CANCELLED = "cancelled", _("Cancelled")

    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs")
    member = models.ForeignKey(Member, models.SET_NULL, null=True, related_name="+")
    title = models.TextField()
    wording = models.JSONField(null=True)  # for the title in the reader's language
    language = models.CharField(max_length=10, default="en")  # of its messages
    function = models.CharField(max_length=200)  # as in `names.FUNCTIONS`; never set by a user
    arguments = models.JSONField(default=dict)
    slow = models.BooleanField(default=False)  # slow jobs have a lane of their own and hold up no others
    state = models.CharField(max_length=20, choices=State, default=State.QUEUED, db_index=True)
    attempt = models.PositiveIntegerField(default=0)
    heartbeat = models.DateTimeField(null=True)
    progress = models.FloatField(default=0)
    message = models.TextField(blank=True)
    result = models.JSONField(default=dict)  # "url" leads to the outcome
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]

    @property
    def active(self) -> bool:
        return self.state in ACTIVE


ACTIVE = (Job.State.QUEUED, Job.State.RUNNING)
