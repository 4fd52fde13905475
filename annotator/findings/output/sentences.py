"""An answer in plain sentences: how to read it, what threatens it, and what it leaves out."""

from collections.abc import Iterator

import numpy as np
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from annotator.core.web.languages import thousands
from annotator.findings.estimates.chances import used
from annotator.findings.estimates.evidence import EARLIER
from annotator.findings.estimates.gathering import Report
from annotator.findings.output.figures import between, change, shown
from segmenters.scoring.estimates import Estimate


def why_they_differ(report: Report) -> str:
    figures, is_share = report.answer.whole.figures, report.evidence.is_share
    found, gold, model = figures.corrected, figures.gold_alone, figures.model_alone
    if figures.exact:
        return _("Every document is coded, so this is a count and needs no interval.")
    if found.value is None:
        return found.reason or ""
    if model is None or figures.lacks_run:
        return _("This rests on gold alone. A model’s run over the whole corpus could narrow the interval.")
    values = {"model": shown(model, is_share), "gold": shown(gold.value, is_share)}
    if found.low is None or found.high is None or gold.low is None or gold.high is None:
        return _("The model alone says {model}, but too little is coded to measure its errors.").format(
            **values
        )
    if (gain := round(100 * (1 - (found.high - found.low) / (gold.high - gold.low)))) < 3:
        return _(
            "The model alone says {model}, but on the coded documents it tells too little about gold to "
            "narrow the interval, so the estimate stays close to gold alone ({gold})."
        ).format(**values)
    return _(
        "The model alone ({model}) keeps the model’s errors and gold alone ({gold}) the luck of the draw; "
        "the estimate corrects the model by its errors on the coded documents, and its interval is {gain}% "
        "narrower than that of gold alone."
    ).format(gain=gain, **values)


def _changed(found: Estimate, is_share: bool, places: int = 1) -> str:
    if found.value is None:
        return found.reason or ""
    value, low, high = (change(one, is_share, places) for one in (found.value, found.low, found.high))
    value = _("{number} percentage points").format(number=value) if is_share else value
    if found.low is None or found.high is None:
        return f"{value}. {found.reason}"
    if found.low == found.high:
        return f"{value}."
    said = _("{value} (95% interval: {interval}).").format(value=value, interval=between(low, high))
    if found.low <= 0 <= found.high:
        return said + " " + _("The interval includes zero, so the direction is open.")
    return said


def difference(report: Report) -> str:
    if (pair := report.answer.difference) is None:
        return ""
    return _("{second} against {first}: {change}").format(
        first=pair.first.title,
        second=pair.second.title,
        change=_changed(pair.estimate, report.evidence.is_share),
    )


def trends(report: Report) -> Iterator[str]:
    for trend in report.answer.trends:
        said = _("With each step of 1 in “{key}”: {change}").format(
            key=report.evidence.axes[0].title, change=_changed(trend.estimate, report.evidence.is_share, 2)
        )
        if trend.left_out and trend.estimate.value is not None:
            said += " " + _("Groups without an interval are left out: {count}.").format(count=trend.left_out)
        yield f"{trend.series.title} – {said}" if trend.series else said


def _counted(message: str, count: int) -> Iterator[str]:
    if count:
        yield message.format(count=thousands(count))


def threats(report: Report) -> Iterator[str]:
    """What can make the estimate wrong, beyond its interval."""
    evidence, left_out = report.evidence, report.left_out
    if waiting := int(evidence.waiting.sum()):
        said = ngettext(
            "{count} sampled document is not coded yet. The estimate takes it to be like the coded ones.",
            "{count} sampled documents are not coded yet. The estimate takes them to be like the coded ones, "
            "which fails if the long or hard ones were left for last.",
            waiting,
        ).format(count=thousands(waiting))
        if extremes := report.answer.extremes:
            ends = between(*(shown(end, True) for end in extremes))
            said += " " + _("Once all are coded, the estimate can be anything from {range}.").format(
                range=ends
            )
        yield said
    yield from _counted(
        _("Sampled documents that were deleted: {count}. If their content was why, the estimate is biased."),
        left_out.deleted,
    )
    yield from _counted(
        _("Documents left out, as the person who asked is still annotating them: {count}."), left_out.hidden
    )
    if not report.sample and not evidence.coded.all():
        yield _("Without a sample, gold counts for its own documents alone. Draw one to speak of the others.")


def remarks(report: Report) -> Iterator[str]:
    """What was left out or treated apart, and how many."""
    evidence, answer = report.evidence, report.answer
    yield from _counted(
        _("Documents that the sample was not drawn from, and of which this says nothing: {count}."),
        report.left_out.outside,
    )
    if report.sample and not evidence.coded.all():
        yield from _counted(
            _("Documents that had gold before the draw, and count for themselves alone: {count}."),
            int((evidence.roles == EARLIER).sum()),
        )
        yield from _counted(
            _(
                "Documents coded outside the sample since the draw: {count}. They stand for no others, and "
                "only limit what the estimate can be."
            ),
            int((evidence.coded & ~used(evidence)).sum()),
        )
    yield from _counted(
        _(
            "Coded documents without a value, as the field was not asked, the answer is “Cannot tell”, or no "
            "sentence is in scope: {count}. The figures are about documents that have one."
        ),
        int((evidence.coded & np.isnan(evidence.gold)).sum()),
    )
    if report.layer.scope:
        message = _(
            "Only what lies within “{label}” counts. A document without that is coded as having nothing."
        )
        yield message.format(label=report.layer.scope)
    if any(axis.by_gold for axis in evidence.axes) and not evidence.coded.all():
        yield _("Only coded documents are known to be in a group, so the groups’ sizes are estimates too.")
    if report.run_is_unfit:
        yield _(
            "The chosen run is not used: it was removed, is of another layer, or does not know this label."
        )
    if report.run:
        yield from _counted(
            _("Documents that the model was trained on, whose predictions are not used: {count}."),
            report.left_out.trained_on,
        )
        yield from _counted(
            _("Documents that the run lacks: {count}. They count in the estimate, not in the model alone."),
            int((~evidence.in_run).sum()) - report.left_out.trained_on,
        )
    if lacking := [one.title for one in (answer.whole, *answer.groups) if one.figures.lacks_run]:
        yield _("Gold alone is used where the run lacks too much: {groups}.").format(
            groups=", ".join(lacking)
        )
