"""A sample in words, and its frame as a list."""

from typing import NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import override

from annotator.annotation.blindness import Sight
from annotator.core.phrases import translate
from annotator.core.web.languages import thousands
from annotator.findings.models import Sample
from annotator.findings.samples.design import Stratum


def method_of(sample: Sample) -> str:
    design = sample.design
    if design.method != "stratified":
        return {
            "simple": _("a simple random sample"),
            "unsure": _("a random sample with higher chances where a model was least sure"),
            "rare": _("a random sample, stratified by whether a model found the label"),
        }[design.method]
    if design.equal:
        return _("a random sample, stratified by {key} with equal numbers from each stratum").format(
            key=design.key
        )
    return _("a random sample, stratified by {key} in proportion to the strata").format(key=design.key)


def description_of(sample: Sample) -> str:
    sentences = [
        _("We drew {count} of {total} documents as {method}, with the seed {seed}.").format(
            count=thousands(len(sample.documents)),
            total=thousands(sample.frame_size),
            method=method_of(sample),
            seed=sample.seed,
        )
    ]
    if limits := [translate(one.wording) for one in sample.filter.describe(sample.project)]:
        sentences.append(
            _("The corpus was limited to these documents: {limits}.").format(limits="; ".join(limits))
        )
    if len(sample.draws) > 1:
        steps = " + ".join(map(thousands, sample.draws))
        sentences.append(_("The sample was drawn in steps ({steps}).").format(steps=steps))
    return " ".join(sentences)


def stratum_title(sample: Sample, stratum: Stratum) -> str:
    title = stratum.name if sample.design.method == "stratified" else _(stratum.name or "All documents")
    return _("{title}, taken in later").format(title=title) if stratum.batch else title


class FrameRow(NamedTuple):
    document: int
    name: str
    stratum: str
    chance: float
    drawn: bool


def frame_rows(sight: Sight, sample: Sample) -> list[FrameRow]:
    """By stratum, in the order of the draw."""
    names = dict(sight.documents.order_by().values_list("pk", "name"))
    with override("en"):
        titles = [stratum_title(sample, one) for one in sample.strata]
    return [
        FrameRow(pk, names[pk], title, stratum.chance, at < stratum.drawn)
        for title, stratum in zip(titles, sample.strata, strict=True)
        for at, pk in enumerate(stratum.documents)
        if pk in names
    ]
