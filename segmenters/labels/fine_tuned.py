"""A pretrained encoder that learns the labels, for one more opinion beside the first stage's.

Two copies learn, each from half of the documents, and score the other half. The model keeps the mean of
their weights. Only the upper layers learn and are stored, so it needs the same encoder to run.
"""

import math
from collections.abc import Sequence
from copy import deepcopy

import numpy as np
import torch
from safetensors import torch as tensors
from torch import Tensor, nn

from segmenters.labels.bert import FrozenBert
from segmenters.labels.first_stage import inner_folds, questions, splits
from segmenters.labels.frozen import by_length
from segmenters.labels.target import Examples, Flags, Floats, Target
from segmenters.method import Files, Progress, Settings, Training, part_of
from segmenters.repeatable import seeded
from segmenters.text.words import Ints
from segmenters.translation import gettext as _

_WEIGHTS = "tuned.safetensors"
_FROZEN_SHARE = 1 / 3  # of the layers
# Where labels are rare, it reads only the sentences that their words make likeliest: so many for each label.
_READ_FOR_EACH = 3
# Of the scores. The unread get the lowest, and a chain is misled by differences among the hopeless.
_LOWEST, _HIGHEST = -3.0, 6.0
_BATCH, _LENGTH_JITTER = 16, 0.15
_HEAD_RATE, _WARM_UP = 1e-3, 0.1
_OTHER_QUESTIONS = 0.7  # their weight beside the last, which is "any label" where there are several


def _batches(sentences: Sequence[Tensor], rows: Ints) -> list[Tensor]:
    """In random order, each of sentences of about one length."""
    lengths = torch.tensor([len(sentences[row]) for row in rows]) * (
        1 + _LENGTH_JITTER * torch.rand(len(rows))
    )
    batches = torch.from_numpy(rows)[lengths.argsort()].split(_BATCH)
    return [batches[index] for index in torch.randperm(len(batches))]


class TunedEncoder:
    def __init__(self, target: Target, settings: Settings, files: Files | None = None) -> None:
        self.single, self.pretrained = target.single, FrozenBert(settings | {"bfloat16": False}, files, "cpu")
        self.bert = self.pretrained.bert.requires_grad_(False)
        self.bert.rounded = settings["bfloat16"]  # its weights learn at full precision all the same
        layers = next(part for part in self.bert.modules() if isinstance(part, nn.ModuleList))
        count = len(target.labels)
        self.head = nn.Linear(self.bert.size, count + (count > 1 and not target.single))
        upper = layers[int(_FROZEN_SHARE * len(layers)) :].requires_grad_()
        self.learning = nn.ModuleList([upper, self.head])
        self.learning.register_buffer("cutoff", torch.tensor(-math.inf))
        self.learning.register_buffer("lowest", torch.tensor(_LOWEST))
        if files:  # older models do not name their lowest score
            self.learning.load_state_dict({"lowest": torch.tensor(-6.0)} | tensors.load(files[_WEIGHTS]))

    def files(self) -> Files:
        weights = {name: one.half() if one.ndim else one for name, one in self.learning.state_dict().items()}
        return self.pretrained.files() | {_WEIGHTS: tensors.save(weights)}

    def __call__(self, texts: list[str], by_words: Floats) -> Floats:
        """A score for each sentence and question, given those that the sentences' words get."""
        return self._score(self.bert.prepare(texts), self._worth_reading(by_words))

    def _suspicion(self, by_words: Floats) -> Floats:
        return by_words.max(axis=1) if self.single else by_words[:, -1]

    def _worth_reading(self, by_words: Floats) -> Flags:
        return self._suspicion(by_words) >= self.learning.get_buffer("cutoff").item()

    def _score(self, sentences: Sequence[Tensor], chosen: Flags) -> Floats:
        lowest = self.learning.get_buffer("lowest").item()
        rows, scores = np.flatnonzero(chosen), np.full((len(sentences), self.head.out_features), lowest)
        read = [sentences[row] for row in rows.tolist()]
        with torch.no_grad():
            for batch in by_length(read):
                scores[rows[batch]] = self.head(self.bert.pooled([read[at] for at in batch])).numpy()
        return scores.clip(lowest, _HIGHEST)

    def _learn(
        self, sentences: Sequence[Tensor], gold: Flags, rows: Ints, settings: Settings, progress: Progress
    ) -> None:
        answers, count = torch.from_numpy(gold).float(), gold.shape[1]
        with torch.no_grad():  # begin at the answers' shares
            self.head.bias.copy_(answers[rows].mean(0).logit(1e-3))
        rates = (settings["bert_learning_rate"], _HEAD_RATE)
        optimiser = torch.optim.AdamW([{"params": part.parameters()} for part in self.learning], fused=True)
        by_question = torch.tensor([1.0] * count if self.single else [_OTHER_QUESTIONS] * (count - 1) + [1.0])
        batches = [batch for _epoch in range(settings["epochs"]) for batch in _batches(sentences, rows)]
        for step, batch in enumerate(batches):
            progress(done := (step + 0.5) / len(batches), _("Fine-tuning the encoder"))
            for group, rate in zip(optimiser.param_groups, rates, strict=True):
                group["lr"] = rate * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
            scores = self.head(self.bert.pooled([sentences[row] for row in batch]))
            losses = nn.functional.binary_cross_entropy_with_logits(scores, answers[batch], reduction="none")
            optimiser.zero_grad()
            (losses.mean(0) @ by_question).backward()
            nn.utils.clip_grad_norm_(self.learning.parameters(), 1.0)
            optimiser.step()

    @classmethod
    def fit(
        cls, training: Training, examples: Examples, by_words: Floats, progress: Progress
    ) -> tuple["TunedEncoder", Floats]:
        """The encoder, and each sentence's scores from the copy that did not learn from it."""
        gold, labelled = questions(examples), examples.gold.any(axis=1)
        scores, learned = np.zeros(gold.shape), []
        halves = inner_folds(examples.lengths, training.seed, 2)
        with seeded(training.seed, devices=[]):
            tuned = cls(examples.target, training.settings)
            if (share := _READ_FOR_EACH * labelled.mean()) < 1:
                tuned.learning.get_buffer("cutoff").fill_(np.quantile(tuned._suspicion(by_words), 1 - share))
            sentences, chosen = tuned.bert.prepare(examples.texts), tuned._worth_reading(by_words)
            start = deepcopy(tuned.learning.state_dict())
            for half, (rest, held) in enumerate(splits(halves)):
                tuned.learning.load_state_dict(start)
                if len(rows := np.flatnonzero(rest & (chosen | labelled))):
                    report = part_of(progress, half / 2, (half + 1) / 2)
                    tuned._learn(sentences, gold, rows, training.settings, report)
                scores[held] = tuned._score(sentences, chosen & held)[held]
                learned.append(deepcopy(tuned.learning.state_dict()))
        tuned.learning.load_state_dict(
            {name: sum(one[name] for one in learned) / len(learned) for name in start}
        )
        return tuned, scores
