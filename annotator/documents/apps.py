from django.apps import AppConfig
from django.db.models.signals import post_migrate


class DocumentsConfig(AppConfig):
    name = "annotator.documents"

    def ready(self) -> None:
        from annotator.documents.deletions import reserve_ids  # it imports models, which are ready only now

        post_migrate.connect(reserve_ids, sender=self)
