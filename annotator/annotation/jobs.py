"""What a person may see of a job. Its message and its result can speak of any document that it has read."""

from typing import Any

from django import template
from django.utils.translation import gettext as _

from annotator.annotation.blindness import glance
from annotator.jobs.models import Job
from annotator.projects.models import Member

register = template.Library()

_ADDRESSES = ("url", "round", "release", "layer")  # these only lead to pages that ask the gate themselves


@register.simple_tag
def message_for(member: Member, job: Job) -> str:
    if not job.message or not glance(member).hidden:
        return job.message
    if job.active:
        return ""
    if job.member_id == member.pk:
        return job.message
    return _("The cause may quote a document that you are still annotating, so it stays hidden.")


def result_for(member: Member, job: Job) -> dict[str, Any]:
    """Whatever is not named here stays hidden from someone who is annotating."""
    if job.result.keys() <= set(_ADDRESSES) or not (hidden := glance(member).hidden):
        return job.result
    allowed = (*_ADDRESSES, "files") if job.member_id == member.pk else _ADDRESSES
    shown = {key: value for key, value in job.result.items() if key in allowed}
    if "ranking" in job.result:
        shown["ranking"] = [row for row in job.result["ranking"] if row["document"] not in hidden]
    return shown
