import io
import zlib

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from annotator.exchange.imports import uploads
from annotator.exchange.imports.workload import MAX_INLINE, is_light
from annotator.exchange.models import Upload
from tests.formats.making import zipped
from tests.formats.making_pdfs import decision, pdf
from tests.study import client_of

CZECH = "Stěžovatel podal stížnost, byť pozdě."


@pytest.fixture(autouse=True)
def storage(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path


def send(study, files):
    client = client_of(study.manager)
    given = [SimpleUploadedFile(name, data) for name, data in files.items()]
    return client, client.post(study.url("upload/"), {"files": given}).url


def texts(study):
    return dict(study.project.documents.values_list("name", "source__text"))


def test_the_manager_picks_the_encoding_from_samples(study):
    files = {
        "a.txt": CZECH.encode("cp1250"),
        "b.txt": CZECH.encode(),
        "c.csv": f"text\n{CZECH}".encode("cp1250"),
    }
    client, url = send(study, files)
    offered = client.get(url).context["form"].encodings()
    assert offered["count"] == 2
    assert [name for name, _, sample in offered["choices"] if sample == CZECH] == ["cp1250"]
    client.post(url, {"confirm": "", "encoding": "cp1250"})
    assert texts(study) == {}
    form = client.get(url).context["form"]
    client.post(url, {"confirm": "", **{field.name: field.value() for field in form if field.value()}})
    assert texts(study) == dict.fromkeys("abc", CZECH)


def test_the_preview_says_what_left_a_pdf_and_can_keep_it(study):
    client, url = send(study, {"a.pdf": decision()})
    page = client.get(url).text
    assert "Took out 3 page numbers" in page and "Moved 2 footnotes" in page and "[1] Vgl. oben." in page
    assert "Took out" not in client.post(url, {"keep_everything": "on"}, follow=True).text
    client.post(url, {"confirm": "", "keep_everything": "on"})
    assert "- 2 -" in texts(study)["a"]


def test_the_command_has_both_settings(study, tmp_path):
    (tmp_path / "a.txt").write_bytes(CZECH.encode("cp1250"))
    (tmp_path / "b.pdf").write_bytes(decision())
    flags = ["--encoding", "Windows-1250", "--keep-everything"]
    call_command("import_corpus", study.project.name, str(tmp_path), *flags, stdout=io.StringIO())
    assert texts(study)["a"] == CZECH and "- 2 -" in texts(study)["b"]


def test_the_work_decides_what_is_left_to_a_job_and_not_the_size(study):
    swollen = zipped({"[Content_Types].xml": "", "word/document.xml": bytes(MAX_INLINE)})
    stream = b"%PDF-1.4\nstream\n" + zlib.compress(bytes(MAX_INLINE))
    many = zipped({f"{number}.txt": "Satz." for number in range(200)})
    for heavy in (swollen, zipped({"a.docx": swollen}), stream, pdf(*[["Satz."]] * 100), many):
        assert len(heavy) < 30_000 and not is_light([heavy])
    assert is_light([decision(), zipped({"a.txt": "Satz."}), b"PK damaged", b"%PDF- damaged"])
    client, url = send(study, {"a.docx": swollen})
    assert "/jobs/" in client.get(url).url


def test_progress_is_the_share_of_a_zip_that_is_read(study):
    members = {f"{folder}/{number:03}.txt": "Satz." for number in range(280) for folder in ("a", "__MACOSX")}
    send(study, {"a.zip": zipped(members)})
    heard = []
    uploads._examine(Upload.objects.get(), lambda fraction, name: heard.append(fraction))
    assert heard == pytest.approx([number / 280 for number in range(1, 281)])
