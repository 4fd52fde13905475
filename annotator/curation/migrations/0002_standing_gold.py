"""Final gold stands against later sheets, and a decision knows the rounds that it has weighed."""

from collections import defaultdict

from django.db import migrations, models
from django.db.models import F


def describe_what_is_stored(apps, schema_editor):
    Gold, Decision = apps.get_model("curation", "Gold"), apps.get_model("curation", "Decision")
    Gold.objects.filter(standing__isnull=False).update(is_imported=True)

    sheets = defaultdict(list)
    rows = apps.get_model("annotation", "Sheet").objects.order_by("pk")
    for row in rows.values("pk", "document", "layer", "member", "round", "state", "round__created_at"):
        sheets[row["document"], row["layer"]].append(row)

    for gold in list(Gold.objects.filter(ready=True).only("document", "layer", "closed_rounds")):
        found = sheets[gold.document_id, gold.layer_id]
        finished = [row for row in found if row["state"] == "finished"]
        if any(
            row["state"] in ("waiting", "begun") and row["round"] not in gold.closed_rounds for row in found
        ):
            finished = [row for row in finished if row["round"] in gold.closed_rounds]
        if not finished:
            continue
        Gold.objects.filter(pk=gold.pk).update(
            sheets=sorted({row["member"]: row["pk"] for row in finished}.values())
        )
        if len({row["member"] for row in finished}) == 1:  # a lone sheet that is gold stays gold
            Gold.objects.filter(pk=gold.pk, final=True, standing__isnull=True).update(
                standing=F("marks"), standing_since=F("revision")
            )
        for pk, made in Decision.objects.filter(gold=gold.pk).values_list("pk", "created_at"):
            rounds = {row["round"] for row in finished if row["round__created_at"] <= made}
            Decision.objects.filter(pk=pk).update(rounds=sorted(rounds))


class Migration(migrations.Migration):
    dependencies = [("curation", "0001_initial"), ("annotation", "0002_wording")]

    operations = [
        migrations.RenameModel("Census", "SentenceCounts"),
        migrations.AlterField(
            "sentencecounts",
            "document",
            models.OneToOneField(
                "documents.document",
                models.CASCADE,
                primary_key=True,
                related_name="sentence_counts",
                serialize=False,
            ),
        ),
        migrations.RenameField("gold", "imported", "standing"),
        migrations.AddField("gold", "standing_since", models.PositiveIntegerField(default=0)),
        migrations.AddField("gold", "is_imported", models.BooleanField(default=False)),
        migrations.AddField("gold", "awaits_confirmation", models.BooleanField(default=False)),
        migrations.AddField("gold", "sheets", models.JSONField(default=list)),
        migrations.AddField("decision", "rounds", models.JSONField(default=list)),
        migrations.AddField("comment", "detail", models.JSONField(default=list)),
        migrations.AddField("comment", "revision", models.PositiveIntegerField(default=0)),
        migrations.RunPython(describe_what_is_stored),
    ]
