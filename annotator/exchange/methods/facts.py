"""What a project's record says about how its corpus was made, in no language yet."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Count, F, Sum

from annotator.agreement.report import Report
from annotator.agreement.services import report_for
from annotator.annotation.blindness import Sight, reveal
from annotator.annotation.exclusions import excluded_in
from annotator.annotation.models import Round, Sheet
from annotator.annotation.queries import counted_sheets
from annotator.core.phrases import Phrase
from annotator.curation.models import Decision
from annotator.jobs.models import Job
from annotator.projects.models import OVERSEERS, Layer, Member
from segmenters.scoring.alignment import DEFAULT_TOLERANCE


@dataclass
class RoundFacts:
    round: Round
    layers: list[Layer]
    annotators: int
    documents: int
    compared: int  # documents that two or more people finished
    sheets: int
    suggested: dict[str, int]  # sheets, by the model that they began with


@dataclass
class LayerFacts:
    layer: Layer
    report: Report | None
    exclusions: list[Phrase]  # where there is no report to say so
    final: int  # documents
    settled: int  # disputes in them
    experts: int
    provenance: Counter[str]


@dataclass
class Facts:
    documents: int
    words: int
    annotators: int
    practised: int  # people
    pass_marks: list[float]
    checks: int  # sheets
    rounds: list[RoundFacts]
    layers: list[LayerFacts]
    hidden: int


def _round_facts(sight: Sight, round_: Round, layers: Sequence[Layer]) -> RoundFacts:
    sheets = sight.of(counted_sheets().filter(round=round_, layer__in=layers)).order_by()
    people = [count for _pk, count in sheets.values_list("document").annotate(Count("member", distinct=True))]
    used = set(sheets.values_list("layer", flat=True).distinct())
    aided = sheets.exclude(suggested_by="").values_list("suggested_by").annotate(Count("pk"))
    return RoundFacts(
        round=round_,
        layers=[layer for layer in layers if layer.pk in used],
        annotators=sheets.values("member").distinct().count(),
        documents=len(people),
        compared=sum(count > 1 for count in people),
        sheets=sheets.count(),
        suggested=dict(sorted(aided)),
    )


def _layer_facts(sight: Sight, layer: Layer, report: Report | None) -> LayerFacts:
    golds = sight.of(layer.golds.filter(final=True))
    marks = golds.values_list("marks", flat=True).iterator()
    decisions = Decision.objects.filter(gold__in=golds, undone=False)
    return LayerFacts(
        layer=layer,
        report=report,
        exclusions=[] if report else excluded_in(layer, sight.hidden),
        final=golds.count(),
        settled=golds.aggregate(count=Sum(F("disputes") - F("open_disputes"), default=0))["count"],
        experts=decisions.order_by().values("member").distinct().count(),
        provenance=Counter(mark.provenance for gold in marks for mark in gold),
    )


def facts_of(sight: Sight, layers: Sequence[Layer], reports: Sequence[Report]) -> Facts:
    project, by_layer = sight.member.project, {report.layer: report for report in reports}
    finished = sight.of(Sheet.objects.filter(layer__in=layers, state=Sheet.State.FINISHED)).order_by()
    counted = sight.of(counted_sheets().filter(layer__in=layers)).order_by()
    practice = finished.filter(round__is_practice=True)
    pass_marks = practice.filter(round__pass_mark__isnull=False).values_list("round__pass_mark", flat=True)
    rounds = project.rounds.filter(pk__in=counted.values("round"))
    return Facts(
        **project.documents.aggregate(documents=Count("pk"), words=Sum("word_count", default=0)),
        annotators=counted.values("member").distinct().count(),
        practised=practice.values("member").distinct().count(),
        pass_marks=sorted(mark for mark in pass_marks.distinct() if mark is not None),
        checks=finished.filter(is_check=True).count(),
        rounds=[_round_facts(sight, round_, layers) for round_ in rounds],
        layers=[_layer_facts(sight, layer, by_layer.get(layer)) for layer in layers],
        hidden=len(sight.hidden),
    )


def facts_today(member: Member) -> Facts | Job:
    """With the very reports of the agreement page, or the job that is computing one of them."""
    member.require(*OVERSEERS)
    sight, layers, reports = reveal(member), [], []
    for layer in member.project.layers.all():
        if sight.of(counted_sheets().filter(layer=layer)).exists():
            if isinstance(report := report_for(member, layer, DEFAULT_TOLERANCE), Job):
                return report
            reports.append(report)
        elif not (sight.of(layer.golds.filter(final=True)).exists() or excluded_in(layer, sight.hidden)):
            continue
        layers.append(layer)
    return facts_of(sight, layers, reports)
