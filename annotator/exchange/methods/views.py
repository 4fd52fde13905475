from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import get_language

from annotator.exchange.methods.facts import facts_today
from annotator.exchange.methods.wording import methods
from annotator.jobs.models import Job
from annotator.projects.access import project_view
from annotator.projects.models import OVERSEERS, Member


@project_view(*OVERSEERS)
def methods_page(request: HttpRequest, member: Member) -> HttpResponse:
    if isinstance(facts := facts_today(member), Job):
        return render(request, "jobs/job.html", {"job": facts})
    languages = sorted(settings.LANGUAGES, key=lambda language: language[0] != get_language())
    texts = [(code, name, methods(facts, code)) for code, name in languages] if facts.layers else []
    return render(request, "exchange/methods.html", {"texts": texts, "hidden_count": facts.hidden})
