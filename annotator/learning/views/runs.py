"""Applying a model to many documents."""

from functools import partial
from typing import Any

from django import forms
from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotator.annotation.blindness import Sight, glance
from annotator.core.web import pages
from annotator.curation.filter_bar import filter_bar
from annotator.curation.filtering import matching
from annotator.documents.filters import Filter, LayerState
from annotator.formats.writing import FORMATS
from annotator.learning.applying import folds, runs, scopes, showing
from annotator.learning.applying.sheets import State
from annotator.learning.applying.summaries import known_labels
from annotator.learning.catalogue.entries import Entry, models_of
from annotator.learning.models import Run
from annotator.learning.prompting.metering import forecast
from annotator.learning.prompting.versions import versions_of
from annotator.learning.views.common import layer_in, show
from annotator.projects.access import project_view
from annotator.projects.models import OVERSEERS, Layer, Member, Role
from segmenters.llm.spending import losses


class RunForm(forms.Form):
    def __init__(self, layer: Layer, prompted: Entry | None, **options: Any) -> None:
        """A language model has the form to itself, as the page says what it will cost."""
        super().__init__(**options)
        offered = (
            [prompted] if prompted else [one for one in models_of(layer).values() if not one.has_only_runs]
        )
        self.models = {one.reference: one.title for one in offered}
        self.fields["reference"] = forms.ChoiceField(label=_("Model"), choices=self.models)
        if prompted:
            self.fields["budget"] = forms.IntegerField(
                label=_("Tokens, at most"),
                min_value=1,
                max_value=10**12,
                help_text=_("The run stops there and keeps what it has. You can then let it go on."),
            )
        if layer.scope:
            outer = layer.scope.layer
            self.fields["scope"] = forms.ModelChoiceField(
                outer.runs.all(),
                required=False,
                label=_("Take the scope from"),
                empty_label=_("Final gold"),
                initial=outer.runs.filter(for_findings=True).first(),
                help_text=_(
                    "This layer is limited to “{label}”. A run in “{layer}” can say where that is."
                ).format(label=layer.scope, layer=outer),
            )
        self.fields["for_findings"] = forms.BooleanField(
            label=_("Make it fit for findings"),
            required=False,
            initial=True,
            help_text=_(
                "An estimate needs coded and uncoded documents to be read alike. For that, a model that "
                "learnt from your gold is trained up to five more times, each time without a part of it."
            ),
        )


@project_view(*OVERSEERS)
def run_list(request: HttpRequest, member: Member) -> HttpResponse:
    layer, sight = layer_in(request, member), glance(member)
    page = pages.page_of(request, layer.runs.select_related("job"), 20)
    rows = [(run, runs.standing_of(sight, run), run.documents.describe(member.project)) for run in page]
    return show(request, member, layer, "runs", page=page, rows=rows)


@project_view(Role.MANAGER)
def new_run(request: HttpRequest, member: Member) -> HttpResponse:
    layer, sight = layer_in(request, member), glance(member)
    bar = filter_bar(request, sight)
    documents, all_prompted = matching(sight, bar.filter), versions_of(layer)
    model = next((one for one in all_prompted if one.reference == request.GET.get("model")), None)
    cost = forecast(model, documents) if model else None
    initial = {"reference": request.GET.get("model"), "budget": cost and cost.budget}
    form = pages.form_for(request, RunForm, layer=layer, prompted=model, initial=initial)
    if run := pages.submit(form, partial(runs.start_run, member, layer, documents=bar.filter)):
        return redirect("run", member.project_id, run.pk)
    return show(
        request,
        member,
        layer,
        "new_run",
        bar=bar,
        form=form,
        count=documents.count(),
        model=model,
        forecast=cost,
        prompted=all_prompted,
    )


def _usage(sight: Sight, run: Run, model: Entry) -> dict[str, Any]:
    return {
        "forecast": forecast(model, scopes.unread(run, matching(sight, run.documents))),
        "losses": losses(run.usage),
        "with_gold": Filter(states=(LayerState(run.layer_id, ("final",)),)),
    }


@project_view(*OVERSEERS)
def one_run(request: HttpRequest, member: Member, run_id: int) -> HttpResponse:
    run, sight = get_object_or_404(showing.runs_of(member), pk=run_id), glance(member)
    states = {"failed": State.FAILED, "seen": State.SEEN}
    only = request.GET.get("only", "")
    summaries = sight.of(run.summaries.all())
    if only in states:
        summaries = summaries.filter(state=states[only])
    page = pages.page_of(request, summaries.select_related("document").order_by("document_id"), 25)
    known, ranks = known_labels(run), run.layer.plugin.learning.OFFER.finds_passages and member.is_manager
    quantities = [
        one for one in run.layer.plugin.summaries.quantities(run.layer.definition()) if one.type != "share"
    ]
    model = models_of(run.layer).get(run.reference or run.key)
    by_sentences = run.layer.plugin.needs_sentences or run.layer.plugin.built_in
    counted = {one.label for one in quantities if one.type == "count"}
    shown = [one for one in quantities if one.type == "count" or one.label not in counted]
    return show(
        request,
        member,
        run.layer,
        "run",
        run=run,
        job=run.job if run.job and run.job.state != "done" else None,
        standing=runs.standing_of(sight, run),
        can_read=folds.can_read(run),
        model=model,
        **(_usage(sight, run, model) if model and model.is_prompted else {}),
        described=run.documents.describe(member.project),
        formats=[FORMATS[name] for name in showing.EXPORT_FORMATS if name != "csv" or by_sentences],
        rankable=run.layer.labels.filter(role="", pk__in=known) if ranks else [],
        only=only if only in states else "",
        page=page,
        rows=[
            (row, [one.in_words(row.numbers) for one in shown if one.entry in row.numbers]) for row in page
        ],
    )


@require_POST
@project_view(Role.MANAGER)
def update(request: HttpRequest, member: Member, run_id: int) -> HttpResponse:
    run = get_object_or_404(showing.runs_of(member), pk=run_id)
    runs.update_run(member, run, pages.number(request.POST.get("budget")))
    return redirect("run", member.project_id, run_id)


@require_POST
@project_view(Role.MANAGER)
def remove(request: HttpRequest, member: Member, run_id: int) -> HttpResponse:
    run = get_object_or_404(showing.runs_of(member), pk=run_id)
    runs.remove_run(member, run)
    return redirect(reverse("runs", args=[member.project_id], query={"layer": run.layer_id}))


@project_view(*OVERSEERS)
def export(request: HttpRequest, member: Member, run_id: int) -> StreamingHttpResponse:
    run, name = get_object_or_404(showing.runs_of(member), pk=run_id), request.GET.get("format", "jsonl")
    if name not in showing.EXPORT_FORMATS:
        raise Http404
    chunks, chosen = showing.export_run(member, run, name), FORMATS[name]
    return pages.download(chunks, f"run {run.layer.name} {run}", chosen.suffix, chosen.media_type)
