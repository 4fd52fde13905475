from django.urls import include, path

from annotator.projects.views import accounts, guidelines, layers, people

in_project = [
    path("people/", people.people, name="people"),
    path("people/<int:member_id>/roles/", people.set_roles, name="set_roles"),
    path("invitations/<int:invitation_id>/revoke/", people.revoke_invitation, name="revoke_invitation"),
    path("activity/", people.activity, name="activity"),
    path("guidelines/", guidelines.guidelines, name="guidelines"),
    path("guidelines/edit/", guidelines.edit_guidelines, name="edit_guidelines"),
    path("layers/", layers.layers, name="layers"),
    path("layers/new/", layers.edit_layer, name="new_layer"),
    path("layers/import/", layers.import_scheme, name="import_scheme"),
    path("layers/export/", layers.export_scheme, name="export_scheme"),
    path("layers/<int:layer_id>/", layers.edit_layer, name="edit_layer"),
    path("layers/<int:layer_id>/delete/", layers.delete_layer, name="delete_layer"),
    path("layers/<int:layer_id>/labels/new/", layers.edit_label, name="new_label"),
    path("layers/<int:layer_id>/labels/<int:label_id>/", layers.edit_label, name="edit_label"),
]

urlpatterns = [
    path("setup/<str:token>/", accounts.setup, name="setup"),
    path("join/<str:token>/", accounts.join, name="join"),
    path("projects/<int:project_id>/", include(in_project)),
]
