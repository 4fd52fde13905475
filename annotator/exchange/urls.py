from django.urls import path

from annotator.exchange import views
from annotator.exchange.methods.views import methods_page

urlpatterns = [
    path("projects/<int:project_id>/upload/", views.upload, name="upload"),
    path("projects/<int:project_id>/export/", views.export, name="export"),
    path("projects/<int:project_id>/upload/<int:upload_id>/", views.upload_report, name="upload_report"),
    path("projects/<int:project_id>/methods/", methods_page, name="methods"),
    path("projects/<int:project_id>/releases/", views.releases, name="releases"),
    path("projects/<int:project_id>/releases/compare/", views.compare_releases, name="compare_releases"),
    path("projects/<int:project_id>/releases/<int:release_id>/", views.release, name="release"),
    path(
        "projects/<int:project_id>/releases/<int:release_id>/zip/",
        views.download_release,
        name="download_release",
    ),
]
