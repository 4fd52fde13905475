"""From sheets and decisions to places, disputes and gold. Spans come first, since links rest on them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Sequence
from typing import cast

from annotator.kinds.marks import AnyMark, GoldMark, Marked, as_gold
from annotator.kinds.places import NOTHING, Comparison, Dispute, Dossier, Place
from annotator.kinds.spans.following import Decided, Verdict, overlapping_runs
from annotator.kinds.spans.places import MarkPlace, meeting
from annotator.kinds.spans.shapes import Key, in_scope, keys_of, link, longest
from segmenters.scoring.spans import LinkKey, SpanKey
from segmenters.text.words import Words

Sheet = dict[Key, AnyMark]
SpanPlaces = dict[SpanKey, MarkPlace]


def compare(dossier: Dossier) -> Comparison:
    sheets = [_by_key(dossier.words, sheet.marks) for sheet in dossier.sheets]
    standing = _by_key(dossier.words, dossier.standing or [])
    decided = Decided(dossier.words, dossier.rulings)
    spans = _span_places(dossier, sheets, standing, decided)
    links = _link_places(dossier, sheets, standing, decided, spans)
    places = sorted([*spans.values(), *links], key=lambda place: place.mark)
    gold = [as_gold(place.mark, place.provenance) for place in places if place.value]
    return Comparison(list(places), _disputes(spans, links), sorted(gold))


def _by_key(words: Words, marks: Sequence[AnyMark]) -> Sheet:
    return dict(zip(keys_of(words, marks), marks, strict=True))


def _place(
    dossier: Dossier,
    key: Key,
    mark: Marked,
    sheets: Sequence[Collection[Key]],
    standing: AnyMark | None,
    verdict: Verdict | None,
) -> MarkPlace:
    marked = frozenset([mark.label])
    votes = [
        marked if key in sheet else NOTHING if in_scope(dossier.words, mark, ballot.pinned.scope) else None
        for sheet, ballot in zip(sheets, dossier.sheets, strict=True)
    ]
    place = MarkPlace(mark.start, mark.end, tuple(votes), dossier.rounds, (mark.label, *mark.detail), key=key)
    if dossier.standing is None:
        place.merge_votes()
    elif isinstance(standing, GoldMark):
        place.stand(marked, standing.provenance)
    else:
        place.stand(NOTHING, "")
    if verdict:
        place.rule(marked if verdict.taken else NOTHING, verdict.ruling)
    return place


def _offsets(key: SpanKey, sheets: list[Sheet], standing: Sheet, verdict: Verdict | None) -> Marked:
    """Those that gold has. Else those that most annotators chose, and the longest at a tie."""
    if verdict and verdict.taken:
        return verdict.mark
    chosen = Counter(
        Marked(*sheet[key][:3]) for sheet in ([standing] if key in standing else sheets) if key in sheet
    )
    if verdict and not chosen:
        return verdict.mark
    return max(chosen, key=lambda mark: (chosen[mark], longest(mark)))


def _span_places(dossier: Dossier, sheets: list[Sheet], standing: Sheet, decided: Decided) -> SpanPlaces:
    places = {}
    for key in set[Key](decided.spans).union(standing, *sheets):
        if isinstance(key, SpanKey):
            verdict = decided.spans.get(key)
            mark = _offsets(key, sheets, standing, verdict)
            places[key] = _place(dossier, key, mark, sheets, standing.get(key), verdict)
    for run in overlapping_runs(places) if decided.spans else ():
        _weigh_versions([places[key] for key in run], has_standing=dossier.standing is not None)
    return places


def _weigh_versions(run: list[MarkPlace], has_standing: bool) -> None:
    for own in [place for place in run if place.decision and place.value and not any(place.votes)]:
        for other in (one for one in run if one is not own and one.start < own.end and own.start < one.end):
            if other.disputed and other.decision is own.decision:
                own.disputed = True  # the expert has drawn one more version
            elif own.is_open and other.value == own.value and not other.decision and not has_standing:
                other.value = None  # a later round agrees on another extent, and gold must not get both
                other.hear(())


def _link_places(
    dossier: Dossier, sheets: list[Sheet], standing: Sheet, decided: Decided, spans: SpanPlaces
) -> list[MarkPlace]:
    *drawn, stands = (
        {decided.follow(key, sheet): mark for key, mark in sheet.items() if isinstance(key, LinkKey)}
        for sheet in (*sheets, standing)
    )
    undecided = [place for place in spans.values() if place.value is None] if dossier.remarks else []
    discussed = {one for one, met in zip(undecided, meeting(undecided, dossier.remarks), strict=True) if met}
    places = []
    for key in set(decided.links).union(stands, *drawn):
        if key.source == key.target or key.source not in spans or key.target not in spans:
            continue
        ends = spans[key.source], spans[key.target]
        mark = link(ends[0].mark, ends[1].mark, key.label)
        place = _place(dossier, key, mark, drawn, stands.get(key), decided.links.get(key))
        origins = zip(drawn, sheets, strict=True) if dossier.standing is None else [(stands, standing)]
        if not place.decision and any(key in now and key not in was for now, was in origins):
            place.provenance = next(end.provenance for end in ends if end.decision)  # it was moved here
        place.waits = not discussed.isdisjoint(ends)
        _rest_on(place, ends)
        places.append(place)
    return places


def _rest_on(place: Place, ends: tuple[MarkPlace, MarkPlace]) -> None:
    """Gold never holds a link without its ends."""
    if rejected := [end for end in ends if end.value == NOTHING]:
        place.value = NOTHING
        place.decision = place.decision or rejected[0].decision
        settled = any(not end.is_open for end in rejected)
        place.hear({one for one in place.rounds if one is not None} if settled else ())
    elif place.value and any(end.value is None for end in ends):
        place.value = None
        place.hear(())


def _disputes(spans: SpanPlaces, links: list[MarkPlace]) -> list[Dispute]:
    """Spans that overlap are one dispute. So are the links between the same two spans or their versions."""
    runs = list(overlapping_runs(key for key, place in spans.items() if place.disputed))
    run_of = {key: at for at, run in enumerate(runs) for key in run}
    between: dict[Hashable, list[MarkPlace]] = defaultdict(list)
    for place in links:
        if place.disputed:
            source, target, _label = cast(LinkKey, place.key)
            between[frozenset(run_of.get(end, end) for end in (source, target))].append(place)
    groups = [*([spans[key] for key in run] for run in runs), *between.values()]
    ordered = [sorted(group, key=lambda place: place.mark) for group in groups]
    ordered.sort(key=lambda group: (group[0].start, len(group[0].detail), group[0].mark))
    return [Dispute(list(group)) for group in ordered]
