from django.urls import include, path

from annotator.learning import api
from annotator.learning.views import (
    board,
    checking,
    crossvalidation,
    good_enough,
    prompting,
    ranking,
    runs,
    training,
)

pages = [
    path("", board.leaderboard, name="models"),
    path("score/", board.score, name="score_models"),
    path("train/", training.train, name="train"),
    path("train/<int:job_id>/", training.progress, name="training"),
    path("rules/", training.edit_rules, name="rules"),
    path("prompt/", prompting.write_prompt, name="prompt"),
    path("good-enough/", good_enough.page, name="good_enough"),
    path("audit/", checking.gold_audit, name="audit"),
    path("paste/", checking.paste, name="paste"),
    path("crossvalidation/", crossvalidation.crossvalidations, name="crossvalidations"),
    path("crossvalidation/<int:run_id>/", crossvalidation.crossvalidation, name="crossvalidation"),
    path(
        "crossvalidation/<int:run_id>/table.<slug:suffix>",
        crossvalidation.table,
        name="crossvalidation_table",
    ),
    path("ranking/", ranking.rank, name="rank"),
    path("ranking/<int:job_id>/", ranking.ranked, name="ranking"),
    path("runs/", runs.run_list, name="runs"),
    path("runs/new/", runs.new_run, name="new_run"),
    path("runs/<int:run_id>/", runs.one_run, name="run"),
    path("runs/<int:run_id>/update/", runs.update, name="update_run"),
    path("runs/<int:run_id>/remove/", runs.remove, name="remove_run"),
    path("runs/<int:run_id>/export/", runs.export, name="export_run"),
    path("runs/<int:run_id>/ranking/<int:label_id>/", ranking.by_run, name="run_ranking"),
    path("<int:layer_id>/<str:reference>/", board.card, name="model"),
    path("<int:layer_id>/<str:reference>/download/", board.download, name="download_model"),
    path("<int:layer_id>/<str:reference>/choose/", board.choose, name="choose_model"),
    path("<int:layer_id>/<str:reference>/remove/", board.remove, name="remove_model"),
]

urlpatterns = [
    path("endpoints/", prompting.endpoint_list, name="endpoints"),
    path("endpoints/<int:endpoint_id>/", prompting.one_endpoint, name="endpoint"),
    path("projects/<int:project_id>/models/", include(pages)),
    path("documents/<int:document_id>/evaluation/<int:layer_id>/", checking.evaluation, name="evaluation"),
    path(
        "api/v1/documents/<int:document_id>/evaluation/<int:layer_id>/", api.evaluation, name="api_evaluation"
    ),
    path("api/v1/sheets/<int:sheet_id>/evaluation/", api.sheet_evaluation, name="api_sheet_evaluation"),
]
