from django.urls import path

from annotator.documents import views

urlpatterns = [path("projects/<int:project_id>/search/", views.search, name="search")]
