from django.db import migrations

NAMES = {
    "annotator.agreement.services.report_job": "agreement-report",
    "annotator.learning.crossvalidating.crossvalidation_job": "crossvalidation",
    "annotator.exchange.uploads.examine_job": "examine-upload",
    "annotator.exchange.uploads.import_job": "import-upload",
    "annotator.learning.predictions.output_job": "model-outputs",
    "annotator.study.opening.open_label_round": "open-round",
    "annotator.learning.ranking.ranking_job": "ranking",
    "annotator.exchange.releases.release_job": "release",
    "annotator.learning.predictions.score_job": "score-models",
    "annotator.learning.suggestions.suggest_job": "suggestions",
    "annotator.learning.training.training_job": "training",
}


def rename(apps, schema_editor):
    jobs = apps.get_model("jobs", "Job").objects
    for path, name in NAMES.items():
        jobs.filter(function=path).update(function=name)


class Migration(migrations.Migration):
    dependencies = [("jobs", "0001_initial")]

    operations = [migrations.RunPython(rename)]
