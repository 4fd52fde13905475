from django.urls import include, path

from annotator.library.views import deleting, editing, joining, projects, table

pages = [
    path("", table.documents, name="documents"),
    path("act/", table.act, name="act_on_documents"),
    path("tag/", editing.tag, name="tag_documents"),
    path("metadata/", editing.metadata, name="edit_metadata"),
    path("metadata/table/", joining.join_table, name="import_metadata"),
    path("rename/", editing.rename, name="rename_documents"),
    path("<int:document_id>/edit/", editing.document, name="edit_document"),
    path("delete/", deleting.delete, name="delete_documents"),
    path("bin/", deleting.the_bin, name="bin"),
    path("duplicates/", deleting.duplicates, name="duplicates"),
]

urlpatterns = [
    path("projects/<int:project_id>/documents/", include(pages)),
    path("projects/<int:project_id>/settings/", projects.settings, name="project_settings"),
]
