"""Training a model, and writing rules."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotator.core.web.pages import form_for, submit
from annotator.jobs.models import Job
from annotator.learning.catalogue.entries import RULES
from annotator.learning.forms import RulesForm, TrainingForm
from annotator.learning.training import charts, corpus, rules
from annotator.learning.training import services as training
from annotator.learning.views.common import layer_in, show
from annotator.projects.access import project_view
from annotator.projects.models import OVERSEERS, Member, Role
from segmenters.store import registry


@project_view(Role.MANAGER)
def train(request: HttpRequest, member: Member) -> HttpResponse:
    layer = layer_in(request, member)
    kind = registry.kind_of(layer.name)
    methods = {name: one for name, one in registry.methods(kind).items() if one.learns and name != RULES}
    method = methods.get(request.GET.get("method", registry.best(kind).name))
    preset = request.GET.get("preset", "")
    if method is None or (preset and preset not in method.presets):
        raise Http404
    form = form_for(request, TrainingForm, layer=layer, method=method, preset=preset)
    if job := submit(form, lambda **_: training.request_training(member, layer, form.order())):
        return redirect("training", member.project_id, job.pk)
    gold_count = corpus.gold_documents(member, layer).count()
    context = {"form": form, "methods": methods.values(), "method": method, "preset": preset}
    return show(request, member, layer, "train", gold_count=gold_count, **context)


@project_view(*OVERSEERS)
def progress(request: HttpRequest, member: Member, job_id: int) -> HttpResponse:
    job = get_object_or_404(member.project.jobs, pk=job_id, arguments__has_key="order")
    context = {"job": job, "plots": charts.curves(job.result.get("curve", []))}
    if request.headers.get("HX-Request"):
        return render(request, "learning/curves.html", context)
    if job.state == Job.State.DONE:
        return redirect(job.result["url"])
    return render(request, "learning/training.html", context)


@project_view(Role.MANAGER)
def edit_rules(request: HttpRequest, member: Member) -> HttpResponse:
    layer = layer_in(request, member)
    method = training.method_for(layer, RULES)
    form = form_for(request, RulesForm, layer=layer, method=method, values=rules.latest_settings(layer))
    if request.headers.get("HX-Request"):
        trial = submit(form, lambda **_: rules.try_rules(member, layer, form.settings()))
        counts = trial and list(trial.counts.items())
        return show(request, member, layer, "trial", form=form, trial=trial, counts=counts)
    if stored := submit(form, lambda **_: rules.save_rules(member, layer, form.settings())):
        return redirect("model", member.project_id, layer.pk, stored.reference)
    return show(request, member, layer, "rules", form=form, example=rules.example(layer))
