from django.urls import include, path

from annotator.study import api
from annotator.study.views import (
    coding_forms,
    corrections,
    documents,
    feedback,
    labels,
    passages,
    removal,
    rounds,
    start,
)

in_project = [
    path("", start.project, name="project"),
    path("documents/visible/", documents.visible_meta, name="visible_meta"),
    path("documents/<int:document_id>/correct/", corrections.correct_text, name="correct_text"),
    path("labels/<int:label_id>/remove/", labels.remove_label, name="remove_label"),
    path("layers/<int:layer_id>/form/", coding_forms.coding_form, name="coding_form"),
    path("layers/<int:layer_id>/form/new/", coding_forms.edit_field, name="new_field"),
    path("layers/<int:layer_id>/form/<int:field_id>/", coding_forms.edit_field, name="edit_field"),
    path("passages/", passages.passages, name="passages"),
    path("delete/", removal.delete_project, name="delete_project"),
    path("people/<int:member_id>/remove/", removal.remove_member, name="remove_member"),
    path("rounds/", rounds.rounds, name="rounds"),
    path("rounds/new/", rounds.new_round, name="new_round"),
    path("rounds/<int:round_id>/", rounds.dashboard, name="round"),
    path("rounds/<int:round_id>/settings/", rounds.settings, name="round_settings"),
    path("rounds/<int:round_id>/documents/", rounds.add_documents, name="add_to_round"),
    path("rounds/<int:round_id>/people/", rounds.add_person, name="join_round"),
    path("rounds/<int:round_id>/close/", rounds.close, name="close_round"),
    path("rounds/<int:round_id>/delete/", rounds.delete, name="delete_round"),
    path("rounds/<int:round_id>/reassign/<int:member_id>/", rounds.reassign, name="reassign"),
    path("rounds/<int:round_id>/feedback/", feedback.round_feedback, name="feedback"),
    path("rounds/<int:round_id>/feedback/set/", rounds.set_feedback, name="set_feedback"),
]

urlpatterns = [
    path("", start.home, name="home"),
    path("accounts/<int:user_id>/remove/", removal.remove_account, name="remove_account"),
    path("sample/", start.sample, name="sample"),
    path("projects/<int:project_id>/", include(in_project)),
    path("documents/<int:document_id>/", documents.document, name="document"),
    path("sheets/<int:sheet_id>/feedback/", feedback.sheet_feedback, name="sheet_feedback"),
    path("sheets/<int:sheet_id>/practised/", feedback.after_practice, name="after_practice"),
    path("api/v1/sheets/<int:sheet_id>/finish/", api.finish, name="api_finish"),
    path("api/v1/sheets/<int:sheet_id>/reopen/", api.reopen, name="api_reopen"),
]
