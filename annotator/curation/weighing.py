"""A proposal for each dispute, from votes weighted by each annotator's competence in the layer."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from annotator.annotation.blindness import glance
from annotator.annotation.marks import marks_of
from annotator.annotation.queries import counted_sheets, latest_of_each
from annotator.core.errors import Conflict
from annotator.core.phrases import phrase
from annotator.curation.case import Case
from annotator.curation.digests import Digester
from annotator.documents.texts import batches, sources_of
from annotator.jobs.services import Attempt, enqueue
from annotator.kinds import kind_of
from annotator.kinds.comparing import compare
from annotator.kinds.places import NOTHING, Ballot, Comparison, Dispute, Dossier, Place, Value
from annotator.kinds.tallies import WHOLE_LAYER, Rated
from annotator.projects.models import Layer, Member
from segmenters.scoring.competence import Competence, Item, fit
from segmenters.text.words import Words

SURE = 0.9  # from here on, an expert can accept proposals without reading them
# With two people, or a few documents, the votes cannot show who is right more often.
MIN_PEOPLE, MIN_DOCUMENTS = 3, 5

Version = tuple[Value | None, ...]  # one sheet's votes at a dispute's places


class Voted(NamedTuple):
    """One document's sheets, compared."""

    voters: Sequence[int]
    comparison: Comparison
    items: int  # of its κ. Those beyond its places are gaps or words on which all agree that there is nothing


def voted_on(dossier: Dossier, voters: Sequence[int]) -> Voted:
    counting = kind_of(dossier.layer.stored_kind).agreement.counting(dossier.layer, dossier.words, 0)
    blank = Rated((), dossier.sheets[-1].pinned, 1)
    return Voted(voters, compare(dossier), int(counting.tally([blank, blank])[WHOLE_LAYER].get("items", 0)))


class Weights(NamedTuple):
    competence: Competence | None
    least_sure: dict[int, float]  # by document, of its proposals


@dataclass(eq=False)
class Proposal(Dispute):
    """A dispute whose majority is the weighted one, so that a kind settles it like any other."""

    version: Version = ()
    sureness: float = 0

    def majority(self) -> Version:
        return self.version

    @property
    def is_sure(self) -> bool:
        """Two votes cannot show whether one person missed a mark or the other invented it."""
        return self.sureness >= SURE and all(sum(v is not None for v in at.votes) > 2 for at in self.places)


def _item(place: Place, voters: Sequence[int]) -> Item:
    """A place's first detail says what it asks, such as a field. Without one, all places ask the same."""
    question: Any = place.detail[0] if place.detail else 0
    return question, tuple(pair for pair in zip(voters, place.votes, strict=True) if pair[1] is not None)


def propose(competence: Competence, dispute: Dispute, voters: Sequence[int]) -> Proposal | None:
    """Always some annotator's whole version. None where the sheets do not differ."""
    columns = zip(*(place.votes for place in dispute.places), strict=True)
    versions = [version for version in dict.fromkeys(columns) if None not in version]
    if len(versions) < 2:
        return None
    chances = [competence.chances(*_item(place, voters)) for place in dispute.places]
    # A version is as sure as its weakest place. A product would count one judgment many times.
    sureness = {one: min(at[vote] for at, vote in zip(chances, one, strict=True)) for one in versions}
    best = max(versions, key=sureness.__getitem__)
    return Proposal(dispute.places, dispute.discussed, best, sureness[best])


def weights_of(documents: Iterable[tuple[int, Voted]]) -> Weights:
    items: Counter[Item] = Counter()
    disputed, unmarked = {}, Counter[tuple[int, ...]]()
    for document, (voters, comparison, count) in documents:
        unmarked[tuple(voters)] += max(count - len(comparison.places), 0)
        items.update(item for place in comparison.places if len((item := _item(place, voters))[1]) > 1)
        disputed[document] = voters, comparison.disputes
    people = {voter for voters, _disputes in disputed.values() for voter in voters}
    if len(people) < MIN_PEOPLE or len(disputed) < MIN_DOCUMENTS:
        return Weights(None, {})
    for question in {question for question, _votes in items}:
        for team, count in (+unmarked).items():
            items[question, tuple((voter, NOTHING) for voter in team)] += count
    competence, least_sure = fit(items), {}
    for document, (voters, disputes) in disputed.items():
        proposals = filter(None, (propose(competence, dispute, voters) for dispute in disputes))
        least_sure[document] = min((one.sureness for one in proposals), default=1)
    return Weights(competence, least_sure)


def _compared(layer: Layer, hidden: Collection[int]) -> Iterator[tuple[int, Voted]]:
    """The sheets alone: what experts decided does not enter the weights."""
    sheets, definition = counted_sheets().filter(layer=layer).exclude(document__in=hidden), layer.definition()
    for batch in batches(layer.project.documents.filter(pk__in=sheets.values("document")).only("length")):
        found = list(sheets.filter(document__in=batch).select_related("pin"))
        marks, sources, by_document = marks_of(found), sources_of(batch), defaultdict(list)
        for sheet in found:
            by_document[sheet.document_id].append(sheet)
        for document, all_sheets in by_document.items():
            if len(latest := latest_of_each(all_sheets)) > 1:
                ballots = [Ballot(marks[one.pk], None, one.pinned, one.newest_label) for one in latest]
                words, sentences = Words(sources[document].text), latest[-1].pinned.boundaries
                dossier = Dossier(definition, words, ballots, boundaries=sentences)
                yield document, voted_on(dossier, [one.member_id for one in latest])


WEIGHTS = Digester("weights 1", Weights, lambda layer, hidden: weights_of(_compared(layer, hidden)))


def weights_job(attempt: Attempt, layer_id: int) -> None:
    WEIGHTS.renew(Layer.objects.get(pk=layer_id), glance(attempt.member).hidden)


def weights_for(member: Member, layer: Layer) -> Weights:
    """Without the documents on which this person can still change a sheet."""
    found = WEIGHTS.find(layer, glance(member).hidden)
    if found.needs_job:
        with suppress(Conflict):  # the queue is full, and adjudication must go on
            title = phrase("Weighing the annotators of {layer}", layer=layer)
            enqueue(member, title, weights_job, layer_id=layer.pk)
    return found.content or Weights(None, {})


def proposals_for(member: Member, case: Case) -> list[Proposal | None]:
    """One for each dispute of a case that this person may see."""
    disputes, voters = case.comparison.disputes, [sheet.member_id for sheet in case.sheets]
    is_needed = len(voters) > 1 and any(dispute.is_open for dispute in disputes)
    competence = weights_for(member, case.gold.layer).competence if is_needed else None
    return [propose(competence, one, voters) if competence and one.is_open else None for one in disputes]
