"""The table of field methods. It imports none of them."""

from segmenters.labels.methods import GENSIM, SENTENCE_ENCODER, WORD2VEC, max_tokens
from segmenters.method import Method, Need, Setting, extra
from segmenters.text.scheme import FIELDS
from segmenters.translation import gettext_lazy

BEST = ["linear"]


def _linear(
    name: str, title: str, description: str, encoder: str, cost: float, *needs: Need, **own: Setting
) -> Method:
    settings = {
        "encoder": Setting(encoder, gettext_lazy("What turns a text into a vector."), choices=(encoder,)),
        "cost": Setting(
            cost, gettext_lazy("C: the higher, the closer it follows the gold."), low=0.0001, high=1000
        ),
    }
    return Method(
        name, title, description, "segmenters.fields.linear", FIELDS, needs=needs, settings=settings | own
    )


METHODS = [
    _linear(
        "linear",
        gettext_lazy("Linear model on words"),
        gettext_lazy("Weighs the words of the whole text, of its start and of its end."),
        "tfidf",
        30.0,
    ),
    Method(
        "majority",
        gettext_lazy("Majority"),
        gettext_lazy("Always gives the most frequent answer: the score that any method must beat."),
        "segmenters.fields.majority",
        FIELDS,
    ),
    _linear(
        "vectors",
        gettext_lazy("Linear model on sentence vectors"),
        gettext_lazy("Pools sentence vectors from word2vec, which it trains on the documents."),
        "word2vec",
        0.02,
        GENSIM,
        **WORD2VEC,
    ),
    _linear(
        "encoder",
        gettext_lazy("Linear model on a pretrained encoder"),
        gettext_lazy("Pools the sentence vectors of a pretrained encoder."),
        "bert",
        0.02,
        extra("neural", "torch", "transformers"),
        bert=Setting(
            SENTENCE_ENCODER,
            gettext_lazy("The encoder: a Hugging Face name or a folder."),
            is_path=True,
        ),
        **max_tokens(128),
    ),
]
