"""A language model at work in a run, and what more of that would cost."""

from collections import Counter
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from typing import NamedTuple, TypeVar

from django.db.models import Count, QuerySet, Sum
from django.utils.translation import gettext as _

from annotator.documents.models import Document
from annotator.kinds.outputs import Predictor
from annotator.learning.catalogue.entries import Entry
from annotator.learning.models import Endpoint, Run
from annotator.learning.prompting.endpoints import answers_folder, connection_to
from segmenters.errors import CannotGoOn
from segmenters.llm.client import Access, through
from segmenters.llm.spending import CHARACTERS_A_TOKEN, Meter
from segmenters.llm.windows import side_by_side

Item = TypeVar("Item")
Result = TypeVar("Result")

_OVERLAP = 1.1  # what the windows' overlap adds to a text
_USUAL_ANSWER = 400  # tokens


class Forecast(NamedTuple):
    documents: int
    tokens: int
    minutes: int | None  # None until the model has answered something
    budget: int  # with room for a forecast that is too low


def _endpoint(entry: Entry) -> Endpoint:
    if endpoint := Endpoint.objects.filter(stored_models=entry.stored).first():
        return endpoint
    raise CannotGoOn(_("An administrator has removed this model's endpoint."))


def read_side_by_side(
    run: Run, entry: Entry, read: Callable[[Predictor, Item], Result], items: Iterable[Item]
) -> Generator[Result]:
    """In order. `read` runs in threads, and must leave the database alone."""
    if not run.budget:
        raise CannotGoOn(_("Give this run a budget of tokens first."))
    endpoint, meter = connection_to(_endpoint(entry)), Meter(run.budget)
    meter.counts.update(run.usage)
    with through(Access(endpoint, answers_folder(run.layer.project_id), meter)):
        predict = entry.load()
    try:
        with closing(side_by_side(lambda item: read(predict, item), items, endpoint.parallel)) as results:
            try:
                for result in results:
                    Run.objects.filter(pk=run.pk).update(usage=meter.totals())
                    yield result
            finally:
                meter.budget = -1  # so that a cancelled run waits only for the requests that are under way
    finally:
        Run.objects.filter(pk=run.pk).update(usage=meter.totals())


def forecast(entry: Entry, documents: QuerySet[Document]) -> Forecast:
    """At the rates of the model's earlier runs, else by a rule of thumb. A scope makes it cheaper."""
    size = documents.aggregate(count=Count("pk"), characters=Sum("length", default=0))
    settings, text = entry.card.settings, size["characters"] * _OVERLAP
    used, minutes = sum((Counter(run.usage) for run in entry.runs), Counter[str]()), None
    each_request = len(settings["prompt"]) / CHARACTERS_A_TOKEN + _USUAL_ANSWER
    tokens = text / CHARACTERS_A_TOKEN + (size["count"] + text / settings["window"]) * each_request
    parallel = entry.stored.endpoint.parallel if entry.stored and entry.stored.endpoint else 1
    if used["characters"]:
        tokens = text * used["tokens"] / used["characters"]
        minutes = max(1, round(text * used["milliseconds"] / used["characters"] / parallel / 60_000))
    one_request = each_request + settings["window"] / CHARACTERS_A_TOKEN + (settings["max_tokens"] or 2000)
    return Forecast(size["count"], round(tokens), minutes, int(round(2 * tokens + 5 * one_request, -3)))
