"""The queries that bypass the ORM give what the ORM gives."""

import pytest
from django.db import IntegrityError, transaction
from django.forms.models import model_to_dict

from annotator.core.fast_queries import fetch, insert, update
from annotator.exchange.models import Upload
from annotator.jobs.models import Job
from annotator.projects.models import Member, Project


def test_a_row_and_its_relatives_are_written_and_read_as_by_the_orm(db, django_assert_num_queries):
    project = Project.objects.create(name="Größe")
    insert(Job(project=project, title="„Eins“", slow=True, arguments={"ü": [1, None]}))
    job = Job.objects.get()
    job.progress, job.heartbeat, job.title = 0.5, project.created_at, "not saved"
    update(job, ["progress", "heartbeat"])
    job.refresh_from_db()
    assert (job.title, job.progress, job.heartbeat) == ("„Eins“", 0.5, project.created_at)

    found = fetch(Job, "project", lock=True, project=project.pk, title="„Eins“")
    with django_assert_num_queries(0):
        assert model_to_dict(found) == model_to_dict(job) and found.slow is True
        assert model_to_dict(found.project) == model_to_dict(project)
    assert fetch(Job, project=project.pk, title="Zwei") is None


def test_a_uuid_comes_back_as_one(db):
    member = Project.objects.create(name="P").members.create(name="m")
    upload = member.uploads.create(names=[], large=False)
    assert fetch(Upload, pk=upload.pk).key == upload.key


def test_a_failure_is_one_of_djangos_exceptions(db):
    project = Project.objects.create(name="P")
    insert(Member(project=project, name="twice"))
    with pytest.raises(IntegrityError), transaction.atomic():
        insert(Member(project=project, name="twice"))
