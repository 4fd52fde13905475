from django.urls import path

from annotator.exchange import views

urlpatterns = [
    path("projects/<int:project_id>/upload/", views.upload, name="upload"),
    path("projects/<int:project_id>/export/", views.export, name="export"),
]
