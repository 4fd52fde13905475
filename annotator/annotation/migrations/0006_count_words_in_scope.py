import re

from django.db import migrations

WORD_START = re.compile(r"(?<![^\W_])[^\W_]")


def count(apps, schema_editor):
    pins = apps.get_model("annotation", "Pin").objects.filter(scope__isnull=False)
    texts = apps.get_model("documents", "Source").objects.values_list("text", flat=True)
    for pk, document, scope in list(pins.values_list("pk", "document", "scope")):
        text = texts.get(pk=document)
        pins.filter(pk=pk).update(words_in_scope=sum(len(WORD_START.findall(text, *span)) for span in scope))


class Migration(migrations.Migration):
    dependencies = [("annotation", "0005_words_in_scope")]

    operations = [migrations.RunPython(count, migrations.RunPython.noop)]
