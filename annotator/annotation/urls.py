from django.urls import path

from annotator.annotation import api, views

urlpatterns = [
    path("projects/<int:project_id>/queue/", views.queue, name="queue"),
    path("projects/<int:project_id>/queue/next/", views.next_sheet, name="next_sheet"),
    path("projects/<int:project_id>/guidelines/read/", views.guidelines_read, name="guidelines_read"),
    path("projects/<int:project_id>/notices/", views.notices, name="notices"),
    path("sheets/<int:sheet_id>/", views.editor, name="editor"),
    path("projects/<int:project_id>/rounds/<int:round_id>/take/", views.take, name="take_from_pool"),
    path("sheets/<int:sheet_id>/answers/", views.answers, name="answers"),
    path("sheets/<int:sheet_id>/give-back/", views.give_back, name="give_back"),
    path("sheets/<int:sheet_id>/history/", views.history, name="sheet_history"),
    path("api/v1/sheets/<int:sheet_id>/", api.sheet, name="api_sheet"),
    path("api/v1/sheets/<int:sheet_id>/changes/", api.changes, name="api_changes"),
    path("api/v1/sheets/<int:sheet_id>/time/", api.time, name="api_time"),
]
