"""Training, from scratch or from another model's weights."""

import math
import random
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from itertools import chain, cycle

import numpy as np
import torch
from safetensors.numpy import load as read_arrays
from safetensors.numpy import save as write_arrays
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from segmenters.base import THRESHOLD
from segmenters.errors import SatzwerkError
from segmenters.method import Files, Training
from segmenters.repeatable import repeatable
from segmenters.sentences.languages import LANGUAGES
from segmenters.sentences.languages.language import Language
from segmenters.sentences.network import batches, layouts, sifting
from segmenters.sentences.network.features import EDITION, blocks
from segmenters.sentences.network.inference import WEIGHTS_FILE
from segmenters.sentences.network.layers import Batch, Layers
from segmenters.sentences.network.lexicon import Lexicon, Weights, from_languages
from segmenters.sentences.network.sieve import Sieve
from segmenters.translation import gettext as _

Texts = Callable[[random.Random], list[list[str]]]  # one epoch's marked texts, in parts that share no gold

BATCH = 1024  # candidates
FEWEST_STEPS = 10  # an epoch repeats a small corpus until it has this many batches
KEPT_DEALS = 4  # take turns, where each serves in several epochs
SHORT_PIECES = 0.25  # the chance that a short piece is cut off another
LEARNING_RATE, EMBEDDING_RATE, FINE_TUNING_SHARE = 4e-3, 1e-2, 0.1
# The gold is noisy, and a network that is held back less learns its mistakes by heart.
WEIGHT_DECAY = 1.0
ALONE_WEIGHT = 0.2  # of the loss on the logits that candidates get before they see each other
RAREST_WORD, MOST_WORDS = 20, 40_000
SMALL_CORPUS = 100_000  # words; below this, one that occurs a quarter as often is worth knowing


def varied(marked: str, share: float, rng: random.Random) -> list[str]:
    """A text in pieces, a share of them in another layout. A few are as short as a pasted paragraph."""
    found = []
    for piece in layouts.pieces(marked, rng.choice([6_000, 20_000, 60_000]), rng):
        if rng.random() < share:
            piece = layouts.relayout(piece, rng)
        while (
            rng.random() < SHORT_PIECES and (end := piece.find(layouts.CUT, rng.choice([50, 300, 1000]))) > 0
        ):
            found.append(piece[:end])
            piece = piece[end + 1 :].strip()
        found.append(piece)
    return found


def _lexicon(texts: Sequence[str], start: Weights | None, languages: Collection[Language]) -> Lexicon:
    earlier = Lexicon(start) if start else None
    known, edition = (earlier.keys, earlier.edition) if earlier else (np.zeros(1, dtype=np.uint64), EDITION)
    seen = [block.keys for text in texts for block in blocks(layouts.unmark(text)[0], edition)]
    if not seen:
        raise SatzwerkError(
            _(
                "These documents hold no line break or stop between two words, so there is nothing to "
                "learn. Add documents with several sentences."
            )
        )
    keys, counts = np.unique(np.concatenate(seen), return_counts=True)
    rarest = RAREST_WORD if counts.sum() >= SMALL_CORPUS else RAREST_WORD // 4
    new = (counts >= rarest) & ~np.isin(keys, known)
    commonest = keys[new][np.argsort(-counts[new], kind="stable")]
    added = commonest[: max(MOST_WORDS - len(known), 0)]
    return earlier.with_words(added) if earlier else from_languages(languages, added)


def _deal(
    texts: Texts, sieves: Sequence[Sieve | None], lexicon: Lexicon, rng: random.Random
) -> list[batches.Example]:
    examples = []
    for part, sieve in zip(texts(rng), cycle(sieves)):
        found = batches.read(part, lexicon)
        examples += batches.prepare(sifting.sifted(found, sieve, lexicon, rng) if sieve else found, lexicon)
    return examples


def _epochs(
    deal: Callable[[], list[batches.Example]], uses: int, rng: random.Random
) -> Iterator[list[list[batches.Run]]]:
    """The batches of one epoch after another. Each deal serves in `uses` epochs, some way apart."""
    kept = 1 if uses == 1 else KEPT_DEALS
    dealt: dict[int, list[batches.Example]] = {}
    for turn in cycle(range(uses * kept)):
        found: list[list[batches.Run]] = []
        for _pass in range(FEWEST_STEPS):
            if turn < kept:
                dealt[turn] = deal()
            found += batches.groups(batches.runs(dealt[turn % kept], rng), BATCH, rng)
            if len(found) >= FEWEST_STEPS:
                break
        yield found


def _optimiser(layers: Layers, decay: float) -> torch.optim.Optimizer:
    tables = [parameter for name, parameter in layers.named_parameters() if "." not in name]
    dense = [parameter for name, parameter in layers.named_parameters() if "." in name]
    groups = [{"params": tables, "peak": EMBEDDING_RATE}, {"params": dense, "peak": LEARNING_RATE}]
    return torch.optim.AdamW(groups, weight_decay=decay, betas=(0.9, 0.99), fused=True)


def _step(layers: Layers, optimiser: torch.optim.Optimizer, batch: Batch, pace: float) -> list[float]:
    """Learn from one batch. Gives its loss, and the numerator and the denominator of its F1."""
    for group in optimiser.param_groups:
        group["lr"] = group["peak"] * pace
    logits, alone = layers(batch)
    loss = cross_entropy(logits, batch.labels)
    optimiser.zero_grad()
    (loss + ALONE_WEIGHT * cross_entropy(alone, batch.labels)).backward()
    torch.nn.utils.clip_grad_norm_(layers.parameters(), 1.0)
    optimiser.step()
    found = logits.sigmoid() >= THRESHOLD
    return [loss.item(), 2 * (found * batch.labels).sum().item(), (found.sum() + batch.labels.sum()).item()]


def learn(
    training: Training,
    gold: Sequence[str],
    texts: Texts,
    languages: Collection[Language] = tuple(LANGUAGES.values()),
    uses: int = 1,
    sieve_deals: int = 0,
) -> Layers:
    """Train on what `texts` deals for each epoch, with the vocabulary of the marked texts in `gold`.

    A sieve is fitted to `sieve_deals` deals. That of the model to start from stays where it suits the gold.
    """
    rng, epochs = random.Random(training.seed), training.settings["epochs"]
    start = read_arrays(training.start[WEIGHTS_FILE]) if training.start else None
    with repeatable(training.seed):
        lexicon = _lexicon(gold, start, languages)
        layers = Layers.continuing(start, lexicon) if start else Layers(lexicon)
        if layers.sieve is not None:
            layers.sieve = sifting.suited(layers.sieve, batches.read(gold, lexicon), lexicon)
        sieves: Sequence[Sieve | None] = [layers.sieve]
        if sieve_deals:
            dealt = zip(*(texts(rng) for _turn in range(sieve_deals)), strict=True)
            parts = (batches.read(chain(*part), lexicon) for part in dealt)
            layers.sieve, sieves = sifting.fit(parts, lexicon, training.seed)
        dealt_epochs = _epochs(partial(_deal, texts, sieves, lexicon, rng), uses, rng)
        optimiser = _optimiser(layers, 0 if start else WEIGHT_DECAY)
        for epoch, groups in zip(range(epochs), dealt_epochs, strict=False):
            message, totals = (
                _("Epoch {epoch} of {epochs}").format(epoch=epoch + 1, epochs=epochs),
                np.zeros(3),
            )
            for step, group in enumerate(groups):
                done = (epoch + (step + 0.5) / len(groups)) / epochs
                pace = min(done / 0.05, 0.5 + 0.5 * math.cos(math.pi * done))
                batch = batches.join(group)
                if start:  # a handful of candidates must not overwrite what the model knows
                    pace *= FINE_TUNING_SHARE * min(len(batch.labels) / BATCH, 1) ** (2 / 3)
                totals += _step(layers, optimiser, batch, pace)
                if step % 20 == 0:
                    training.progress(done, message)
            if totals[2]:  # else the sieve has left no boundary, and F1 is undefined
                loss, f1 = totals[0] / len(groups), totals[1] / totals[2]
                training.progress((epoch + 1) / epochs, message, {"step": epoch + 1, "loss": loss, "f1": f1})
    return layers


def as_files(layers: Layers) -> Files:
    return {WEIGHTS_FILE: write_arrays(dict(layers.weights()))}


def fit(training: Training) -> Files:
    gold = [layouts.mark(record) for record in training.records]
    share = training.settings["other_layouts"]
    return as_files(
        learn(training, gold, lambda rng: [[piece for text in gold for piece in varied(text, share, rng)]])
    )
