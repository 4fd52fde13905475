"""From drafts to records. A layer's name and kind must be the same in all files, so they are settled last."""

import re
import unicodedata
import zlib
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

from annotator.formats.checks import MAX_LABELS, MAX_NAME, Remark, Warn, place
from annotator.formats.corpora import jsonl
from annotator.formats.corpora.tools.drafts import AS_LABELS, AS_SPANS, GOLD, Draft, Layer, Work
from annotator.formats.losses import Losses
from annotator.formats.merging import People
from annotator.formats.options import Options
from annotator.formats.tables.columns import SPELLED_OUT
from segmenters.text.record import IMPORTED_ROUND, Record
from segmenters.text.scheme import SPANS
from segmenters.text.words import Words
from segmenters.translation import gettext as _

_SENTENCE_END = re.compile(r"[.:;?!…\n\r]")
_PLAIN_FEATURES = ("value", "label")


def type_name(layer: str) -> str:
    """A layer's name as that of a UIMA type."""
    plain = "".join(
        c for c in unicodedata.normalize("NFKD", layer.translate(SPELLED_OUT)) if c.isalnum() or c.isascii()
    )
    name = "".join(part[0].upper() + part[1:] for part in re.findall("[A-Za-z0-9]+", plain))
    if not plain.isascii():  # another script, of which nothing would be left
        name += f"{zlib.crc32(layer.encode()):08x}"
    return name if name[:1].isalpha() else f"Layer{name}"


def _partial_marks(draft: Draft) -> Iterator[Layer]:
    """The layer of each mark that begins or ends inside a sentence."""
    words = Words(draft.text)
    for work in draft.authors.values():
        edges = {0, len(words), *words.gaps(end for _start, end in work.sentences)}
        for mark, run in zip(work.marks, words.touched(mark[2:4] for mark in work.marks), strict=True):
            if run[0] >= run[1] or not all(
                gap in edges or _SENTENCE_END.search(words.gap_text(gap)) for gap in run
            ):
                yield mark.layer


class Plan:
    """For the layers of all drafts of an import, their names and kinds."""

    def __init__(self, drafts: Sequence[Draft], options: Options) -> None:
        self.options, self.people = options, People()
        works = [work for draft in drafts for work in draft.authors.values()]
        values: dict[Layer, set[str]] = defaultdict(set)
        for work in works:
            for mark in work.marks:
                values[mark.layer].add(mark.label)
        self.free_text = {
            layer
            for layer, found in values.items()
            if layer.feature and (len(found) > MAX_LABELS or max(map(len, found)) > MAX_NAME)
        }
        layers = {*values, *(layer for work in works for layer in work.finished)} - self.free_text
        self._features: dict[str, set[str]] = defaultdict(set)
        for layer in layers:
            self._features[layer.name].update([layer.feature] if layer.feature else [])
        self._uses = Counter(name for kind, found in self._features.items() for name in {kind, *found})
        self._known = {type_name(name): name for name in options.known}
        self.names = {layer: self._name(layer) for layer in sorted(layers)}
        self._partial = Counter(self.names.get(layer) for draft in drafts for layer in _partial_marks(draft))
        self._linked = {link[0] for work in works for link in self._links(work)}
        self._remarks: dict[str, str] = {}
        self.kinds = {name: self._kind(layer, name) for layer, name in self.names.items()}

    def _name(self, layer: Layer) -> str:
        """A type's name stands for its only or plain feature. Each other feature has its own."""
        features, known = self._features[layer.name], self.options.known
        feature = layer.feature or (min(features) if len(features) == 1 else "")
        if self.options.span_layer or layer.kind:
            return self.options.span_layer or layer.name
        if feature.lower() not in ("", layer.name.lower(), *_PLAIN_FEATURES):
            full = f"{layer.name}.{feature}"
            if len(features) > 1 or full in known or feature in known:
                return full if self._uses[feature] > 1 or full in known else feature
        return layer.name if layer.name in known else self._known.get(layer.name, layer.name)

    def _kind(self, layer: Layer, name: str) -> str:
        known, partial = self.options.known.get(name), self._partial[name]
        kind = (
            self.options.marks_as
            or (known and (AS_SPANS if known.kind == SPANS else AS_LABELS))
            or layer.kind
        )
        if not kind and partial:
            message = _('"{layer}" arrives as spans. Marks that are not whole sentences: {count}')
            self._remarks[name] = Remark(message.format(layer=name, count=partial))
        elif kind == AS_LABELS and partial and layer.kind != AS_LABELS:
            message = _('"{layer}" holds labels of whole sentences. Marks that cover less: {count}')
            self._remarks[name] = message.format(layer=name, count=partial)
        return kind or (AS_SPANS if partial or name in self._linked else AS_LABELS)

    def _links(self, work: Work) -> Iterator[tuple[str, int, int, str]]:
        """Each link whose ends share a layer: that layer, the ends' places among its marks, and the label."""
        places: dict[Hashable, dict[str, int]] = defaultdict(dict)
        counts: Counter[str] = Counter()
        for mark in work.marks if work.links else ():
            if name := self.names.get(mark.layer):
                places[mark.id].setdefault(name, counts[name])
                counts[name] += 1
        for source, target, label in work.links:
            if name := next((name for name in places[source] if name in places[target]), None):
                yield name, places[source][name], places[target][name], label

    def _entry(self, work: Work, losses: Losses) -> dict[str, Any]:
        """One author's work under the keys of the corpus format."""
        if self.options.spans_are_sentence_ends and (work.marks or work.finished):
            losses[_("links")] += len(work.links)
            # From the text's start, so that a mark on a full stop is not dropped for holding no word.
            return {"sentences": [[0, end] for end in sorted({mark.end for mark in work.marks})]}
        entry: dict[str, Any] = {AS_LABELS: {}, AS_SPANS: {}, "links": defaultdict(list)}
        for layer in sorted({*work.finished, *(mark.layer for mark in work.marks)} - self.free_text):
            entry[self.kinds[self.names[layer]]][self.names[layer]] = []
        for mark in work.marks:
            if name := self.names.get(mark.layer):
                entry[self.kinds[name]][name].append([mark.start, mark.end, mark.label])
            else:
                losses[_("free text in {feature}").format(feature=mark.layer.feature)] += 1
        for name, *link in self._links(work):
            entry["links"][name] += [link] if self.kinds[name] == AS_SPANS else []
        unlinked = len(work.links) - sum(map(len, entry["links"].values()))
        losses[_("links whose ends are not spans of one layer")] += unlinked
        if work.own_sentences or self.options.keep_sentences:
            entry["sentences"] = [list(span) for span in work.sentences] or None
        else:
            losses[_("the tool's own sentences, unless you say that people made them")] += len(work.sentences)
        return entry

    def record(self, draft: Draft, losses: Losses, warn: Warn) -> Record:
        line: dict[str, Any] = {"name": draft.name, "text": draft.text, "meta": draft.meta, "annotators": {}}
        pins: dict[str, list[list[int]]] = {}
        with place(_('document "{name}"').format(name=draft.name[:60])):
            for author, work in draft.authors.items():
                entry = self._entry(work, losses)
                if author == GOLD:
                    line |= entry
                else:
                    line["annotators"][self.people.name(author)] = entry
                for name in [*entry.get(AS_LABELS, ()), *entry.get(AS_SPANS, ())]:
                    if name in self._remarks:
                        warn(self._remarks.pop(name))
                if work.sentences and not entry.get("sentences"):  # no gold, but what the labels were put on
                    pins |= {name: [list(span) for span in work.sentences] for name in entry[AS_LABELS]}
            line["pins"] = [
                {"round": IMPORTED_ROUND, "layer": name, "sentences": pins[name]} for name in pins
            ]
            return jsonl.to_record(line, warn)
