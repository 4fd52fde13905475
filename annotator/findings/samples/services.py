"""Drawing a sample, extending it and deleting it."""

import math
from collections import defaultdict

import numpy as np
from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from annotator.annotation.blindness import Sight, glance, reveal
from annotator.core.errors import Conflict, Refused
from annotator.core.phrases import phrase
from annotator.curation.filtering import matching
from annotator.documents.filters import Filter
from annotator.findings.estimates.axes import by_metadata
from annotator.findings.estimates.coding import settled
from annotator.findings.estimates.outcomes import outcome_of
from annotator.findings.estimates.question import Grouping
from annotator.findings.models import Sample
from annotator.findings.samples.design import UNSURE_SHARE, Design, allocated, new_strata, shuffled
from annotator.formats.checks import clean_name
from annotator.learning.applying.summaries import doubts, numbers
from annotator.learning.models import Run
from annotator.projects.models import Member, Role
from annotator.projects.services import log, manage

MAX_SEED = 10**9

UNSURE, FOUND = gettext_noop("The model is least sure"), gettext_noop("The model finds it")
OTHERS = gettext_noop("All others")


def _favoured(sight: Sight, design: Design, documents: list[int]) -> set[int]:
    run = Run.objects.filter(pk=design.run or 0, layer__project=sight.member.project).first()
    if run is None:
        raise Refused(_("This way of drawing needs a run of a model."))
    if design.method == "rare":
        found = numbers(sight, run, outcome_of(run.layer, design.outcome))
        return {pk for pk in documents if found.get(pk)}
    doubt = doubts(sight, run)
    # Ties go by id: the order of `documents` is that of the draw, of which strata must be independent.
    ranked = sorted((pk for pk in documents if doubt.get(pk)), key=lambda pk: (-doubt[pk], pk))
    return set(ranked[: math.ceil(UNSURE_SHARE * len(documents))])


def _members(sight: Sight, design: Design, documents: list[int]) -> dict[str, list[int]]:
    """By stratum, in the order of `documents`."""
    if design.method == "simple":
        return {"": documents}
    if design.method == "stratified":
        axis = by_metadata(sight, np.array(documents), Grouping(design.key, width=design.width))
        order, names = [one.title for one in axis.levels], [axis.levels[at].title for at in axis.of]
    else:
        favoured, order = (
            _favoured(sight, design, documents),
            [FOUND if design.method == "rare" else UNSURE, OTHERS],
        )
        names = [order[pk not in favoured] for pk in documents]
    members = defaultdict(list)
    for pk, name in zip(documents, names, strict=True):
        members[name].append(pk)
    return {name: members[name] for name in order if name in members}


def newcomers(sight: Sight, sample: Sample) -> dict[int, str]:
    """The names of the documents that fit its filter today and are not in its frame."""
    known = sight.hidden.union(*(one.documents for one in sample.strata))
    fitting = matching(sight, sample.filter).order_by().values_list("pk", "name")
    return {pk: name for pk, name in fitting if pk not in known}


def _take_in(sight: Sight, sample: Sample, names: dict[int, str]) -> None:
    members = _members(sight, sample.design, shuffled(names, sample.seed))
    equal = sample.design.equal if sample.design.method == "stratified" else sample.design.method != "simple"
    sample.strata += new_strata(members, equal, sample.strata)
    sample.frame_size += len(names)
    for layer in sample.project.layers.select_related("scope__layer"):
        sample.earlier.setdefault(layer.pk, []).extend(sorted(settled(sight, layer) & names.keys()))


def _draw(sample: Sample, size: int) -> None:
    if size < 1:
        raise Refused(_("Draw at least one document."))
    sample.strata = allocated(sample.strata, size)
    sample.documents = sorted(pk for one in sample.strata for pk in one.documents[: one.drawn])
    sample.draws.append(size)
    sample.save()


def _sight(manager: Member, design: Design) -> Sight:
    """Strata show metadata, or what a model says. A simple sample shows nothing, and so closes no sheet."""
    manager.require(Role.MANAGER)
    return glance(manager) if design.method == "simple" else reveal(manager)


def draw_sample(
    manager: Member,
    name: str,
    size: int,
    seed: int,
    wanted: Filter | None = None,
    design: Design | None = None,
) -> Sample:
    """Documents on which the manager is blind stay outside. They can be taken in with an extension."""
    name, design = clean_name(name, _("A sample's name")), design or Design()
    sight = _sight(manager, design)
    with transaction.atomic():
        project = manage(manager)
        if project.samples.filter(name=name).exists():
            raise Conflict(_("The project has a sample “{name}” already.").format(name=name))
        if twin := project.samples.filter(seed=seed).values_list("name", flat=True).first():
            message = _(
                "The sample “{name}” has this seed, so the two would not be independent. Choose another."
            )
            raise Conflict(message.format(name=twin))
        sample = Sample(project=project, name=name, seed=seed, filter=wanted or Filter(), design=design)
        sample.strata, sample.frame_size, sample.draws, sample.earlier = [], 0, [], {}
        if not (names := newcomers(sight, sample)):
            raise Refused(_("There is no document to draw from."))
        _take_in(sight, sample, names)
        if design.method in ("unsure", "rare") and len(sample.strata) < 2:
            raise Refused(_("This run does not tell these documents apart. Draw a simple sample."))
        _draw(sample, size)
        log(manager, phrase("drew the sample {name}", name=name))
    return sample


def _current(manager: Member, sample: Sample) -> Sample:
    if found := manage(manager).samples.filter(pk=sample.pk).first():
        return found
    raise Conflict(_("This sample was deleted meanwhile."), "gone")


def extend_sample(
    manager: Member, sample: Sample, more: int, size_before: int, take_in: bool = False
) -> Sample:
    """`size_before` keeps two people, or a repeated request, from extending it twice."""
    sight = _sight(manager, sample.design) if take_in else None
    with transaction.atomic():
        sample = _current(manager, sample)
        if len(sample.documents) != size_before:
            message = _("The sample was extended meanwhile, and has {count} documents now.")
            raise Conflict(message.format(count=len(sample.documents)), "stale")
        if sight and (names := newcomers(sight, sample)):
            _take_in(sight, sample, names)
        _draw(sample, more)
        log(manager, phrase("extended the sample {name} by {more}", name=sample.name, more=more))
    return sample


@transaction.atomic
def delete_sample(manager: Member, sample: Sample) -> None:
    sample = _current(manager, sample)
    if using := next(
        (one for one in sample.project.findings.all() if one.question.sample == sample.pk), None
    ):
        raise Conflict(_("The finding “{name}” rests on this sample. Delete that first.").format(name=using))
    log(manager, phrase("deleted the sample {name}", name=sample.name))
    sample.delete()
