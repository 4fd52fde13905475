import pytest

from annotator.core.errors import Conflict
from annotator.exchange.exports import records as exporting
from annotator.formats.writing import FORMATS
from annotator.projects.models import Role
from annotator.study import finishing
from tests.study import after, client_of


def test_export_before_any_gold_explains_itself(study):
    study.document()
    response = client_of(study.manager).get(study.url("export/?format=jsonl"))
    assert response.status_code == 409
    assert "nothing to export yet" in response.text


@pytest.mark.parametrize("name", [name for name in FORMATS if name != "iob"])  # that one needs spans
def test_a_download_states_its_length_and_names_nobody(study, name):
    study.document()
    study.round(study.a)
    study.mark(study.a, after("zulässig"))
    response = client_of(study.expert).get(study.url(f"export/?format={name}&annotators=on"))
    content = b"".join(response.streaming_content)
    assert int(response["Content-Length"]) == len(content) > 0
    assert b"student-a" not in content


def test_an_export_that_fails_halfway_is_an_error_and_no_file(study, monkeypatch):
    study.document(sentences=[[0, 23]])
    whole = exporting.records

    def failing(*arguments):
        yield from whole(*arguments)
        raise OSError("The disk is gone.")

    monkeypatch.setattr(exporting, "records", failing)
    client = client_of(study.manager)
    client.raise_request_exception = False
    response = client.get(study.url("export/?format=jsonl"))
    assert response.status_code == 500
    assert "Content-Disposition" not in response


def test_whoever_exports_others_marks_cannot_reopen_their_sheet(study):
    both = study.add("both", Role.ANNOTATOR, Role.EXPERT)
    study.document()
    study.round(study.a, both)
    study.mark(study.a, after("zulässig"))
    sheet = study.mark(both, after("nicht"))
    list(exporting.export(both, "jsonl", annotators=True))
    with pytest.raises(Conflict):
        finishing.reopen(both, sheet)
