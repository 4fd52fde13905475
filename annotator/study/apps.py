from django.apps import AppConfig
from django.utils import translation

from segmenters import translation as library


class StudyConfig(AppConfig):
    name = "annotator.study"

    def ready(self) -> None:
        from annotator.core.web.languages import thousands  # it imports models, which are ready only now

        library.use(library.Translator(translation.gettext, translation.ngettext, thousands))
