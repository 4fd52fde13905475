from django.urls import include, path

STEPS = ["study", "projects", "jobs", "documents", "annotation", "curation", "agreement", "exchange"]

urlpatterns = [path("", include(f"annotator.{step}.urls")) for step in STEPS]
