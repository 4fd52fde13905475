"""The table of label methods. It imports none of them."""

from pathlib import Path

from segmenters.method import LABELS, Method, Need, Setting, Settings, extra
from segmenters.translation import gettext_lazy

BEST = ["context"]

_RULE_FILE = (Path(__file__).parent / "proportionality.txt").read_text(encoding="utf-8")
PROPORTIONALITY_RULES = [line for line in _RULE_FILE.split("\n") if line and not line.startswith("#")]

GERMAN_BERT = "google-bert/bert-base-german-cased"
MULTILINGUAL_BERT = "google-bert/bert-base-multilingual-uncased"
SENTENCE_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
PAPER_BERT = "dbmdz/bert-base-german-uncased"

_TARGET = {
    "target": Setting(
        "", gettext_lazy("One label, stored or derived, to learn as yes or no. Empty: all labels.")
    )
}
WORD2VEC = {
    "vectors": Setting("", gettext_lazy("A word2vec file to use instead of training vectors."), is_path=True),
    "vector_size": Setting(
        200, gettext_lazy("The length of the word vectors that it trains."), low=4, high=600
    ),
    "vector_epochs": Setting(
        10, gettext_lazy("Passes over the texts to train word vectors."), low=1, high=500
    ),
}
GENSIM = extra("neural", "gensim", to_run=False)
_TORCH = extra("neural", "torch", "torchcrf")
_PAPER_NETWORK = {"epochs": 200, "learning_rate": 5e-5, "balance": 0.0, "dropout": 0.0}
_PAPER_TOKENS = {"max_tokens": 512}


def _encoder(name: str) -> dict[str, Setting]:
    return {"encoder": Setting(name, gettext_lazy("What turns a sentence into a vector."), choices=(name,))}


def _pretrained(name: str) -> dict[str, Setting]:
    return {
        "bert": Setting(name, gettext_lazy("The encoder: a Hugging Face name or a folder."), is_path=True),
        "cache": Setting("", gettext_lazy("A folder that keeps a frozen encoder's vectors."), is_path=True),
    }


_ROUNDED = {
    "bfloat16": Setting(
        False, gettext_lazy("Round the encoder's numbers: faster on recent processors, slower on older ones.")
    )
}


def max_tokens(default: int) -> dict[str, Setting]:
    return {
        "max_tokens": Setting(
            default, gettext_lazy("The tokens of a sentence that are read."), low=8, high=2048
        )
    }


def _encoder_rate(default: float) -> dict[str, Setting]:
    help_text = gettext_lazy("The encoder's rate in fine-tuning.")
    return {"bert_learning_rate": Setting(default, help_text, low=1e-7, high=0.1)}


def _epochs(default: int) -> dict[str, Setting]:
    return {
        "epochs": Setting(
            default, gettext_lazy("Passes over the gold, one document a step."), low=1, high=1000
        )
    }


def _svc(name: str, title: str, encoder: str) -> Method:
    trains_vectors = encoder == "word2vec"
    return Method(
        name,
        title,
        gettext_lazy("A linear support vector classifier that sees each sentence alone."),
        "segmenters.labels.svc",
        LABELS,
        needs=(GENSIM,) if trains_vectors else (),
        settings={
            **_TARGET,
            **_encoder(encoder),
            "cost": Setting(
                1.0, gettext_lazy("C: the higher, the closer it follows the gold."), low=0.0001, high=1000
            ),
            "class_weights": Setting(
                True, gettext_lazy("Give a rare label as much weight as a frequent one.")
            ),
            **(WORD2VEC if trains_vectors else {}),
        },
        presets={"paper": {"class_weights": False} | ({"vector_epochs": 200} if trains_vectors else {})},
    )


def _network(name: str, title: str, encoder: str, context: str, output: str, bert: str = "") -> Method:
    paper: Settings
    needs: tuple[Need, ...]
    if encoder == "bert":
        source, needs = gettext_lazy("BERT's sentence vectors"), (_TORCH, extra("neural", "transformers"))
        own = {
            **_pretrained(bert),
            **_ROUNDED,
            "fine_tune": Setting(False, gettext_lazy("Train the encoder too. Practical only on a GPU.")),
            **_encoder_rate(2e-5),
            **max_tokens(128),
        }
        paper = _PAPER_TOKENS | {"fine_tune": True, "epochs": 50}
        paper |= {"learning_rate": 5e-6, "bert_learning_rate": 5e-6}
        paper |= {"bert": PAPER_BERT if bert == GERMAN_BERT else bert}
    elif encoder == "word2vec":
        source, needs = gettext_lazy("frequency-weighted word2vec sentence vectors"), (_TORCH, GENSIM)
        own, paper = WORD2VEC, {"vector_epochs": 200}
    else:
        source, needs = gettext_lazy("sentence vectors from a BiLSTM over new word embeddings"), (_TORCH,)
        own, paper = max_tokens(128), _PAPER_TOKENS
    descriptions = {
        ("none", "softmax"): gettext_lazy("A linear layer judges {vectors}.", vectors=source),
        ("bilstm", "softmax"): gettext_lazy(
            "A BiLSTM reads the whole document as {vectors}.", vectors=source
        ),
        ("bilstm", "crf"): gettext_lazy(
            "A BiLSTM reads the whole document as {vectors}. A CRF picks the likeliest sequence of labels.",
            vectors=source,
        ),
    }
    return Method(
        name,
        title,
        descriptions[context, output],
        "segmenters.labels.network",
        LABELS,
        needs=needs,
        settings={
            **_TARGET,
            **_encoder(encoder),
            "context": Setting(
                context, gettext_lazy("What lets a sentence see the others."), choices=("none", "bilstm")
            ),
            "output": Setting(
                output, gettext_lazy("What turns scores into labels."), choices=("softmax", "crf")
            ),
            **_epochs(20),
            "learning_rate": Setting(0.001, gettext_lazy("AdamW's rate."), low=1e-7, high=0.1),
            "dropout": Setting(
                0.2, gettext_lazy("The share of a sentence vector hidden in training."), low=0, high=0.9
            ),
            "balance": Setting(
                0.3, gettext_lazy("How far rare labels are favoured, from 0 to 1."), low=0, high=1
            ),
            **own,
        },
        presets={"paper": _PAPER_NETWORK | paper},
    )


METHODS = [
    Method(
        "context",
        gettext_lazy("Words and context"),
        gettext_lazy("Judges each sentence by its words, then again with its neighbours and its place."),
        "segmenters.labels.context",
        LABELS,
        settings=_TARGET,
    ),
    Method(
        "context-encoder",
        gettext_lazy("Words, meaning and context"),
        gettext_lazy(
            "Adds a pretrained encoder's sentence vectors, for 50 languages, to the recommended method."
        ),
        "segmenters.labels.context",
        LABELS,
        needs=(extra("neural", "torch", "transformers"),),
        settings={
            **_TARGET,
            **_pretrained(SENTENCE_ENCODER),
            **_ROUNDED,
            **max_tokens(128),
            "fine_tune": Setting(
                False,
                gettext_lazy("Train the encoder too. It takes minutes, and helps most with rare labels."),
            ),
            "epochs": Setting(2, gettext_lazy("Passes over the gold in fine-tuning."), low=1, high=100),
            **_encoder_rate(1e-4),
        },
    ),
    Method(
        "context-onnx",
        gettext_lazy("Words, meaning and context, without torch"),
        gettext_lazy("Adds pretrained sentence vectors to the recommended method, with a small install."),
        "segmenters.labels.context",
        LABELS,
        needs=(extra("onnx", "onnxruntime", "tokenizers", "huggingface_hub"),),
        settings={
            **_TARGET,
            **_pretrained(SENTENCE_ENCODER),
            "onnx_file": Setting(
                "onnx/model.onnx", gettext_lazy("The encoder's file of weights."), is_path=True
            ),
            **max_tokens(128),
        },
    ),
    Method(
        "sequence",
        gettext_lazy("Words, meaning and the whole document"),
        gettext_lazy(
            "Small networks read the scores of words and meaning through the whole document. "
            "Slower, and best where a label comes in rare passages."
        ),
        "segmenters.labels.sequence",
        LABELS,
        needs=(extra("neural", "torch", "torchcrf", "transformers"),),
        settings={
            **_TARGET,
            **_pretrained(SENTENCE_ENCODER),
            **_ROUNDED,
            **max_tokens(128),
            **_epochs(10),
            "repeats": Setting(
                2, gettext_lazy("Each repeat adds ten networks, which steady the result."), low=1, high=10
            ),
        },
    ),
    Method(
        "majority",
        gettext_lazy("Majority"),
        gettext_lazy("Always gives the most frequent answer: the score that any method must beat."),
        "segmenters.labels.majority",
        LABELS,
        settings=_TARGET,
    ),
    Method(
        "rules",
        gettext_lazy("Rules"),
        gettext_lazy("Your own patterns, with exceptions. Needs no gold."),
        "segmenters.labels.rules",
        LABELS,
        needs_gold=False,
        settings={
            **_TARGET,
            "rules": Setting(
                [], gettext_lazy('One a line: "label: pattern" or "label: pattern UNLESS pattern".')
            ),
        },
        presets={name: {"rules": PROPORTIONALITY_RULES} for name in ("proportionality", "paper")},
    ),
    _svc("svc", gettext_lazy("SVC on TF-IDF"), "tfidf"),
    _svc("svc-vectors", gettext_lazy("SVC on sentence vectors"), "word2vec"),
    _network("bilstm", gettext_lazy("BiLSTM on new embeddings"), "embeddings", "bilstm", "softmax"),
    _network("bilstm-crf", gettext_lazy("BiLSTM-CRF on new embeddings"), "embeddings", "bilstm", "crf"),
    _network("bilstm-vectors", gettext_lazy("BiLSTM on sentence vectors"), "word2vec", "bilstm", "softmax"),
    _network(
        "bilstm-crf-vectors", gettext_lazy("BiLSTM-CRF on sentence vectors"), "word2vec", "bilstm", "crf"
    ),
    *(
        _network(
            prefix + suffix,
            gettext_lazy("BERT{layers} ({language})", layers=title, language=language),
            "bert",
            context,
            output,
            bert,
        )
        for prefix, language, bert in [
            ("bert", gettext_lazy("German"), GERMAN_BERT),
            ("mbert", gettext_lazy("multilingual"), MULTILINGUAL_BERT),
        ]
        for suffix, title, context, output in [
            ("", "", "none", "softmax"),
            ("-bilstm", "-BiLSTM", "bilstm", "softmax"),
            ("-bilstm-crf", "-BiLSTM-CRF", "bilstm", "crf"),
        ]
    ),
]
