from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.annotation.jobs import message_for, result_for
from annotator.jobs import models
from annotator.projects.access import member_of
from annotator.projects.models import Member, Project, Role


def member(request: Request, project_id: int, *roles: Role) -> Member:
    """No role named means any role."""
    return member_of(request, get_object_or_404(Project, pk=project_id).pk, *roles)


class Job(serializers.ModelSerializer):
    state = serializers.CharField(help_text="queued, running, done, failed or cancelled")

    def to_representation(self, job: models.Job) -> dict[str, Any]:
        shown = super().to_representation(job)
        if asking := self.context.get("member", job.member):
            shown |= {"message": message_for(asking, job), "result": result_for(asking, job)}
        return shown

    class Meta:
        model = models.Job
        fields = ["id", "title", "state", "progress", "message", "result", "created_at"]


def accepted(job: Any) -> Response:
    return Response(Job(job).data, 202)
