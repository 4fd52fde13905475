from django.apps import AppConfig
from django.utils import translation

from segmenters import language


class StudyConfig(AppConfig):
    name = "annotator.study"

    def ready(self) -> None:
        from annotator.languages import thousands  # it imports models, which are ready only now

        language.use(language.Translator(translation.gettext, translation.ngettext, thousands))
