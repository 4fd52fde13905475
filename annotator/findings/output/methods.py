"""A paragraph for a paper's methods section, with its sources."""

from django.utils.translation import gettext as _

from annotator.core.web.languages import thousands
from annotator.findings.estimates.gathering import Report
from annotator.findings.output import sentences
from annotator.findings.samples.describing import description_of

_MODEL = [
    "Angelopoulos, A. N., Bates, S., Fannjiang, C., Jordan, M. I., and Zrnic, T. (2023a). Prediction-powered "
    "inference. Science 382(6671), 669–674.",
    "Angelopoulos, A. N., Duchi, J. C., and Zrnic, T. (2023b). PPI++: Efficient prediction-powered "
    "inference. arXiv:2311.01453.",
]
_SURVEY = "Särndal, C.-E., Swensson, B., and Wretman, J. (1992). Model Assisted Survey Sampling. Springer."
_COMBINING = (
    "Zou, G. Y., and Donner, A. (2008). Construction of confidence limits about effect measures: A general "
    "approach. Statistics in Medicine 27(10), 1693–1702."
)


def methods_of(report: Report) -> tuple[str, list[str]]:
    answer, evidence = report.answer, report.evidence
    figures = [group.figures for group in (answer.whole, *answer.groups)]
    said = [_("The outcome is: {title}.").format(title=report.title)]
    sources: list[str] = []
    if report.sample:
        said.append(description_of(report.sample))
    said.append(
        _("{coded} of the {count} documents have final gold, made in Satzwerk.").format(
            coded=thousands(int(evidence.coded.sum())), count=thousands(len(evidence.coded))
        )
    )
    if evidence.coded.all():
        said.append(_("The figures are therefore counts of this corpus, without sampling error."))
    elif any(one.sampled for one in figures):
        if report.run and any(one.model_alone is not None and not one.lacks_run for one in figures):
            sources += _MODEL
            said.append(
                _(
                    "We applied the model “{model}” to the corpus, and corrected its predictions by their "
                    "errors on the sample (prediction-powered inference; Angelopoulos et al. 2023a), with a "
                    "weight on the model that is fitted to the sample (Angelopoulos et al. 2023b)."
                ).format(model=report.run)
            )
            if report.run.folds:
                message = _(
                    "Predictions come from {count} fold models, none of which learnt from a document it read."
                )
                said.append(message.format(count=report.run.folds))
        sources.append(_SURVEY)
        said.append(
            _(
                "Sampled documents are weighted by the inverse of their chance of being sampled and coded "
                "(Särndal et al. 1992). The 95% intervals are for this finite corpus, allow for skewed "
                "errors, and take gold as correct."
            )
        )
        if not all(one.size_is_known for one in figures):
            said.append(
                _("Where only coding shows which documents count, the estimate is a linearised ratio.")
            )
        if answer.difference or answer.trends:
            sources.append(_COMBINING)
            said.append(
                _("Intervals that span groups are recovered from those of the groups (Zou and Donner 2008).")
            )
    if answer.trends:
        said.append(_("A trend is the slope of the least-squares line through the groups’ values."))
    return " ".join([*said, *sentences.threats(report), *sentences.remarks(report)]), sources


def as_text(report: Report) -> str:
    paragraph, sources = methods_of(report)
    return "\n\n".join([paragraph, *sources]) + "\n"
