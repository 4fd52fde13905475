import json

import pytest
from django.apps import apps
from django.core.exceptions import PermissionDenied
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from annotator.annotation import handover
from annotator.annotation.models import Mark
from annotator.core.errors import Refused
from annotator.core.storage import stored_files
from annotator.exchange.imports import uploads
from annotator.exchange.releases.services import request_release
from annotator.learning.training.services import Order, request_training
from annotator.projects.models import Project, Role, User
from annotator.projects.services import set_roles
from annotator.study import removal
from annotator.study.deletion import delete_project
from tests.study import Study, after, client_of, run_jobs, span


def database():
    """Every row of every table."""
    models = [
        model for model in apps.get_models(include_auto_created=True) if model._meta.app_label != "sessions"
    ]
    return {model._meta.label: list(model._base_manager.order_by("pk").values()) for model in models}


def annotated(study):
    document = study.document()
    study.round(study.a, study.b)
    study.mark(study.a, after("zulässig."), after("nicht."))
    study.mark(study.b, after("zulässig."))
    study.decide(document, (after("nicht."), True))
    return document


def test_a_removed_person_keeps_their_sheets_under_the_pseudonym(study):
    annotated(study)
    before, session = study.export(annotators=True), client_of(study.a)
    path, manager = study.url(f"people/{study.a.pk}/remove/"), client_of(study.manager)
    assert "cannot be undone" in manager.get(path).text
    assert "stays as annotator-1" in manager.post(path, follow=True).text
    assert study.export(annotators=True) == before
    assert session.get(study.url("queue/")).status_code == 404
    assert session.get(f"/api/v1/sheets/{study.sheet(study.a).pk}/").status_code == 404


def test_a_removed_account_leaves_its_name_in_no_table(study):
    annotated(study)
    study.document("second")
    later = study.round(study.a, study.b)
    set_roles(study.manager, study.a, [Role.ANNOTATOR, Role.EXPERT])
    handover.reassign(study.manager, later, study.a, [study.c])
    manager = client_of(study.manager)
    manager.get(study.url("agreement/"))
    Client().post("/login/", {"username": study.a.user.username, "password": "wrong"})
    marks = Mark.objects.count()

    manager.post(f"/accounts/{study.a.user_id}/remove/")
    assert "student-a" not in json.dumps(database(), default=str)
    assert Mark.objects.count() == marks
    assert "sheets of annotator-1" in manager.get(study.url("activity/")).text


def test_a_name_that_is_a_word_or_part_of_another_changes_only_itself(study):
    person, namesake = study.add("the", Role.EXPERT), study.add("the (2)", Role.EXPERT)
    for member in (person, namesake):
        set_roles(study.manager, member, [Role.EXPERT])
    removal.remove_member(study.manager, person)
    lines = set(study.project.events.values_list("text", flat=True))
    assert {"set the roles of annotator-1 to expert", "set the roles of the (2) to expert"} <= lines


def test_unfinished_sheets_can_be_reassigned_afterwards(study):
    study.document()
    round_ = study.round(study.a)
    manager = client_of(study.manager)
    assert "1 sheet of theirs is unfinished" in manager.get(study.url(f"people/{study.a.pk}/remove/")).text
    removed = removal.remove_member(study.manager, study.a)
    assert f"reassign/{removed.pk}/" in manager.get(study.url(f"rounds/{round_.pk}/")).text
    assert len(handover.reassign(study.manager, round_, removed, [study.b])["moved"]) == 1


def test_a_project_never_loses_its_last_manager(study):
    with pytest.raises(Refused, match="needs a manager"):
        removal.remove_member(study.manager, study.manager)
    with pytest.raises(PermissionDenied):
        removal.remove_member(study.expert, study.a)
    with pytest.raises(Refused, match="Another administrator"):
        removal.remove_account(study.manager.user, study.manager.user)
    administrator = User.objects.create(username="administrator", is_superuser=True)
    removal.remove_account(administrator, study.manager.user)
    assert study.project.members.get(is_manager=True).user == administrator


def test_deleting_a_project_asks_first_and_offers_an_export(study):
    annotated(study)
    manager = client_of(study.manager)
    assert "export/?format=jsonl&amp;annotators=on" in manager.get(study.url("delete/")).text
    assert "Nothing was deleted" in manager.post(study.url("delete/"), {"typed_name": "Other"}).text
    with pytest.raises(PermissionDenied):
        delete_project(study.expert, "Study")
    assert Project.objects.exists()


def test_deleting_a_project_takes_all_its_rows_and_files_and_no_others(
    study, django_capture_on_commit_callbacks
):
    def fill(one):
        annotated(one)
        one.preset()
        one.round(one.a, layer=one.layer("part"))
        one.mark(one.a, [*span("Die Klage", "zulässig."), one.layer("part").labels.first().name])
        request_release(one.manager, "First")
        request_training(one.manager, one.sentences, Order("Own", "punkt", hold_out=0))
        run_jobs()
        assert one.sentences.stored_models.exists() and one.project.releases.exists()
        uploads.receive(one.manager, [SimpleUploadedFile("a.txt", b"Ein Satz.")])

    fill(study)
    rows, files = database(), set(stored_files())
    fill(doomed := Study("Doomed"))
    assert set(stored_files()) > files
    with django_capture_on_commit_callbacks(execute=True):
        assert (
            client_of(doomed.manager).post(doomed.url("delete/"), {"typed_name": "Doomed"}).status_code == 302
        )
    assert database() | {"projects.User": []} == rows | {"projects.User": []}
    assert set(stored_files()) == files
