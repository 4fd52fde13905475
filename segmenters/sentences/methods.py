"""The table of sentence methods and shipped models. It imports none of them."""

from pathlib import Path

from segmenters.method import Method

SHIPPED_MODELS: dict[str, Path] = {}  # name: its model folder
DEFAULT_MODEL = "rules"
BEST = ["rules"]

METHODS = [
    Method(
        "rules",
        "Rules",
        "Window rules and a list of legal abbreviations, to which you can add your own.",
        "segmenters.sentences.rules",
        learns=False,
    ),
]
