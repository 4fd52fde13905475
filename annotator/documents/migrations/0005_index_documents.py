from django.db import migrations

from annotator.core.id_sets import in_parts, insert_rows
from annotator.documents import metadata
from annotator.documents.fulltext import index


def index_documents(apps, schema_editor):
    keys, documents = apps.get_model("documents", "MetaKey"), apps.get_model("documents", "Document")
    apps.get_model("documents", "MetaValue").objects.all().delete()
    for project in apps.get_model("projects", "Project").objects.values_list("pk", flat=True):
        ids = documents.objects.filter(project=project).order_by("pk").values_list("pk", flat=True)
        for part in in_parts(ids, 500):
            found = documents.objects.filter(pk__in=part).order_by("pk").values_list("pk", "meta")
            metas = {pk: dict(sorted(meta.items())) for pk, meta in found}  # the same on both databases
            known = metadata.key_ids(keys.objects, project, metas.values())
            rows = [row for pk, meta in metas.items() for row in metadata.value_rows(pk, meta, known)]
            insert_rows("documents_metavalue", metadata.COLUMNS, rows)
    index.rebuild()


class Migration(migrations.Migration):
    dependencies = [("documents", "0004_full_text")]

    operations = [migrations.RunPython(index_documents, migrations.RunPython.noop)]
