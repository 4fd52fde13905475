from django.urls import include, path

from annotator.core.web.languages import set_language
from annotator.operations.health import health
from annotator.scripting import urls as scripting

# Annotation comes first, as nearly every request is a save.
STEPS = ["annotation", "study", "projects", "jobs", "documents", "curation", "agreement", "exchange"]
STEPS += ["library", "learning", "quality", "findings"]

urlpatterns: list[object] = [path("", include(f"annotator.{step}.urls")) for step in STEPS]
urlpatterns += [*scripting.urlpatterns, *scripting.unknown_routes]
urlpatterns += [path("language/", set_language, name="set_language")]
urlpatterns += [path("health/", health, name="health"), path("", include("annotator.accounts.urls"))]

handler400 = "annotator.operations.health.bad_request"
handler500 = "annotator.operations.health.server_error"
