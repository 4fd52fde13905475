from django.apps import AppConfig
from django.utils import translation

from segmenters import language


class StudyConfig(AppConfig):
    name = "annotator.study"

    def ready(self) -> None:
        language.use(translation)
