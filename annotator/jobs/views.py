from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from annotator.core.web.pages import page_of
from annotator.jobs import services
from annotator.jobs.models import Job
from annotator.projects.access import project_view
from annotator.projects.models import OVERSEERS, Member, Role


@project_view(*OVERSEERS)
def jobs(request: HttpRequest, member: Member) -> HttpResponse:
    found = member.project.jobs.defer("arguments").select_related("member")
    return render(request, "jobs/jobs.html", {"page": page_of(request, found, 20)})


@project_view(*OVERSEERS)
def job(request: HttpRequest, member: Member, job_id: int) -> HttpResponse:
    """A job's progress, which leads on to its outcome."""
    found = get_object_or_404(member.project.jobs, pk=job_id)
    context = {"job": found, "lacks_a_worker": services.lacks_a_worker(found)}
    if request.headers.get("HX-Request"):
        return render(request, "jobs/progress.html", context) if found.active else HttpResponseClientRefresh()
    if found.state == Job.State.DONE and found.result.get("url"):
        return redirect(found.result["url"])
    return render(request, "jobs/job.html", context)


@require_POST
@project_view(*OVERSEERS)
def cancel(request: HttpRequest, member: Member, job_id: int) -> HttpResponse:
    services.cancel(member, get_object_or_404(member.project.jobs, pk=job_id))
    return redirect("job", member.project_id, job_id)


@require_POST
@project_view(Role.MANAGER)
def retry(request: HttpRequest, member: Member, job_id: int) -> HttpResponse:
    again = services.retry(member, get_object_or_404(member.project.jobs, pk=job_id))
    return redirect("job", member.project_id, again.pk)
