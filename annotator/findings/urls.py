from django.urls import include, path

from annotator.findings import views
from annotator.findings.samples import views as samples

in_project = [
    path("samples/", samples.samples, name="samples"),
    path("samples/new/", samples.new_sample, name="new_sample"),
    path("samples/<int:sample_id>/", samples.sample, name="one_sample"),
    path("samples/<int:sample_id>/delete/", samples.delete_sample, name="delete_sample"),
    path("findings/", views.findings, name="findings"),
    path("findings/ask/", views.ask, name="ask"),
    path("findings/documents/", views.documents, name="finding_documents"),
    path("findings/<int:finding_id>/", views.finding, name="finding"),
    path("findings/<int:finding_id>/delete/", views.delete_finding, name="delete_finding"),
]
urlpatterns = [path("projects/<int:project_id>/", include(in_project))]
