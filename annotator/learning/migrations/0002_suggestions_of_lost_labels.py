"""A merge of labels during a suggestion job could leave marks of a label that is gone, and such a sheet
never opened. Nothing recorded what the label was merged into, so these marks go."""

from typing import Any

from django.db import migrations


def repair(apps: Any, schema_editor: Any) -> None:
    alive = {0, *apps.get_model("projects", "Label").objects.values_list("pk", flat=True)}  # 0: a boundary
    for stored in apps.get_model("annotation", "Suggestions").objects.iterator(100):
        marks, doubts = ([one for one in some if one[2] in alive] for some in (stored.marks, stored.doubts))
        if lost := len(stored.marks) - len(marks):
            apps.get_model("projects", "Event").objects.create(
                project_id=stored.round.project_id,
                text=f"dropped {lost} suggestions on {stored.document.name}, as their label no longer exists",
            )
        if (marks, doubts) != (stored.marks, stored.doubts):
            stored.marks, stored.doubts = marks, doubts
            stored.save(update_fields=["marks", "doubts"])


class Migration(migrations.Migration):
    dependencies = [("learning", "0001_initial"), ("annotation", "0003_mark_detail")]

    operations = [migrations.RunPython(repair, migrations.RunPython.noop)]
