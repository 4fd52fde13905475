"""The table of sentence methods and shipped models. It imports none of their libraries."""

from pathlib import Path

from segmenters.method import Method, Need, Setting, extra
from segmenters.translation import gettext_lazy

_NETWORK = Path(__file__).parent / "network"
# By name, their folders. A numbered name keeps its weights for good, so that a result can be repeated.
SHIPPED_MODELS = {"satzwerk": _NETWORK / "shipped", "satzwerk-1": _NETWORK / "shipped-1"}
DEFAULT_MODEL = "satzwerk"
BEST = ["network", "crf"]

_FEATURE_HELP = gettext_lazy(
    'One a line with its window, such as "lowercase 5", or "upper+length 2" for the second where the '
    "first holds. Choose from bias, title, length, signature, lowercase, words_per_line, number, "
    "special, upper, lower, sbd, parentheses, newline, sbd_newline, abbreviation, line_end, "
    "short_line and pattern."
)
_INSTALL_OPENNLP = gettext_lazy(
    "The method {method} needs the program `opennlp` on the PATH. Install Apache OpenNLP, on Debian "
    "with: apt install opennlp"
)
_ABBREVIATIONS = Setting(
    [], gettext_lazy('Abbreviations after which no sentence ends, one a line, such as "a.a.O."')
)
_ITERATIONS = Setting(100, gettext_lazy("The most passes over the gold."), low=1, high=2000)
_EVERYWHERE = Setting(
    False, gettext_lazy("Also judge the places with only a space or a comma. Several times slower.")
)

_CASE_FEATURES = ["bias", "lower 3", "upper 3", "number 3"]
_LAW_FEATURES = ["special 10", "lowercase 7", "length 7", "signature 5", *_CASE_FEATURES]
_JUDGMENT_FEATURES = ["special 5", "lowercase 5", "length 5", "signature 5", *_CASE_FEATURES]
_THESIS_SCHEDULE = {"epochs": 60, "learning_rate": 0.001, "halve_rate_every": 5}

METHODS = [
    Method(
        "rules",
        gettext_lazy("Rules"),
        gettext_lazy("Window rules and a list of legal abbreviations, to which you can add your own."),
        "segmenters.sentences.rules",
        learns=False,
        settings={
            "abbreviations": _ABBREVIATIONS,
            "positive": Setting(
                [],
                gettext_lazy(
                    "Where a sentence ends. One rule a line, with // at the place, such as: Anlage "
                    "<number> // <upper>"
                ),
            ),
            "negative": Setting(
                [],
                gettext_lazy(
                    "Where no sentence ends. One rule a line, with // at the place, such as: ; // <lower>"
                ),
            ),
            "built_in": Setting(True, gettext_lazy("Apply Satzwerk's rules first. Yours overrule them.")),
        },
    ),
    Method(
        "template",
        gettext_lazy("Template"),
        gettext_lazy(
            "Finds each document's numbering and headings. Best combined with a method that finds full stops."
        ),
        "segmenters.sentences.template",
        learns=False,
    ),
    Method(
        "punkt",
        "Punkt",
        gettext_lazy("NLTK's Punkt learns abbreviations from the texts alone, and needs no gold."),
        "segmenters.sentences.punkt",
        needs_gold=False,
        settings={
            "abbreviations": _ABBREVIATIONS,
            "legal_abbreviations": Setting(
                True, gettext_lazy("Add Satzwerk's list of German legal abbreviations.")
            ),
        },
    ),
    Method(
        "opennlp",
        "OpenNLP",
        gettext_lazy("Apache OpenNLP's maximum entropy detector, which cuts only at . ? and !"),
        "segmenters.sentences.opennlp",
        needs=(Need(_INSTALL_OPENNLP, program="opennlp"),),
        settings={
            "iterations": _ITERATIONS,
            "cutoff": Setting(
                5, gettext_lazy("Ignore features seen fewer times than this."), low=0, high=1000
            ),
        },
    ),
    Method(
        "crf",
        gettext_lazy("Conditional random field"),
        gettext_lazy("Learns from the spelling of the tokens around each place."),
        "segmenters.sentences.crf",
        settings={
            "features": Setting(
                [*_JUDGMENT_FEATURES, "abbreviation 1", "line_end 0", "short_line 0", "pattern 1"],
                _FEATURE_HELP,
                checked_by="segmenters.sentences.crf_features:parse",
            ),
            "iterations": _ITERATIONS,
            "l1": Setting(0.1, gettext_lazy("The higher, the fewer features are kept."), low=0, high=100),
            "l2": Setting(0.1, gettext_lazy("The higher, the smaller the weights."), low=0, high=100),
            "everywhere": _EVERYWHERE,
        },
        presets={"law": {"features": _LAW_FEATURES}, "judgment": {"features": _JUDGMENT_FEATURES}},
    ),
    Method(
        "rnn",
        gettext_lazy("Recurrent network"),
        gettext_lazy("A bidirectional network over the word2vec vectors around each place."),
        "segmenters.sentences.rnn",
        needs=(extra("neural", "torch"), extra("neural", "gensim", to_run=False)),
        settings={
            "unit": Setting("gru", gettext_lazy("The recurrent unit."), choices=("rnn", "lstm", "gru")),
            "window": Setting(7, gettext_lazy("Tokens on each side of a place."), low=1, high=30),
            "recurrent_layers": Setting(
                1, gettext_lazy("Bidirectional layers, which come first."), low=1, high=8
            ),
            "convolutional_layers": Setting(0, gettext_lazy("Layers of width 3 after those."), low=0, high=4),
            "linear_layers": Setting(
                2, gettext_lazy("Layers at the end, counting the output."), low=1, high=8
            ),
            "hidden_size": Setting(64, gettext_lazy("The width of each layer."), low=4, high=512),
            "vector_size": Setting(
                100, gettext_lazy("The length of the word vectors that it trains."), low=4, high=600
            ),
            "vectors": Setting(
                "", gettext_lazy("A word2vec file to use instead of training vectors."), is_path=True
            ),
            "epochs": Setting(4, gettext_lazy("Passes over the gold."), low=1, high=200),
            "learning_rate": Setting(0.004, gettext_lazy("Adam's rate at the start."), low=0.00001, high=0.1),
            "halve_rate_every": Setting(
                1, gettext_lazy("Epochs after which the rate is halved."), low=1, high=200
            ),
            "everywhere": _EVERYWHERE,
        },
        presets={
            "law": {"unit": "lstm", "recurrent_layers": 2, "linear_layers": 4, **_THESIS_SCHEDULE},
            "judgment": {"unit": "gru", "recurrent_layers": 4, "linear_layers": 2, **_THESIS_SCHEDULE},
        },
    ),
    Method(
        "network",
        gettext_lazy("Network"),
        gettext_lazy(
            "The method of the shipped model: small, fast and the most accurate. With little gold, "
            "fine-tune that."
        ),
        "segmenters.sentences.network",
        fine_tunes=True,
        needs=(extra("neural", "torch", to_run=False),),
        settings={
            "epochs": Setting(15, gettext_lazy("Passes over the gold."), low=1, high=200),
            "other_layouts": Setting(
                0.5, gettext_lazy("The share of the text to re-wrap in each pass."), low=0, high=1
            ),
        },
    ),
]
