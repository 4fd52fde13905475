"""Training a model, and writing rules."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotator.annotation.jobs import result_for
from annotator.core.web.pages import form_for, submit
from annotator.jobs.models import Job
from annotator.kinds.outputs import RULES
from annotator.learning.catalogue.entries import best_method, methods_of
from annotator.learning.forms import RulesForm, TrainingForm
from annotator.learning.training import charts, corpus, rules
from annotator.learning.training.services import request_training
from annotator.learning.views.common import layer_in, show
from annotator.projects.access import project_view
from annotator.projects.models import OVERSEERS, Layer, Member, Role
from segmenters.scoring.boundaries import Counts


@project_view(Role.MANAGER)
def train(request: HttpRequest, member: Member) -> HttpResponse:
    layer = layer_in(request, member)
    best = best_method(layer)
    methods = {name: one for name, one in methods_of(layer).items() if one.learns and name != RULES}
    method = methods.get(request.GET.get("method", best.name))
    preset = request.GET.get("preset", "")
    if method is None or (preset and preset not in method.presets):
        raise Http404
    form = form_for(request, TrainingForm, layer=layer, method=method, preset=preset)
    if job := submit(form, lambda **_: request_training(member, layer, form.order())):
        return redirect("training", member.project_id, job.pk)
    gold_count = corpus.gold_documents(member, layer).count()
    context = {
        "form": form,
        "best": best,
        "others": [one for one in methods.values() if one != best],
        "method": method,
        "preset": preset,
    }
    return show(request, member, layer, "train", gold_count=gold_count, **context)


@project_view(*OVERSEERS)
def progress(request: HttpRequest, member: Member, job_id: int) -> HttpResponse:
    job = get_object_or_404(member.project.jobs, pk=job_id, arguments__has_key="order")
    context = {"job": job, "plots": charts.curves(result_for(member, job).get("curve", []))}
    if request.headers.get("HX-Request"):
        return render(request, "learning/curves.html", context)
    if job.state == Job.State.DONE:
        return redirect(job.result["url"])
    return render(request, "learning/training.html", context)


def _rows(layer: Layer, trial: rules.Trial) -> list[tuple[str, Counts, bool]]:
    """Each with whether it is a total under the labels."""
    labels, measures = layer.labels.in_bulk(), layer.plugin.learning.OFFER.measures
    rows = [(str(labels[pk]), counts, False) for pk, counts in trial.by_label.items() if pk in labels]
    return rows + [(str(measures[key]), counts, bool(rows)) for key, counts in trial.overall.items()]


@project_view(Role.MANAGER)
def edit_rules(request: HttpRequest, member: Member) -> HttpResponse:
    layer = layer_in(request, member)
    if (method := methods_of(layer).get(RULES)) is None:
        raise Http404
    form = form_for(request, RulesForm, layer=layer, method=method, values=rules.latest_settings(layer))
    if request.headers.get("HX-Request"):
        trial = submit(form, lambda **_: rules.try_rules(member, layer, form.settings()))
        counts = trial and _rows(layer, trial)
        return show(request, member, layer, "trial", form=form, trial=trial, counts=counts)
    if stored := submit(form, lambda **_: rules.save_rules(member, layer, form.settings())):
        return redirect("model", member.project_id, layer.pk, stored.reference)
    return show(request, member, layer, "rules", form=form)
