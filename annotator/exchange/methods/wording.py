"""The facts as running text. It names nobody, and claims nothing that the record does not hold."""

from collections.abc import Iterator
from importlib.metadata import PackageNotFoundError, version

from django.conf import settings
from django.utils import translation
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from annotator.agreement.coverage import hidden_phrases
from annotator.agreement.measuring.figures import Figure, Slice
from annotator.agreement.output.tables import TITLES
from annotator.agreement.report import Report
from annotator.core.phrases import translate
from annotator.core.web.filters import score, translated
from annotator.core.web.languages import thousands
from annotator.exchange.methods.facts import Facts, LayerFacts, RoundFacts
from annotator.kinds.tallies import WHOLE_LAYER
from segmenters.scoring.resampling import RESAMPLES

# Beside a subject's headline, where it has them.
_ALSO_QUOTED = (
    "strict_f1",
    "lenient_f1",
    "fleiss_kappa",
    "gwet_ac1",
    "krippendorff_alpha",
    "unitizing_alpha",
)

_F1 = (
    "Hripcsak & Rothschild 2005",
    "Hripcsak, G., & Rothschild, A. S. (2005). Agreement, the F-measure, and reliability in information "
    "retrieval. Journal of the American Medical Informatics Association, 12(3), 296–298.",
)
_SOURCES = {
    "strict_f1": _F1,
    "fleiss_kappa": (
        "Fleiss 1971",
        "Fleiss, J. L. (1971). Measuring nominal scale agreement among many raters. Psychological Bulletin, "
        "76(5), 378–382.",
    ),
    "gwet_ac1": (
        "Gwet 2008",
        "Gwet, K. L. (2008). Computing inter-rater reliability and its variance in the presence of high "
        "agreement. British Journal of Mathematical and Statistical Psychology, 61(1), 29–48.",
    ),
    "krippendorff_alpha": (
        "Krippendorff 2018",
        "Krippendorff, K. (2018). Content analysis: An introduction to its methodology (4th ed.). Sage.",
    ),
    "unitizing_alpha": (
        "Krippendorff 2004",
        "Krippendorff, K. (2004). Measuring the reliability of qualitative text analysis data. Quality and "
        "Quantity, 38(6), 787–800.",
    ),
}


def _documents(count: int) -> str:
    return ngettext("{count} document", "{count} documents", count).format(count=thousands(count))


def _annotators(count: int) -> str:
    return ngettext("{count} annotator", "{count} annotators", count).format(count=thousands(count))


def _software() -> str:
    try:
        return f"Satzwerk {version('satzwerk')}"
    except PackageNotFoundError:  # run from a checkout
        return "Satzwerk"


def _corpus(facts: Facts) -> Iterator[str]:
    text = _("The corpus comprises {documents} with {words} words, and was prepared in {software}.")
    yield text.format(
        documents=_documents(facts.documents), words=thousands(facts.words), software=_software()
    )
    if facts.annotators:
        yield ngettext(
            "It holds the work of {count} annotator.",
            "It holds the work of {count} annotators.",
            facts.annotators,
        ).format(count=facts.annotators)
    if facts.practised:
        yield ngettext(
            "{count} person practised on documents with a known gold standard.",
            "{count} people practised on documents with a known gold standard.",
            facts.practised,
        ).format(count=facts.practised)
    if facts.pass_marks:
        yield _("The pass mark was an agreement of {marks}.").format(
            marks="; ".join(map(score, facts.pass_marks))
        )
    if facts.checks:
        yield ngettext(
            "{count} annotation was of an unannounced check document, and counts in no figure.",
            "{count} annotations were of unannounced check documents, and count in no figure.",
            facts.checks,
        ).format(count=thousands(facts.checks))
    yield from (translate(one.wording) for one in hidden_phrases(facts.hidden))


def _round(facts: RoundFacts) -> Iterator[str]:
    round_ = facts.round
    yield ngettext(
        "In the round “{round}” ({layers}), {count} annotator worked on {documents}.",
        "In the round “{round}” ({layers}), {count} annotators worked on {documents}.",
        facts.annotators,
    ).format(
        round=round_,
        layers=", ".join(map(str, facts.layers)),
        count=facts.annotators,
        documents=_documents(facts.documents),
    )
    if facts.compared == facts.documents:
        yield _("Each was annotated by at least two people.")
    elif facts.compared:
        yield _("Two or more people annotated {count} of them.").format(count=thousands(facts.compared))
    else:
        yield _("Each was annotated by one person.")
    if round_.is_imported:
        yield _("These annotations were imported from a file.")
    elif facts.compared:
        yield _("Nobody saw another's annotations while working.")
    if round_.selection and not round_.is_imported:
        yield _("Selection: {selection}").format(
            selection=translated(round_.selection, round_.selection_wording)
        )
    if round_.guidelines_version:
        yield _("Version {version} of the guidelines applied.").format(version=round_.guidelines_version)
    for model, count in facts.suggested.items():
        text = _("Of its {sheets} annotations, {count} began from the suggestions of the model {model}.")
        yield text.format(sheets=thousands(facts.sheets), count=thousands(count), model=model)


class _Quoting:
    """Writes figures, and cites each measure where it first appears."""

    def __init__(self) -> None:
        self.references: dict[str, str] = {}
        self.has_intervals = False

    def figure(self, measure: str, figure: Figure) -> str:
        remarks = []
        if figure.low is not None:
            self.has_intervals = True
            remarks.append(_("95% CI {low} to {high}").format(low=score(figure.low), high=score(figure.high)))
        if figure.value is None:
            remarks.append(translated(figure.reason).rstrip("."))
        elif measure in _SOURCES and _SOURCES[measure][0] not in self.references:
            remarks.append(_SOURCES[measure][0])
            self.references.update([_SOURCES[measure]])
        value = _("undefined") if figure.value is None else score(figure.value)
        return f"{TITLES[measure]} = {value}" + (f" ({'; '.join(remarks)})" if remarks else "")

    def figures(self, headline: str, found: dict[str, Figure]) -> str:
        measures = dict.fromkeys([headline, *(one for one in _ALSO_QUOTED if one in found)])
        return "; ".join(self.figure(measure, found[measure]) for measure in measures)


def _agreement(report: Report, quoting: _Quoting) -> Iterator[str]:
    pooled = {line.subject: line.figures for line in report.summary.lines if line.where == Slice()}
    whole, coverage = report.subjects[WHOLE_LAYER], report.coverage
    if not coverage.documents:
        text = _("Agreement in “{layer}” was not measured, as no document that counts has two annotations.")
        yield text.format(layer=report.layer)
    else:
        yield _(
            "Agreement in “{layer}” ({documents}, {annotators}) before adjudication was: {figures}."
        ).format(
            layer=report.layer,
            documents=_documents(coverage.documents),
            annotators=_annotators(coverage.annotators),
            figures=quoting.figures(whole.headline, pooled[WHOLE_LAYER]),
        )
        parts = [one for one in report.subjects.values() if one is not whole]
        # Labels share the layer's measure, and a range says enough. Each field has a measure of its own.
        alike = [one for one in parts if one.readings.keys() == whole.readings.keys()]
        values = [value for one in alike if (value := pooled[one.id][whole.headline].value) is not None]
        if len(values) > 1:
            text = _("Taken one by one, {measure} ranged from {low} to {high}.")
            yield text.format(measure=TITLES[whole.headline], low=score(min(values)), high=score(max(values)))
        for one in (one for one in parts if one not in alike):
            yield _("For “{subject}”: {figures}.").format(
                subject=one.title, figures=quoting.figures(one.headline, pooled[one.id])
            )
        yield from (translate(one.wording) for one in coverage.setting)
    if coverage.set_aside:
        yield _("Rounds that do not count: {rounds}.").format(rounds=", ".join(coverage.set_aside))
    yield from (translate(notice.text.wording) for notice in coverage.notices)


def _gold(facts: LayerFacts) -> Iterator[str]:
    yield from (translate(one.wording) for one in facts.exclusions)
    yield ngettext(
        "The gold standard of “{layer}” is final for {count} document.",
        "The gold standard of “{layer}” is final for {count} documents.",
        facts.final,
    ).format(layer=facts.layer, count=thousands(facts.final))
    if facts.settled and facts.experts:
        yield ngettext(
            "{count} expert adjudicated the places where annotations differed ({disputes} in all).",
            "{count} experts adjudicated the places where annotations differed ({disputes} in all).",
            facts.experts,
        ).format(count=facts.experts, disputes=thousands(facts.settled))
    origins = {
        "unanimous": _("{count} unanimous"),
        "single": _("{count} from a single annotator"),
        "majority": _("{count} from a majority that an expert accepted"),
        "expert": _("{count} decided by an expert"),
        "imported": _("{count} imported"),
    }
    counts = [
        text.format(count=thousands(n)) for key, text in origins.items() if (n := facts.provenance[key])
    ]
    if counts:
        yield _("Its marks are: {counts}.").format(counts=", ".join(counts))


def methods(facts: Facts, language: str) -> str:
    """Plain text: the paragraph, an empty line, and the references."""
    with translation.override(language):
        quoting = _Quoting()
        sentences = [*_corpus(facts), *(sentence for one in facts.rounds for sentence in _round(one))]
        for one in facts.layers:
            sentences += [*(_agreement(one.report, quoting) if one.report else ()), *_gold(one)]
        if len(facts.rounds) > 1:
            sentences.append(_("Where someone annotated a document twice, the later annotation counts."))
        if quoting.has_intervals:
            text = _(
                "Confidence intervals (CI) are percentile intervals from {count} resamples of documents."
            )
            sentences.append(text.format(count=thousands(RESAMPLES)))
        return "\n\n".join([" ".join(sentences), *sorted(quoting.references.values())]) + "\n"


def files(facts: Facts) -> dict[str, str]:
    return {f"methods-{language}.txt": methods(facts, language) for language, _name in settings.LANGUAGES}
