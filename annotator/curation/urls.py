from django.urls import include, path

from annotator.curation import api, views
from annotator.curation.filter_bar import views as filter_views

case_routes = [
    path("", api.case, name="api_case"),
    path("revision/", api.revision, name="api_revision"),
    path("decisions/", api.decide, name="api_decide"),
    path("majority/", api.accept_majority, name="api_majority"),
    path("confirm/", api.confirm, name="api_confirm"),
    path("undo/", api.undo, name="api_undo"),
    path("comments/", api.comment, name="api_comment"),
]

urlpatterns = [
    path("projects/<int:project_id>/filter/", filter_views.condition, name="filter_condition"),
    path("projects/<int:project_id>/filter/save/", filter_views.save, name="save_filter"),
    path("projects/<int:project_id>/disputes/", views.disputes, name="disputes"),
    path("projects/<int:project_id>/disputes/next/", views.next_case, name="next_case"),
    path("projects/<int:project_id>/disputes/lone/", views.confirm_lone_sheets, name="confirm_lone_sheets"),
    path("projects/<int:project_id>/notes/", views.notes, name="notes"),
    path(
        "projects/<int:project_id>/documents/<int:document_id>/ready/",
        views.declare_ready,
        name="declare_ready",
    ),
    path("documents/<int:document_id>/gold/<int:layer_id>/", views.adjudicate, name="adjudicate"),
    path("documents/<int:document_id>/gold/<int:layer_id>/history/", views.history, name="gold_history"),
    path("api/v1/documents/<int:document_id>/gold/<int:layer_id>/", include(case_routes)),
]
