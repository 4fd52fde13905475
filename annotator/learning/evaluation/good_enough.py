"""Is a model good enough to stand in for an annotator? Its figures beside theirs, and a verdict."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from django.db import transaction
from django.db.models import Count, Max, QuerySet, Sum
from django.urls import reverse

from annotator.agreement.measuring.loading import Annotated, annotated_documents, pooled_sheets
from annotator.agreement.services import sight_of
from annotator.annotation.models import Sheet
from annotator.annotation.queries import latest_of_each
from annotator.core.phrases import phrase
from annotator.curation.digests import Digester
from annotator.documents.models import Document
from annotator.documents.texts import batches
from annotator.jobs.models import Job
from annotator.jobs.services import Attempt, enqueue
from annotator.kinds.outputs import RIGHT, Output, Verdict
from annotator.kinds.tallies import Rated
from annotator.learning.applying import predictions
from annotator.learning.applying.sheets import State, outputs_of
from annotator.learning.catalogue.entries import Entry, find_model
from annotator.learning.evaluation.beside_people import Beside, Contrast, Standing, decided_by
from annotator.learning.evaluation.leaderboard import aided_by
from annotator.learning.models import RunSummary
from annotator.projects.models import OVERSEERS, Layer, Member
from segmenters.scoring.alignment import DEFAULT_TOLERANCE
from segmenters.scoring.alternative_annotator import Outcome

SHORTFALL = 0.05  # by how much the model's agreement may lie below the annotators'
EXAMPLES = 3  # of each sort of error


class Error(NamedTuple):
    label: int
    kind: str
    times: int
    examples: list[tuple[int, Verdict]]  # with the document's id, the surest first


@dataclass
class Comparison:
    standings: dict[int, dict[int, Standing]] = field(default_factory=dict)  # by subject and person
    errors: list[Error] = field(default_factory=list)
    documents: int = 0
    by_folds: int = 0  # of these, read by a fold model
    # Documents left out: it was trained on them, it has yet to read them, or its runs lack them.
    seen: int = 0
    waiting: int = 0
    missing: int = 0
    aided: int = 0  # sheets left out, as they started from its suggestions


def verdict_of(contrast: Contrast | None, test: Outcome | None) -> str:
    if contrast is None or contrast.difference.low is None or contrast.difference.high is None:
        return "too few"
    if contrast.difference.high < -SHORTFALL:
        return "no"
    return "yes" if contrast.difference.low >= -SHORTFALL and (test is None or test.passed) else "open"


def _fold_runs(entry: Entry) -> QuerySet[RunSummary]:
    return RunSummary.objects.filter(run__layer=entry.layer, run__reference=entry.reference, run__folds__gt=0)


def _by_fold_models(entry: Entry, documents: Sequence[Document]) -> dict[int, Output]:
    """What a run says about documents that the model itself was trained on."""
    unseen = _fold_runs(entry).filter(document__in=documents, state=State.DONE)
    if not (latest := unseen.select_related("run").order_by("run").last()):
        return {}
    read = set(unseen.filter(run=latest.run).values_list("document", flat=True))
    return outputs_of(latest.run, [one for one in documents if one.pk in read])


def _documents(sheets: QuerySet[Sheet]) -> list[Document]:
    return list(Document.objects.filter(pk__in=sheets.values("document")))


def _with_outputs(
    entry: Entry, sheets: QuerySet[Sheet], found: Comparison
) -> Iterator[tuple[Annotated, Output]]:
    for batch in batches(_documents(sheets)):
        seen = [one for one in batch if entry.has_seen(one)]
        own = predictions.current(entry.layer, [one for one in batch if one not in seen], entry)
        by_folds = _by_fold_models(entry, seen)
        outputs = by_folds | {pk: output for (_reference, pk), output in own.items()}
        found.seen += len(seen) - len(by_folds)
        found.by_folds += len(by_folds)
        lacking = len(batch) - len(seen) - len(own)
        found.missing += lacking * entry.has_only_runs
        found.waiting += lacking * (not entry.has_only_runs)
        for item in annotated_documents(entry.layer, sheets.filter(document__in=outputs), DEFAULT_TOLERANCE):
            yield item, outputs[item.document.pk]


def compare(entry: Entry, layer: Layer, hidden: Collection[int]) -> Comparison:
    definition, found, beside = layer.definition(), Comparison(), None
    sheets = pooled_sheets(layer, hidden)
    aided = aided_by(entry, sheets)
    found.aided = len(aided)
    times: Counter[tuple[int, str]] = Counter()
    examples: dict[tuple[int, str], list[tuple[int, Verdict]]] = defaultdict(list)
    # The marks of a model of one derived label are counted under a part of it.
    stored = {pk: min(label.stands_for) for pk, label in definition.labels.items()}
    for item, output in _with_outputs(entry, sheets.exclude(pk__in=aided), found):
        subjects = layer.plugin.agreement.subjects(definition)
        beside = beside or Beside(decided_by(subjects, definition, output.labels))
        marks = [one.mark._replace(label=stored.get(one.label, one.label)) for one in output.marks]
        people = {sheet.member_id: item.sheets[sheet] for sheet in latest_of_each(item.sheets)}
        beside.add(item.counting, Rated(marks), people, item.gold)
        found.documents += 1
        asked = [entry.only_label] if entry.only_label else None
        judged = item.gold and layer.plugin.learning.judge(
            definition, item.words, output, item.gold.marks, asked
        )
        for verdict in (one for one in (judged.verdicts if judged else []) if one.kind != RIGHT):
            times[key := (verdict.label, verdict.kind)] += 1
            examples[key].append((item.document.pk, verdict))
            examples[key] = sorted(examples[key], key=lambda one: -one[1].confidence)[:EXAMPLES]
    found.standings = beside.standings() if beside else {}
    found.errors = [Error(*key, count, examples[key]) for key, count in times.most_common()]
    return found


def _outputs_and_gold(entry: Entry, layer: Layer, hidden: Collection[int]) -> object:
    golds = layer.project.layers.aggregate(
        Count("golds"), Sum("golds__revision")
    )  # they pin the model's input
    read = RunSummary.objects.filter(run__in=entry.runs) if entry.has_only_runs else _fold_runs(entry)
    return (
        golds,
        read.aggregate(Count("pk"), Max("pk")),
        list(layer.predictions.filter(reference=entry.reference).order_by("pk").values_list("basis")),
        list(layer.project.rounds.values_list("pk", "set_aside")),
        list(layer.definition().labels.values()),
        predictions.setup_of(entry),
    )


def digester(entry: Entry) -> Digester[Comparison]:
    name = f"good enough 1 {entry.reference}"
    return Digester(name, Comparison, partial(compare, entry), partial(_outputs_and_gold, entry))


@transaction.atomic
def request_comparison(member: Member, entry: Entry) -> Job:
    member.require(*OVERSEERS)
    title = phrase("Comparing {model} with the annotators", model=entry.title)
    return enqueue(
        member, title, comparison_job, slow=True, layer_id=entry.layer.pk, reference=entry.reference
    )


def comparison_job(attempt: Attempt, layer_id: int, reference: str) -> None:
    layer = Layer.objects.get(pk=layer_id)
    entry, hidden = find_model(layer, reference), sight_of(attempt.member, layer).hidden
    unseen = [one for one in _documents(pooled_sheets(layer, hidden)) if not entry.has_seen(one)]
    predictions.fill_in(entry, unseen, predictions.progress_of(attempt))
    digester(entry).renew(layer, hidden)
    query = {"layer": layer.pk, "model": reference}
    attempt.result["url"] = reverse("good_enough", args=[layer.project_id], query=query)
