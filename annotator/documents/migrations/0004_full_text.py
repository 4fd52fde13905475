from django.db import migrations

from annotator.documents.fulltext import index


class Migration(migrations.Migration):
    dependencies = [("documents", "0003_library")]

    operations = [
        migrations.RunPython(lambda apps, editor: index.create(), lambda apps, editor: index.drop())
    ]
