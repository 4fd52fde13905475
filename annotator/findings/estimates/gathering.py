"""Reading what a question needs, as far as the asker may see it, and answering it."""

import hashlib
import math
from dataclasses import dataclass, field
from functools import cache, cached_property, partial

import numpy as np
from django.utils.translation import gettext as _

from annotator.annotation.blindness import Sight, reveal
from annotator.core.errors import Conflict, Refused
from annotator.findings.estimates import axes
from annotator.findings.estimates.answers import Answer, answer_to
from annotator.findings.estimates.coding import coded_documents
from annotator.findings.estimates.evidence import EARLIER, SAMPLED, UNDRAWN, Evidence, Indices
from annotator.findings.estimates.outcomes import RANGES, grouping_fields, outcome_of, title_of
from annotator.findings.estimates.question import Question
from annotator.findings.models import Sample
from annotator.kinds.summaries import Quantity
from annotator.learning.applying.summaries import knows, numbers, runs_for_findings, trained_on
from annotator.learning.models import Run
from annotator.projects.models import OVERSEERS, Label, Layer, Member

MAX_SERIES = 8  # values of the second grouping
MAX_GROUPS = 300


@dataclass
class LeftOut:
    """Numbers of documents."""

    hidden: int = 0  # the asker is blind on them
    outside: int = 0  # of the sample's frame
    deleted: int = 0  # after they were drawn
    trained_on: int = 0  # so their predictions are not used


@dataclass
class Report:
    question: Question
    layer: Layer
    outcome: Quantity
    sample: Sample | None
    run: Run | None
    evidence: Evidence
    left_out: LeftOut = field(default_factory=LeftOut)
    run_is_unfit: bool = False  # it was removed, or does not know the label

    @cached_property
    def answer(self) -> Answer:
        return answer_to(self.evidence, self.question.compare)

    @property
    def title(self) -> str:
        return title_of(self.outcome)

    @property
    def checksum(self) -> str:
        found = hashlib.sha256(
            repr([[one.name for one in axis.levels] for axis in self.evidence.axes]).encode()
        )
        for column in (self.evidence.documents, *self.evidence.columns().values()):
            found.update(np.nan_to_num(column.astype("<f8"), nan=-math.pi).tobytes())
        return found.hexdigest()


def _gone() -> Conflict:
    return Conflict(_("A layer, field or sample that this question needs is not there any more."), "gone")


def _layers_of_fields(member: Member, question: Question) -> dict[int, Layer]:
    wanted = {one.field for one in question.by if one.field is not None}
    labels = Label.objects.filter(pk__in=wanted, layer__project=member.project).select_related("layer")
    found = {label.pk: label.layer for label in labels if label.pk in grouping_fields(label.layer)}
    if len(found) < len(wanted):
        raise _gone()
    return found


def _frame(sample: Sample) -> tuple[Indices, Indices]:
    """Its documents by id, and each one's stratum."""
    documents = np.concatenate([np.array(one.documents, dtype=np.intp) for one in sample.strata])
    strata = np.repeat(np.arange(len(sample.strata)), [len(one.documents) for one in sample.strata])
    order = documents.argsort()
    return documents[order], strata[order]


def _corpus(member: Member, sample: Sample | None) -> tuple[Sight, Indices, Indices, LeftOut]:
    library = np.sort(
        np.array([pk for (pk,) in axes.rows_of(member.project.documents.values_list("pk"))], int)
    )
    documents, strata = _frame(sample) if sample else (library, np.zeros_like(library))
    sight = reveal(member, documents.tolist())
    there, hidden = np.isin(documents, library), np.isin(documents, list(sight.hidden))
    left_out = LeftOut(hidden=int(hidden.sum()), outside=len(library) - int(there.sum()))
    if sample:
        left_out.deleted = int(np.isin(documents[~there], sample.documents).sum())
    return sight, documents[there & ~hidden], strata[there & ~hidden], left_out


def report_on(member: Member, question: Question) -> Report:
    member.require(*OVERSEERS)
    if len(question.by) > 2 or len({one[:2] for one in question.by}) < len(question.by):
        raise Refused(_("Group by one key or field, or by two different ones."))
    if any(one.width or one.starts for one in question.by[1:]):
        raise Refused(_("Only the first grouping can have periods."))
    layer = member.project.layers.filter(pk=question.layer).select_related("scope__layer").first()
    sample = member.project.samples.filter(pk=question.sample or 0).first()
    if layer is None or (question.sample and sample is None):
        raise _gone()
    outcome, field_layers = outcome_of(layer, question.outcome), _layers_of_fields(member, question)
    run = runs_for_findings(layer).filter(pk=question.run or 0).first()
    if run and not knows(run, outcome.label):
        run = None
    sight, documents, strata, left_out = _corpus(member, sample)
    spread, golds = partial(axes.spread, documents), cache(partial(coded_documents, sight))

    needed = {layer, *field_layers.values()}
    coded = np.all([np.isin(documents, list(golds(one))) for one in needed], axis=0)
    roles = np.where(coded, EARLIER, UNDRAWN)
    if sample:
        earlier = np.all([np.isin(documents, sample.earlier.get(one.pk, [])) for one in needed], axis=0)
        roles = np.where(np.isin(documents, sample.documents), SAMPLED, UNDRAWN)
        roles[earlier & coded] = EARLIER
    gold = spread({pk: outcome.of(summary) for pk, summary in golds(layer).items()}, math.nan)
    gold[~coded] = math.nan

    predicted = numbers(sight, run, outcome) if run else {}
    seen = np.isin(documents, list(trained_on(run)) if run else [])
    left_out.trained_on = int(seen.sum())
    in_run = np.isin(documents, np.fromiter(predicted, int)) & ~seen
    guesses = np.where(in_run, spread(predicted, math.nan), math.nan)

    groupings = [
        axes.by_metadata(sight, documents, one)
        if one.field is None
        else axes.by_field(
            sight, documents, field_layers[one.field], one.field, golds(field_layers[one.field]), run
        )
        for one in question.by
    ]
    sizes = [len(axis.levels) for axis in groupings]
    if math.prod(sizes) > MAX_GROUPS or max(sizes[1:], default=0) > MAX_SERIES:
        message = _(
            "That makes too many groups. The second grouping can have {series} values, and both {groups}."
        )
        raise Refused(message.format(series=MAX_SERIES, groups=MAX_GROUPS))
    evidence = Evidence(
        documents, strata, roles, coded, gold, in_run, guesses, groupings, *RANGES[outcome.type]
    )
    return Report(question, layer, outcome, sample, run, evidence, left_out, bool(question.run and not run))
