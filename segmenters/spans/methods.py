"""The table of span methods. It imports none of them."""

from segmenters.method import Method, Setting, extra
from segmenters.spans.tagger import LINK_METHODS
from segmenters.text.scheme import SPANS
from segmenters.translation import gettext_lazy

BEST = ["crf"]

_LINKS = {
    "links": Setting(
        "linear",
        gettext_lazy('How links are learned, if the gold has any. "nearest" is the baseline.'),
        choices=(*LINK_METHODS, "none"),
    )
}


def _epochs(default: int) -> dict[str, Setting]:
    return {"epochs": Setting(default, gettext_lazy("Passes over the gold."), low=1, high=1000)}


METHODS = [
    Method(
        "crf",
        gettext_lazy("Conditional random field"),
        gettext_lazy("Tags each word by its spelling and its neighbours."),
        "segmenters.spans.crf",
        SPANS,
        settings={
            "iterations": Setting(60, gettext_lazy("Steps of the optimiser, at most."), low=1, high=1000),
            "l1": Setting(0.05, gettext_lazy("The higher, the fewer features are kept."), low=0, high=100),
            "l2": Setting(0.05, gettext_lazy("The higher, the smaller the weights."), low=0, high=100),
            **_LINKS,
        },
    ),
    Method(
        "network",
        gettext_lazy("Fast network"),
        gettext_lazy("A small convolutional network, as in legal-entities, which it can start from."),
        "segmenters.spans.network",
        SPANS,
        fine_tunes=True,
        needs=(extra("neural", "torch", to_run=False),),
        settings=_epochs(30) | _LINKS,
    ),
    Method(
        "encoder",
        gettext_lazy("Fine-tuned encoder"),
        gettext_lazy("Trains a pretrained encoder such as BERT on your spans. Slow without a GPU."),
        "segmenters.spans.encoder",
        SPANS,
        needs=(extra("neural", "torch", "transformers"),),
        settings={
            "bert": Setting(
                "google-bert/bert-base-multilingual-cased",
                gettext_lazy("The encoder: a Hugging Face name or a folder."),
                is_path=True,
            ),
            **_epochs(4),
            "learning_rate": Setting(5e-5, gettext_lazy("AdamW's rate."), low=1e-7, high=0.1),
            "max_tokens": Setting(
                256, gettext_lazy("The tokens that are read at a time."), low=16, high=2048
            ),
            **_LINKS,
        },
    ),
    Method(
        "memory",
        gettext_lazy("Remembered phrases"),
        gettext_lazy("Marks again what gold marked: the score that any method must beat."),
        "segmenters.spans.phrases.memory",
        SPANS,
        settings=_LINKS,
    ),
    Method(
        "rules",
        gettext_lazy("Rules"),
        gettext_lazy("Your own word lists and patterns. Needs no gold."),
        "segmenters.spans.phrases.rules",
        SPANS,
        needs_gold=False,
        settings={
            "words": Setting(
                [],
                gettext_lazy(
                    'A list on each line: "label: phrase; phrase". # stands for a number, and * for the '
                    "start or the end of a word."
                ),
            ),
            "rules": Setting(
                [], gettext_lazy('One a line: "label: pattern" or "label: pattern UNLESS pattern".')
            ),
        },
    ),
]
