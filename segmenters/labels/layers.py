"""The trainable parts of a network: new word embeddings, the context layer and the output layers."""

import json
import re
from collections import Counter

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_sequence
from torchcrf import CRF

from segmenters.method import Files, Settings

HIDDEN = 200  # both directions together

_TOKEN = re.compile(r"[^\W_]+|\S")
_EMBEDDING = 100
_MOST_WORDS = 50_000


class Standardised(nn.Module):
    """Stands in the encoder's place for vectors that are fixed."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.size = size
        self.register_buffer("mean", torch.zeros(size))
        self.register_buffer("spread", torch.ones(size))

    def fit(self, vectors: Tensor) -> None:
        spread = vectors.std(0, correction=0)
        self.mean, self.spread = vectors.mean(0), spread.where(spread > 1e-6, 1.0)

    def forward(self, vectors: Tensor) -> Tensor:
        return (vectors.to(self.mean.device) - self.mean) / self.spread


class Embeddings(nn.Module):
    """A sentence encoder that starts from nothing: a BiLSTM over word embeddings."""

    size = HIDDEN

    def __init__(self, words: list[str], max_tokens: int) -> None:
        super().__init__()
        self.rows = {word: row for row, word in enumerate(words, 1)}  # row 0 is any other word
        self.max_tokens = max_tokens
        self.embedding = nn.Embedding(len(words) + 1, _EMBEDDING)
        self.lstm = nn.LSTM(_EMBEDDING, HIDDEN // 2, bidirectional=True, batch_first=True)

    @classmethod
    def fit(cls, texts: list[str], settings: Settings) -> "Embeddings":
        counts = Counter(token for text in texts for token in _TOKEN.findall(text.lower()))
        # Words seen once stay unknown, so that the unknown word is trained too.
        words = [word for word, count in counts.most_common(_MOST_WORDS) if count > 1]
        return cls(words, settings["max_tokens"])

    @classmethod
    def read(cls, files: Files, settings: Settings) -> "Embeddings":
        return cls(json.loads(files["vocabulary.json"]), settings["max_tokens"])

    def files(self) -> Files:
        return {"vocabulary.json": json.dumps([*self.rows]).encode()}

    def prepare(self, texts: list[str]) -> list[Tensor]:
        sentences = (_TOKEN.findall(text.lower())[: self.max_tokens] for text in texts)
        return [torch.tensor([self.rows.get(token, 0) for token in tokens]) for tokens in sentences]

    def forward(self, sentences: list[Tensor]) -> Tensor:
        ids = pad_sequence(sentences, batch_first=True).to(self.embedding.weight.device)
        lengths = [len(sentence) for sentence in sentences]
        packed = pack_padded_sequence(self.embedding(ids), lengths, batch_first=True, enforce_sorted=False)
        last_states = self.lstm(packed)[1][0]
        return torch.cat(tuple(last_states), dim=1)


class BiLstm(nn.Module):
    def __init__(self, size: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(size, HIDDEN // 2, bidirectional=True)

    def forward(self, vectors: Tensor) -> Tensor:
        return self.lstm(vectors)[0]


# An output layer gets scores by sentence, question and answer. A single choice is one question with an answer
# for each label and one for none. Otherwise each label is a question, with the answers yes and no.


class Softmax(nn.Module):
    def loss(self, scores: Tensor, answers: Tensor) -> Tensor:
        return nn.functional.cross_entropy(scores.flatten(0, 1), answers.flatten())

    def decide(self, scores: Tensor) -> tuple[Tensor, Tensor]:
        return scores.softmax(2), scores.argmax(2)


class Crf(nn.Module):
    """A linear chain for each question."""

    def __init__(self, questions: int, answers: int) -> None:
        super().__init__()
        self.chains = nn.ModuleList(CRF(answers) for _ in range(questions))

    @staticmethod
    def _mask(scores: Tensor) -> Tensor:
        """Nothing is padded, but the mask that pytorch-crf makes itself is of a type that torch warns of."""
        return scores.new_ones((len(scores), 1), dtype=torch.bool)

    def loss(self, scores: Tensor, answers: Tensor) -> Tensor:
        mask = self._mask(scores)
        likelihoods = (chain(scores[:, [at]], answers[:, [at]], mask) for at, chain in enumerate(self.chains))
        return -sum(likelihoods) / answers.numel()

    def decide(self, scores: Tensor) -> tuple[Tensor, Tensor]:
        """Each answer's marginal probability, and the likeliest sequence."""
        paths = [chain.decode(scores[:, [at]], self._mask(scores))[0] for at, chain in enumerate(self.chains)]
        path = torch.tensor(paths, device=scores.device).T
        # pytorch-crf gives no marginals, but the loss's gradient is the marginals less the given answers.
        with torch.enable_grad():
            scores = scores.detach().double().requires_grad_()
            [gradient] = torch.autograd.grad(self.loss(scores, path) * path.numel(), scores)
        return gradient + nn.functional.one_hot(path, scores.shape[2]), path
