"""The names under which jobs are stored. A name never changes, so a queued job outlives a move of its code."""

from collections.abc import Callable

from django.utils.module_loading import import_string

FUNCTIONS = {
    "agreement-report": "annotator.agreement.services.report_job",
    "crossvalidation": "annotator.learning.crossvalidating.crossvalidation_job",
    "examine-upload": "annotator.exchange.uploads.examine_job",
    "import-upload": "annotator.exchange.uploads.import_job",
    "model-outputs": "annotator.learning.predictions.output_job",
    "open-round": "annotator.study.opening.open_label_round",
    "ranking": "annotator.learning.ranking.ranking_job",
    "release": "annotator.exchange.releases.release_job",
    "score-models": "annotator.learning.predictions.score_job",
    "suggestions": "annotator.learning.suggestions.suggest_job",
    "training": "annotator.learning.training.training_job",
}


def name_of(function: Callable[..., None]) -> str:
    """Code outside Satzwerk goes by its dotted path."""
    path = f"{function.__module__}.{function.__name__}"
    if not path.startswith("annotator."):
        return path
    return {known: name for name, known in FUNCTIONS.items()}[path]


def function_named(name: str) -> Callable[..., None]:
    return import_string(FUNCTIONS.get(name, name))
