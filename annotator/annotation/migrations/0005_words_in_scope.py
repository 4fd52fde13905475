from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("annotation", "0004_coding_forms")]

    operations = [migrations.AddField("pin", "words_in_scope", models.PositiveIntegerField(null=True))]
