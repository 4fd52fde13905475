"""Deleted documents come back exactly as they were, whatever happened meanwhile."""

import pytest
from django.apps import apps
from django.utils import timezone

from annotator.annotation.blindness import glance
from annotator.annotation.models import WorkTime
from annotator.core.errors import Conflict
from annotator.documents.filters import Filter
from annotator.documents.models import DeletedBatch
from annotator.documents.search import documents_with
from annotator.library.bin import services as binning
from annotator.projects.models import Role
from annotator.study.labels import remove_label
from annotator.study.removal import remove_member
from tests.app.test_permissions import World
from tests.coding import Coding
from tests.study import client_of, run_jobs, span

# A stored report is a cache, and a metadata value gets a new id.
BESIDE_THE_POINT = {"Event", "Job", "Session", "User", "StoredReport", "MetaValue"}


def everything():
    tables = (
        one for one in apps.get_models(include_auto_created=True) if one.__name__ not in BESIDE_THE_POINT
    )
    return {table._meta.label: list(table._base_manager.order_by("pk").values()) for table in tables}


def all_ids(study):
    return list(study.project.documents.values_list("pk", flat=True))


def restore(study):
    return binning.restore_documents(study.manager, study.project.deletions.get().pk)


@pytest.mark.parametrize("as_job", [False, True])
def test_restoring_gives_back_every_row(study, monkeypatch, as_job):
    monkeypatch.setattr(binning, "WITHOUT_A_JOB", 0 if as_job else 400)
    coding = Coding(study)
    coding.round({"outcome": "denied", "remark": "spät"}, {"outcome": "other"})
    coding.decide(outcome="denied")
    if not as_job:
        World(study)  # models, predictions, suggestions and a release
    now = timezone.now()
    WorkTime.objects.create(member=study.a, sheet=study.sheet(study.a), day="2019-03-01", until=now)
    before, hits = everything(), documents_with(study.project, "Klägerin").count()
    assert bool(binning.delete_documents(study.manager, all_ids(study))) == as_job
    run_jobs()
    assert not study.project.documents.exists() and not study.a.sheets.exists()
    assert study.a.work_times.filter(day="2019-03-01").exists()  # people are paid by it
    for page in ("", "documents/", "documents/bin/", "agreement/", "rounds/", "models/", "releases/"):
        assert client_of(study.manager).get(study.url(page)).status_code == 200
    restore(study)
    run_jobs()
    assert everything() == before
    assert documents_with(study.project, "Klägerin").count() == hits > 0


def test_the_page_says_what_would_go_but_not_on_hidden_documents(study):
    coding = Coding(study)
    coding.round({"outcome": "denied"}, {"outcome": "denied"}, None)
    loss = client_of(study.manager).get(study.url(f"documents/delete/?filter={Filter()}")).context["loss"]
    assert loss.lines == [("Finished sheets", 2), ("Sheets not begun", 1)]
    blind = study.add("blind", *Role)
    study.round(blind)
    loss = binning.loss_of(glance(blind), all_ids(study))
    assert (loss.lines, loss.hidden) == ([], 1)


def test_nothing_may_pass_the_bin_by(study):
    study.preset()
    study.document(sentences=[span("Die", "zulässig.")])
    study.round(study.a, layer=study.layer("part"))
    sheet = study.mark(study.a, [*span("Die", "zulässig."), "facts"])
    sheet.changes.create(key="x", text="gave the sheet to student-a")
    binning.delete_documents(study.manager, all_ids(study))
    with pytest.raises(Conflict, match="in the bin"):
        remove_label(study.manager, study.label("facts"), study.label("merits"))
    remove_member(study.manager, study.a)
    assert "student-a" not in DeletedBatch.objects.get().rows
    study.document(text="Ein anderer Text.")
    with pytest.raises(Conflict, match="Another document is named “urteil”"):
        restore(study)
    deletion = study.project.deletions.get()
    binning.delete_for_good(study.manager, deletion.pk)
    with pytest.raises(Conflict, match="no longer in the bin"):
        binning.restore_documents(study.manager, deletion.pk)
    remove_label(study.manager, study.label("facts"), study.label("merits"))


def test_rows_whose_round_went_meanwhile_stay_away(study):
    document = study.document()
    round_ = study.round(study.a, study.b)
    study.mark(study.a, finish=False)
    binning.delete_documents(study.manager, [document.pk])
    round_.delete()
    restore(study)
    assert all_ids(study) == [document.pk] and not document.sheets.exists()
