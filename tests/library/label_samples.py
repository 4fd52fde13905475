"""Small model-written decisions with gold in three layers, and settings that train on them in a moment."""

import random
import warnings
from pathlib import Path

from segmenters.text.record import Record
from segmenters.text.scheme import MULTI, LabelSpec, LayerSpec
from segmenters.text.words import Words

SCHEME = {
    "part": LayerSpec("part", labels=[LabelSpec("facts"), LabelSpec("merits"), LabelSpec("unused")]),
    "steps": LayerSpec(
        "steps",
        MULTI,
        labels=[LabelSpec("aim"), LabelSpec("necessity"), LabelSpec("test", any_of=["aim", "necessity"])],
        scope=("part", "merits"),
    ),
}

HEADING = ("Im Namen des Volkes", None, [])
FACTS = [
    ("Die Klägerin betreibt einen Laden", "facts", []),
    ("Die Behörde schloss gestern den Betrieb", "facts", []),
]
PLAIN = ("Das Grundrecht ist hier berührt", "merits", [])
STEPS = [
    ("Das Gesetz verfolgt ein legitimes Ziel", "merits", ["aim"]),
    ("Ein milderes Mittel fehlt", "merits", ["necessity"]),
    ("Für dieses legitime Ziel fehlt ein milderes Mittel", "merits", ["aim", "necessity"]),
]
RULES = {
    "part": ["facts: Klägerin|Behörde", "merits: Grundrecht|Ziel|Mittel"],
    "steps": ["aim: legitimes? Ziel", "necessity: milderes Mittel"],
}


def record_of(name, sentences, **meta):
    text, ends, labels = "", [], {"part": [], "steps": []}
    for sentence, part, steps in sentences:
        start, text = len(text), f"{text}{sentence}. "
        ends.append(len(text) - 1)
        labels["part"] += [(start, ends[-1], part)] if part else []
        labels["steps"] += [(start, ends[-1], step) for step in steps]
    return Record(name, text, meta, Words(text).boundaries(ends), labels)


def decision(number, with_test=True):
    chance = random.Random(number)
    merits = [PLAIN] * chance.randint(3, 5) + STEPS * with_test
    chance.shuffle(merits)
    heading = (f"{HEADING[0]} {number}", *HEADING[1:])
    return record_of(f"decision-{number}", [heading, *chance.choices(FACTS, k=3), *merits])


TRAIN = [decision(number) for number in range(6)]
TEST = [decision(number) for number in range(6, 8)]


def write_tiny_bert(folder, seed=0, texts=()):
    """An untrained encoder with one small layer, whose vocabulary is the words of the texts or samples."""
    import torch
    from tokenizers import Tokenizer, models, pre_tokenizers
    from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

    text = " ".join(texts or [record.text for record in TRAIN])
    words = ["[PAD]", "[UNK]", *sorted(set(text.replace(".", "").split()))]
    tokenizer = Tokenizer(models.WordLevel({word: row for row, word in enumerate(words)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, unk_token="[UNK]").save_pretrained(folder)
    torch.manual_seed(seed)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    BertModel(BertConfig(vocab_size=len(words), max_position_embeddings=32, **sizes)).save_pretrained(folder)
    return str(folder)


def export_to_onnx(folder):
    """Adds the encoder in ONNX to its folder, where sentence-transformers publish theirs."""
    import torch
    from transformers import AutoModel

    class States(torch.nn.Module):  # the exporter would pass every default by position
        def __init__(self):
            super().__init__()
            self.model = AutoModel.from_pretrained(folder, attn_implementation="eager")

        def forward(self, input_ids, attention_mask):
            return self.model(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state

    (path := Path(folder) / "onnx" / "model.onnx").parent.mkdir(exist_ok=True)
    given = {"input_ids": torch.ones(2, 3, dtype=int), "attention_mask": torch.tensor([[1, 1, 1], [1, 0, 0]])}
    with warnings.catch_warnings(action="ignore"):  # the newer exporter takes ten times as long
        torch.onnx.export(
            States().eval(),
            tuple(given.values()),
            path,
            input_names=[*given],
            dynamic_axes={name: [0, 1] for name in given},
            dynamo=False,
        )
    return folder
