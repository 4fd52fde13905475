"""What figures cover: the rounds that count, what is left out, and the same figure everywhere."""

import csv
import io
import shutil
import subprocess

import pytest
from django.core.exceptions import PermissionDenied
from django.core.management import call_command

from annotator.agreement import services
from annotator.agreement.output import latex, tables
from annotator.agreement.report import build_report
from annotator.agreement.statistics import statistics_of
from annotator.core.web.filters import score
from annotator.curation.queries import scope_changed
from annotator.curation.sentence_counts import documents_with_changed_scope
from annotator.exchange.releases.services import card_of, request_release
from annotator.jobs.models import Job
from annotator.projects.models import Role
from annotator.study.labels import remove_label
from tests.app.test_agreement import FIRST, SECOND, SENTENCES, downloaded, labelled, row, rows_of, steps_study
from tests.study import TEXT, after, client_of, run_jobs


def released(study, name="v1"):
    request_release(study.manager, name)
    run_jobs()
    return study.project.releases.get(name=name)


def training_and_main(study):
    """They disagree in training, and agree afterwards on another document."""
    for name, second in (("training", after("Kosten")), ("main", after("zulässig"))):
        document = study.document(name)
        study.round(study.a, study.b, name=name, documents=[document.pk])
        study.mark(study.a, after("zulässig"))
        study.mark(study.b, second)
    return list(study.project.rounds.values_list("pk", flat=True))


def test_the_data_card_has_the_pages_figure_although_a_document_is_still_disputed(study):
    training_and_main(study)
    [kappa] = [
        one["row"].value
        for one in client_of(study.manager).get(study.url("agreement/")).context["shown"].overall
        if one["title"] == "Fleiss’ κ"
    ]
    card = card_of(study.manager, released(study))
    assert kappa < 0.5 and f"| each person's latest | Fleiss’ κ | {score(kappa)} | 2 |" in card
    assert "2 documents and 2 annotators" in card and "Rounds that count: training, main." in card


def test_a_card_is_kept_from_someone_who_annotates_a_document_behind_its_figures(study):
    training_and_main(study)
    release, reader = released(study), study.add("reader", Role.EXPERT, Role.ANNOTATOR)
    study.round(reader, documents=[study.project.documents.get(name="training").pk])
    with pytest.raises(PermissionDenied):
        card_of(reader, release)


def test_a_round_that_does_not_count_leaves_every_headline_and_keeps_its_row(study):
    training, main = training_and_main(study)
    client, choice = client_of(study.manager), {"round": [training, main], "counts": [main]}
    assert client.get(study.url("agreement/")).context["shown"].overall[0]["row"].value == 0.5
    for _again in range(2):
        page = client_of(study.manager).post(study.url("agreement/rounds/"), choice, follow=True)
    assert page.context["shown"].overall[0]["row"].value == 1 and "do not count: training." in page.text
    assert study.project.events.filter(text__contains="out of the overall").count() == 1

    rows = rows_of(study.sentences)
    assert row(rows, "strict_f1", round="training")["value"] == 0
    assert row(rows, "strict_f1", pair=["student-a", "student-b"])["value"] == 1
    assert {one["document"] for one in rows} == {None, "main"}
    api = client.get(f"/api/v1{study.url('agreement/')}?layer={study.sentences.pk}").json()["results"]
    assert api == rows and "do not count: training." in api[0]["covers"]
    call_command("agreement", "Study", stdout=(printed := io.StringIO()))
    card = card_of(study.manager, released(study))
    assert "| each person's latest | Strict F1 | 1.000 | 1 |" in card
    for text in (card, printed.getvalue(), downloaded(client.get(study.url("agreement/?format=latex")))):
        assert "Rounds that do not count: training." in text
    assert "training: 1, main: 1" in downloaded(client.get(study.url("agreement/?format=svg")))

    services.choose_rounds(study.manager, {main: False})
    assert "in the rounds that count, no document" in client.get(study.url("agreement/?tab=rounds")).text
    services.choose_rounds(study.manager, {training: True, main: True})
    assert row(rows_of(study.sentences), "strict_f1")["value"] == 0.5


def test_csv_and_latex_give_the_tolerance_after_the_released_columns(study):
    training_and_main(study)
    client = client_of(study.expert)
    head, first, *_ = csv.reader(
        io.StringIO(downloaded(client.get(study.url("agreement/?format=csv&tolerance=5"))))
    )
    old = "layer,label,measure,round,pair,document,group,value,low,high,documents,reason"
    assert (",".join(head), first[12]) == (old + ",tolerance,covers", "5")
    assert "The tolerance is 5 words." in downloaded(
        client.get(study.url("agreement/?format=latex&tolerance=5"))
    )


def test_documents_that_are_left_out_are_named_with_their_count(study):
    study.document("alone", annotators={"x": {"sentences": SENTENCES}})
    documents = study.load({"name": "done"}, {"name": "half"}, {"name": "untouched"})
    study.round(study.a, study.b, study.c, documents=[one.pk for one in documents])
    for person, document in ((study.a, documents[0]), (study.b, documents[0]), (study.a, documents[1])):
        study.mark(person, document=document)
    coverage = build_report(study.sentences, 2).coverage
    assert [one.names for one in coverage.notices] == [["half", "untouched"], ["done"], ["alone"]]
    page = client_of(study.expert).get(study.url("agreement/")).text
    assert "2 documents are left out until" in page and "half, untouched" in page


def test_statistics_name_pending_documents_in_a_layer_without_a_scope(study):
    study.document("final", sentences=SENTENCES, **labelled("t", "x", "", ""))
    sheets = {"p": labelled("t", "x", "", ""), "q": labelled("t", "", "", "x")}
    study.document("disputed", sentences=SENTENCES, annotators=sheets)
    client = client_of(study.expert)
    page = client.get(study.url("statistics/")).text
    assert "1 document has no final gold" in page and "disputed" in page
    assert "t,pending,,1,," in downloaded(client.get(study.url("statistics/?format=csv")))
    assert "1 document has no final gold" in downloaded(client.get(study.url("statistics/?format=svg")))


def test_a_layer_scoped_twice_over_keeps_the_documents_without_the_outer_label(study):
    study.preset()
    innermost = study.layer("steps").labels.filter(derived=False).first()
    layer = study.project.layers.create(name="inner", kind="multi", scope=innermost)
    layer.labels.create(name="x", colour="#000000")
    merits = {"part": [[0, len(TEXT), "merits"]]}
    inside = merits | {"steps": [[*FIRST, innermost.name]], "inner": [[*FIRST, "x"]]}
    study.document("inside", sentences=SENTENCES, labels=inside)
    study.document("no step", sentences=SENTENCES, labels=merits | {"steps": []})
    study.document("no merits", sentences=SENTENCES, labels={"part": [[0, len(TEXT), "facts"]]})
    study.document("steps to come", sentences=SENTENCES, labels=merits)
    found = statistics_of(layer, ())
    assert found.totals() == {"documents": 3, "documents_in_scope": 1, "sentences": 9, "in_scope": 1}
    assert found.extent.left_out["pending"].names == ["steps to come"]


@pytest.mark.parametrize("change", ["correction", "merge"])
def test_a_pinned_scope_that_gold_has_left_gets_a_notice(study, change):
    document = steps_study(study)
    steps, client = study.layer("steps"), client_of(study.expert)
    study.decide(document, (*SECOND, ["necessity"]), layer=steps)

    def noticed():
        pages = (
            client.get(study.url(f"{page}/?layer={steps.pk}")).text for page in ("agreement", "statistics")
        )
        found = {"gold now gives another scope" in page for page in pages}
        return found | {scope_changed(steps.pins.get()), bool(documents_with_changed_scope(steps))}

    assert noticed() == {False}
    if change == "merge":
        remove_label(study.manager, study.label("facts"), study.label("merits"))
    else:
        study.decide(document, (*FIRST, ["merits"]), layer=study.layer("part"))
    assert noticed() == {True}


def test_many_annotators_on_few_documents_become_a_job(study):
    study.document(annotators={f"p{n}": {"sentences": SENTENCES} for n in range(200)})
    assert isinstance(services.report_for(study.manager, study.sentences, 2), Job)


@pytest.mark.parametrize("encoding", ["", r"\usepackage[T1]{fontenc}"])
def test_the_latex_compiles_whatever_the_names(study, tmp_path, encoding):
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed")
    names = [r"50% & \input{x}", "[a]_#$^~", "*«Prüfung» „§ 5“", "Łódź ąę", "κ≤Ω права 法 🙂", "ẞ ǰ ½ !`"]
    sheet = {"labels": {"a_b & [c]": [[*FIRST, name] for name in names]}}
    study.document("[x] 100%", sentences=SENTENCES, annotators={"[p]": sheet, "q\u2009\\": sheet})
    table = "".join(tables.as_latex([build_report(layer, 2) for layer in study.project.layers.all()]))
    table += latex.escaped("".join(map(chr, range(0x500))) + "".join(map(chr, range(0x2000, 0x20B0))))
    head = rf"\documentclass{{article}}{encoding}\usepackage{{booktabs,longtable}}\begin{{document}}"
    (tmp_path / "paper.tex").write_text(f"{head}\n{table}\n\\end{{document}}", encoding="utf-8")
    # DVI, as a PDF needs every font's shapes, which a small TeX installation would generate first.
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-output-format=dvi", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=120)
    assert done.returncode == 0, done.stdout.decode(errors="replace")[-1500:]
    assert "Prüfung" in table
