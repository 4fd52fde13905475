"""The names under which jobs are stored. They never change, so a queued job outlives a move of its code."""

from collections.abc import Callable

from django.utils.module_loading import import_string

FUNCTIONS = {
    "agreement-report": "annotator.agreement.services.report_job",
    "copy-documents": "annotator.library.projects.copying_job",
    "annotator-profiles": "annotator.quality.report.profiles_job",
    "annotator-weights": "annotator.curation.weighing.weights_job",
    "crossvalidation": "annotator.learning.evaluation.crossvalidating.crossvalidation_job",
    "end-round": "annotator.study.rounds.ending.ending_job",
    "delete-documents": "annotator.library.bin.services.deletion_job",
    "examine-upload": "annotator.exchange.imports.uploads.examine_job",
    "import-upload": "annotator.exchange.imports.uploads.import_job",
    "model-comparison": "annotator.learning.evaluation.good_enough.comparison_job",
    "model-outputs": "annotator.learning.applying.predictions.output_job",
    "near-duplicates": "annotator.library.duplicates.near_copies_job",
    "open-round": "annotator.study.opening.open_label_round",
    "ranking": "annotator.learning.applying.ranking.ranking_job",
    "release": "annotator.exchange.releases.services.release_job",
    "run": "annotator.learning.applying.reading.run_job",
    "run-batch": "annotator.learning.applying.reading.read_batch",
    "run-fold": "annotator.learning.applying.folds.train_fold",
    "run-recount": "annotator.learning.applying.reading.recount_batch",
    "restore-documents": "annotator.library.bin.services.restoring_job",
    "score-models": "annotator.learning.applying.predictions.score_job",
    "suggestions": "annotator.learning.suggesting.services.suggest_job",
    "training": "annotator.learning.training.services.training_job",
}

# What later steps have the worker do every few seconds. Each takes no argument.
CHORES = ["annotator.annotation.notices.send_mails", "annotator.annotation.pool.return_abandoned"]


def name_of(function: Callable[..., None]) -> str:
    """Code outside Satzwerk goes by its dotted path."""
    path = f"{function.__module__}.{function.__name__}"
    if not path.startswith("annotator."):
        return path
    return {known: name for name, known in FUNCTIONS.items()}[path]


def function_named(name: str) -> Callable[..., None]:
    return import_string(FUNCTIONS.get(name, name))
