"""The small BiLSTMs of the method `sequence`, each of which reads a document's first-stage scores."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

_HIDDEN = 32  # in each direction; they have only a few dozen documents to learn from
_SCORE_DROPOUT, _TOPIC_DROPOUT, _HIDDEN_DROPOUT = 0.2, 0.35, 0.3
_RATE, _TOPIC_RATE = 0.01, 0.004
_FEWEST_STEPS = 200
_OTHER_QUESTIONS = 0.5  # their weight beside the last, which is "any label" where there are several


class Lesson(NamedTuple):
    """One document."""

    evidence: Tensor
    rows: Tensor  # of the sentences to learn from
    answers: Tensor  # for those, to each question


class Reader(nn.Module):
    """Gives scores by sentence, question and answer. The evidence has `scores` columns, then the topics."""

    def __init__(self, scores: int, topics: int, shape: tuple[int, int]) -> None:
        super().__init__()
        self.scores, self.topics, self.shape = scores, topics, shape
        self.lstm = nn.LSTM(scores + topics, _HIDDEN, bidirectional=True)
        self.linear = nn.Linear(2 * _HIDDEN, shape[0] * shape[1])

    def forward(self, evidence: Tensor) -> Tensor:
        def dropped(values: Tensor, share: float) -> Tensor:
            return nn.functional.dropout(values, share, self.training)

        scores, topics = evidence[:, : self.scores], evidence[:, self.scores : self.scores + self.topics]
        states = self.lstm(torch.cat([dropped(scores, _SCORE_DROPOUT), dropped(topics, _TOPIC_DROPOUT)], 1))[
            0
        ]
        return self.linear(dropped(states, _HIDDEN_DROPOUT)).unflatten(1, self.shape)

    def learn(self, lessons: Sequence[Lesson], epochs: int) -> None:
        counts = nn.functional.one_hot(torch.cat([one.answers for one in lessons]), self.shape[1]).sum(0) + 1
        with torch.no_grad():  # begin at the answers' shares, so that one without an example stays unlikely
            self.linear.bias.copy_((counts / counts.sum(1, keepdim=True)).log().flatten())
        rate = _TOPIC_RATE if self.topics else _RATE
        optimiser = torch.optim.AdamW(self.parameters(), rate, fused=True)
        by_question = torch.tensor([_OTHER_QUESTIONS] * (self.shape[0] - 1) + [1.0])
        by_document = np.sqrt([len(one.rows) for one in lessons])  # so that no long one sets the pattern
        by_document /= by_document.mean()
        passes = max(epochs, _FEWEST_STEPS // len(lessons))
        order = torch.cat([torch.randperm(len(lessons)) for _pass in range(passes)]).tolist()
        for step, index in enumerate(order):
            evidence, rows, answers = lessons[index]
            losses = nn.functional.cross_entropy(self(evidence)[rows].mT, answers, reduction="none")
            optimiser.param_groups[0]["lr"] = rate * (1 - step / len(order))
            optimiser.zero_grad()
            (losses.mean(0) @ by_question * by_document[index]).backward()
            nn.utils.clip_grad_norm_(self.parameters(), 1.0)
            optimiser.step()
        self.eval()
