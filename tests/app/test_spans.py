"""Layers of spans: setting them up, changing a sheet, merging labels, and files."""

import json

import pytest

from annotator.annotation.marks import marks_of
from annotator.annotation.suggestions import store_suggestions
from annotator.core.errors import Refused
from annotator.curation import services as curation
from annotator.exchange.imports.storing import import_records
from annotator.exchange.releases.changes import LayerChange, compare
from annotator.exchange.releases.services import card_of
from annotator.formats import scheme_json
from annotator.formats.reading import read_bytes
from annotator.kinds.marks import Suggestion
from annotator.projects.layers import add_scheme, scheme_of
from annotator.study.labels import remove_label
from tests.app.test_releases import make
from tests.span_study import BGB, BGH, BGH_LONG, LAW, LAW_SHORT, SCHEME, TEXT, SpanStudy, at
from tests.study import Study, client_of

pytestmark = pytest.mark.django_db


@pytest.fixture
def spans():
    return SpanStudy()


def test_a_manager_sets_up_a_layer_with_labels_for_links():
    study = Study()
    client = client_of(study.manager)
    client.post(study.url("layers/new/"), {"name": "entity", "kind": "spans"})
    address = study.url(f"layers/{study.layer('entity').pk}/labels/new/")
    for query in ("", "?role=link"):  # a span's label and a link's may have one name
        assert client.post(address + query, {"name": "cites", "colour": "#112233"}).status_code == 302
    assert client.post(address + "?role=other", {"name": "x", "colour": "#112233"}).status_code == 200
    [layer] = json.loads(scheme_json.write(scheme_of(study.project)))["layers"]
    assert [[one["name"] for one in layer[key]] for key in ("labels", "links")] == [["cites"], ["cites"]]
    assert "Add a label for links" in client.get(study.url("layers/")).text


def test_spans_touch_nest_and_stack_and_equal_ones_are_one(spans):
    spans.begin(spans.a)
    stacked, touching = (*BGH[:2], "statute"), (BGB[1], BGB[1] + 4, "statute")
    spans.draw(
        spans.a, LAW_SHORT, BGB, BGH, stacked, touching, (BGH, LAW_SHORT, "applies"), LAW, finish=False
    )
    assert spans.sheet_of(spans.a) == {LAW, BGB, BGH, stacked, touching, (BGH, LAW, "applies")}


def test_links_follow_a_moved_or_relabelled_span_and_go_with_a_removed_one(spans):
    spans.begin(spans.a)
    spans.draw(spans.a, LAW, BGH, (BGH, LAW, "applies"), (LAW, BGH, "cites"), finish=False)
    moved = (*BGH_LONG[:2], "party")
    spans.send(spans.a, spans.change(moved) | {"detail": list(spans.marked(BGH)[:3])})
    assert spans.sheet_of(spans.a) == {LAW, moved, (moved, LAW, "applies"), (LAW, moved, "cites")}
    spans.send(spans.a, spans.change((LAW, moved, "cites"), on=False))
    assert spans.sheet_of(spans.a) == {LAW, moved, (moved, LAW, "applies")}
    spans.send(spans.a, spans.change(LAW, on=False))
    assert spans.sheet_of(spans.a) == {moved}
    assert spans.sheet(spans.a).changes.first().text == "removed a span of statute with 1 link"


@pytest.mark.parametrize(
    ("mark", "fault"),
    [
        ((BGH, BGH, "applies"), {}),
        ((BGH, LAW, "applies"), {}),
        ((BGH, BGB, "applies"), {"detail": [1, "a", None, 2]}),
        ((BGH, BGB, "applies"), {"detail": []}),
        ((BGH, BGB, "court"), {}),
        ((BGH, (0, 10**30, "court"), "applies"), {}),
        ((*BGH[:2], "applies"), {}),
        ((3, 3, "court"), {}),
        (BGH, {"detail": [-1, 4, True]}),
        (BGH, {"kind": "label"}),
    ],
)
def test_an_impossible_change_is_refused_and_changes_nothing(spans, mark, fault):
    spans.begin(spans.a)
    spans.draw(spans.a, BGH, BGB, finish=False)
    assert spans.send(spans.a, spans.change(mark) | fault, status=400)["error"]["code"] == "invalid_change"
    assert spans.sheet_of(spans.a) == {BGH, BGB}


def test_a_scoped_layer_takes_only_spans_in_its_scope():
    study = SpanStudy()
    scheme = [
        {"name": "part", "kind": "single", "labels": [{"name": "merits"}]},
        {**SCHEME["layers"][0], "name": "inner", "labels": [{"name": "x"}], "links": []}
        | {"scope": {"layer": "part", "label": "merits"}},
    ]
    add_scheme(study.manager, scheme_json.read(json.dumps({"version": 2, "layers": scheme}).encode()))
    cut = TEXT.index("\n")
    sentences = [[0, cut], [cut + 1, len(TEXT)]]
    study.load(
        {"name": "urteil", "text": TEXT, "sentences": sentences, "labels": {"part": [[0, cut, "merits"]]}}
    )
    study.entity = study.layer("inner")
    round_ = study.begin(study.a)
    inside, across = (*LAW[:2], "x"), (*at("BGH.\nDie"), "x")
    marks = [Suggestion(*study.marked(one)[:3], 0.9) for one in (inside, across)]
    store_suggestions(study.manager, round_, study.doc, study.entity, "mine", marks)
    assert [one.mark for one in round_.suggestions.get().marks] == [study.marked(inside)]
    study.send(study.a, study.change(across), status=400)
    study.draw(study.a, inside)
    assert study.gold_marks() == {inside}


def test_outside_suggestions_bring_their_links(spans):
    round_, client = spans.begin(spans.a), client_of(spans.manager)
    marks = [spans.change(one) for one in (LAW, LAW_SHORT, BGH, (BGH, LAW_SHORT, "applies"))]
    address = f"/api/v1/projects/{spans.project.pk}/rounds/{round_.pk}/suggestions/"
    sent = {"document": spans.doc.pk, "layer": spans.entity.pk, "model": "mine"}
    assert client.post(address, {**sent, "marks": marks[2:]}, "application/json").status_code == 400
    assert client.post(address, {**sent, "marks": marks}, "application/json").json() == {"sheets": 1}
    client_of(spans.a).get(f"/api/v1/sheets/{spans.sheet(spans.a).pk}/")
    assert spans.sheet_of(spans.a) == {LAW, BGH, (BGH, LAW, "applies")}


def test_merging_a_label_rewrites_links_and_leaves_no_doubled_span(spans):
    party = (*BGH[:2], "party")
    round_ = spans.begin(spans.a, spans.b)
    suggested = [
        Suggestion(*m[:3], 1, m.detail) for m in map(spans.marked, (party, LAW, (party, LAW, "cites")))
    ]
    store_suggestions(spans.manager, round_, spans.doc, spans.entity, "mine", suggested)
    agreed = [LAW, BGH, (BGH, LAW, "applies")]
    spans.draw(spans.a, *agreed, party, (party, LAW, "applies"), (party, BGH, "cites"))
    spans.draw(spans.b, *agreed)
    place = spans.verdict((party, LAW, "applies"), False)
    curation.comment(spans.expert, spans.doc, spans.entity, *place[:2], "Really?", place.detail)
    spans.rule(reject=[party, (party, LAW, "applies")])
    remove_label(spans.manager, spans.label("party"), spans.label("court"))
    assert spans.sheet_of(spans.a) == spans.gold_marks() == set(agreed)
    assert spans.case().gold.final
    assert spans.case().comments[0].detail == spans.verdict(agreed[2], False).detail
    assert spans.named(round_.suggestions.get().marks) == {BGH, LAW, (BGH, LAW, "cites")}


def test_removing_a_label_takes_the_links_on_its_spans_and_confirms_nothing(spans):
    spans.begin(spans.a, spans.b)
    spans.draw(spans.a, LAW, BGB, BGH, (LAW, BGH, "cites"))
    spans.draw(spans.b, LAW)
    spans.rule(take=[(LAW, BGH, "cites")])
    remove_label(spans.manager, spans.label("court"), None)
    assert spans.sheet_of(spans.a) == {LAW, BGB}
    assert (spans.gold_marks(), spans.open_disputes()) == ({LAW}, [{BGB}])
    assert all(decision.places for decision in spans.case().decisions)
    with pytest.raises(Refused):
        remove_label(spans.manager, spans.label("cites"), spans.label("statute"))


def test_sheets_gold_and_provenance_survive_export_and_import(spans):
    spans.begin(spans.a, spans.b)
    broken = (*at("BGH.\nDie"), "party")  # across a line break
    spans.draw(spans.a, LAW, BGH, broken, (BGH, LAW, "applies"))
    spans.draw(spans.b, LAW, BGH, broken)
    spans.rule(take=[(BGH, LAW, "applies")])
    [line] = spans.export(annotators=True)
    assert [line["text"][a:b] for a, b, _ in line["spans"]["entity"]] == [
        "§ 5 Abs. 2 BGB",
        "BGH",
        "BGH.\nDie",
    ]
    assert line["links"] == {"entity": [[1, 0, "applies"]]}
    assert line["provenance"]["entity"] == ["unanimous"] * 3 + ["expert"]
    other = Study("Other")
    other.load(line)
    other.load(line)
    assert sorted(map(len, marks_of(other.layer("entity").sheets.all()).values())) == [3, 4]
    [again] = other.export(annotators=True, real_names=True)
    assert again == line


def test_a_confusion_table_of_many_labels_names_the_unused_ones_apart(spans, monkeypatch):
    monkeypatch.setattr("annotator.agreement.output.presenting.MANY_CATEGORIES", 2)
    spans.play([LAW, BGH], [LAW])
    page = client_of(spans.expert).get(spans.url(f"agreement/?layer={spans.entity.pk}&tab=confusion")).text
    assert "Used by nobody: party." in page and '<th scope="row">court</th>' in page


def test_a_release_counts_spans_and_links_and_shows_how_they_changed(spans, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    spans.play(*[[BGB, BGH, (BGH, BGB, "applies")]] * 2)
    first = make(spans)
    card = card_of(spans.manager, first)
    for row in ("| entity | 1 | 3 | 0 |", "| entity | court | 1 |", "| entity | applies | 1 |"):
        assert row in card
    spans.rule(take=[LAW])
    assert compare(spans.manager, first, make(spans, "2.0")).gold == [
        LayerChange("urteil", "entity", 1, 0, "changed")
    ]


def test_the_argument_corpus_goes_in_and_out_unchanged(corpora):
    data, study = (corpora / "english-arguments.jsonl").read_bytes(), Study()
    import_records(study.manager, "arguments", read_bytes("arguments.jsonl", data, pytest.fail))

    def content(line):
        spans = [tuple(span) for span in line["spans"]["argument"]]
        links = [(spans[a], spans[b], label) for a, b, label in line["links"]["argument"]]
        return line["name"], line["text"], sorted(spans), sorted(links)

    exported = sorted(map(content, study.export()))
    assert exported == sorted(content(json.loads(line)) for line in data.splitlines())
    assert [sum(len(one[part]) for one in exported) for part in (2, 3)] == [1162, 1090]
