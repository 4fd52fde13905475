"""The baseline: a phrase is marked if gold marked it in at least half of the places where it stands."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence

from segmenters.method import Files, Settings, Training
from segmenters.spans.phrases.lookup import MAX_TOKENS, Phrases, longest
from segmenters.spans.tagger import FoundSpan, Tagger, common_files
from segmenters.spans.tagging.chain import Likely
from segmenters.spans.tagging.examples import as_found, examples
from segmenters.spans.tagging.tokens import Tokens, normal

_FILE = "phrases.json"


def _keys(tokens: Tokens) -> list[list[str]]:
    return [[normal(token)] for token in tokens.vocabulary]


def _tree(phrases: Iterable[Sequence[str]]) -> Phrases[int]:
    tree: Phrases[int] = Phrases()
    for number, phrase in enumerate(phrases):
        tree.add(phrase, number)
    return tree


class Memory(Tagger):
    def __init__(self, files: Files) -> None:
        super().__init__(files)
        stored = json.loads(files[_FILE])
        self.tree = _tree(phrase for phrase, _, _ in stored)
        self.verdicts = [(label, share) for _, label, share in stored]

    def find(self, text: str) -> list[FoundSpan]:
        tokens = Tokens(text)
        matches = longest(self.tree.find(tokens, _keys(tokens)))
        spans = [Likely(first, last, *self.verdicts[number]) for first, last, number in matches]
        return as_found(tokens, spans, self.labels)


def train(training: Training) -> Files:
    material = examples(training)
    marked: dict[tuple[str, ...], Counter[int]] = {}
    for one in material:
        words = one.tokens.strings()
        for first, last, label in one.spans:
            if last - first <= MAX_TOKENS:
                marked.setdefault(tuple(map(normal, words[first:last])), Counter())[label] += 1
    tree = _tree(marked)
    seen = Counter(
        match[2] for one in material for match in longest(tree.find(one.tokens, _keys(one.tokens)))
    )
    kept = []
    for number, (phrase, labels) in enumerate(marked.items()):
        [(label, times)] = labels.most_common(1)
        places = max(seen[number], labels.total())
        if 2 * times >= places:
            kept.append((phrase, label, (times + 1) / (places + 2)))
    return common_files(training) | {_FILE: json.dumps(kept).encode()}


def load(files: Files, settings: Settings) -> Memory:
    return Memory(files)
