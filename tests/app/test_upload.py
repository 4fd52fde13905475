import json
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from annotator.core.storage import stored_files
from annotator.exchange.imports import uploads
from annotator.exchange.models import Upload
from tests.study import TEXT, client_of, run_jobs


@pytest.fixture(autouse=True)
def storage(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path


def send(study, **files):
    given = [SimpleUploadedFile(name.replace("_", "."), text.encode()) for name, text in files.items()]
    client = client_of(study.manager)
    return client, client.post(study.url("upload/"), {"files": given}).url


def test_nothing_is_stored_until_the_manager_confirms(study):
    line = {"name": "u", "text": TEXT, "annotators": {"coder-1": {"sentences": [[0, 23], [24, 60]]}}}
    client, url = send(study, a_jsonl=json.dumps(line), empty_txt="")
    broken, sound = client.get(url).context["page"]
    assert (broken["name"], bool(broken["error"])) == ("empty.txt", True)
    assert (sound["documents"], sound["sheet_marks"], sound["annotators"]) == (1, 2, ["coder-1"])
    assert not study.project.documents.exists()
    assert "1 file could not be imported" in client.post(url, {"confirm": ""}, follow=True).text
    assert study.project.documents.get().sheets.count() == 1
    assert list(stored_files("uploads")) == []


def test_a_name_that_another_text_has_shows_before_the_import(study):
    study.document("urteil")
    client, url = send(study, urteil_txt="Anders.")
    assert "another text has this name" in client.get(url).text


def test_changed_settings_are_shown_before_they_are_imported(study):
    client, url = send(study, all_jsonl=json.dumps({"id": 1, "text": TEXT, "label": [[0, 23, "S"]]}))
    confirm = {"confirm": "", "spans_are_sentence_ends": "on"}
    assert client.post(url, confirm, follow=True).context["page"][0]["layers"] == ["sentences"]
    assert not study.project.documents.exists()
    client.post(url, confirm)
    assert study.export()[0]["sentences"][0] == [0, 23]


def test_a_large_upload_is_read_and_imported_by_jobs_and_resumes_after_a_cancel(study):
    client, url = send(study, **{f"{n}_txt": f"Satz {n}." for n in range(uploads.MAX_INLINE_FILES + 1)})
    assert "/jobs/" in client.get(url).url
    run_jobs()
    client.post(url, {"confirm": ""})
    client.post(client.get(url).url + "cancel/")
    assert "was interrupted" in client.get(url).text
    client.post(url)
    run_jobs()
    assert "The import is done" in client.get(url).text
    assert study.project.documents.count() == uploads.MAX_INLINE_FILES + 1


def test_a_small_file_with_many_sheets_is_imported_by_a_job(study):
    coders = {name: {"sentences": []} for name in "abcde"}
    lines = (json.dumps({"name": str(number), "text": "Ja.", "annotators": coders}) for number in range(60))
    client, url = send(study, a_jsonl="\n".join(lines))
    assert client.get(url).context["documents"] == 60
    client.post(url, {"confirm": ""})
    assert "/jobs/" in client.get(url).url


def test_discarded_and_forgotten_uploads_leave_no_file(study):
    client, url = send(study, a_txt="Eins.")
    send(study, b_txt="Zwei.")
    client.post(url, {"discard": ""})
    assert len(list(stored_files("uploads"))) == 1
    Upload.objects.update(created_at=timezone.now() - timedelta(days=2))
    client.get(study.url("upload/"))
    assert list(stored_files("uploads")) == []


def test_only_a_manager_uploads(study):
    _, url = send(study, a_txt="Eins.")
    for address in (study.url("upload/"), url):
        assert client_of(study.expert).post(address, {"confirm": ""}).status_code == 403


def test_brats_pair_and_a_coding_table_arrive_in_any_order(study):
    files = {
        "c_csv": "document;coder;outcome\nu;;won\n",
        "u_txt": "Der BGH.",
        "u_ann": "T1\tcourt 4 7\tBGH\n",
    }
    client, url = send(study, **files)
    assert [line["error"] for line in client.get(url).context["page"]] == [None, None]
    shown = {field.name: field.value() or "" for field in client.get(url).context["form"]}
    client.post(url, shown | {"confirm": ""})
    [line] = study.export()
    assert (line["spans"], line["values"]) == ({"entity": [[4, 7, "court"]]}, {"coding": {"outcome": "won"}})
