"""A study that is imported for the second time, in another form or with other marks."""

import json

import pytest

from annotator.annotation.models import Sheet
from annotator.exchange.imports.preview import findings
from annotator.exchange.imports.reading import read_all
from annotator.formats.options import MODEL, Options
from tests.app.test_upload import send, storage  # noqa: F401
from tests.span_study import BGH, LAW, TEXT, SpanStudy


def lines(*values):
    return "".join(json.dumps({"text": TEXT, **value}) + "\n" for value in values)


def line(name, **sheets):
    return {"name": name, "annotators": {who: {"spans": {"entity": marks}} for who, marks in sheets.items()}}


def take(study, text):
    """Returns the preview."""
    client, url = send(study, study_jsonl=text)
    [preview] = client.get(url).context["page"]
    client.post(url, {"confirm": ""})
    return preview


def authors(study):
    return sorted(Sheet.objects.filter(layer=study.entity).values_list("member__name", "document__name"))


@pytest.mark.parametrize("real_names", [(True, False), (False, True)])
def test_exports_with_names_and_with_pseudonyms_hold_the_same_people(db, real_names):
    source, study = SpanStudy("Source"), SpanStudy()
    for member in (study.a, study.b):
        member.delete()
    source.play([LAW], [LAW, BGH])
    take(study, lines(*source.export(annotators=True, real_names=real_names[0])))
    people = [name for name, _document in authors(study)]
    source.doc = source.document("zweites", text=TEXT)
    source.begin(source.a, documents=[source.doc.pk])
    source.draw(source.a, BGH)
    preview = take(study, lines(*source.export(annotators=True, real_names=real_names[1])))
    assert authors(study) == [(people[0], "urteil"), (people[0], "zweites"), (people[1], "urteil")]
    assert sum("is taken to be" in warning for warning in preview["warnings"]) == 2


@pytest.mark.parametrize(
    ("first", "second", "marks", "people"),
    [
        ("label-studio-3", "coder@example.org", [LAW], 1),
        ("Coder 1", "coder 1", [LAW], 1),
        ("label-studio-3", "coder@example.org", [BGH], 2),
        ("coder-1", "coder-2", [LAW], 2),  # two people who agree
        ("annotator-1", "annotator-2", [LAW], 2),
        ("coder-1", "annotator-1", [BGH], 2),  # another study's pseudonym
    ],
)
def test_two_names_are_one_person_only_if_names_and_sheets_say_so(db, first, second, marks, people):
    study = SpanStudy()
    take(study, lines(line("urteil", **{first: [LAW]})))
    take(study, lines(line("urteil", **{second: marks}), line("zweites", **{second: [BGH]})))
    assert len({name for name, _document in authors(study)}) == people
    assert len(authors(study)) == people + 1


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"name": "a", "spans": {"entity": [BGH]}}, "it has other gold"),
        (line("a", coder=[BGH]), "coder has another sheet"),
    ],
)
def test_the_preview_names_what_the_import_would_refuse(db, given, said):
    study = SpanStudy()
    study.load({"text": TEXT, "spans": {"entity": [LAW]}, **line("a", coder=[LAW])})
    assert said in take(study, lines(given))["error"]


def test_a_model_s_marks_do_not_conflict_with_gold_but_its_unknown_labels_do(db):
    study = SpanStudy()
    study.document("a", text=TEXT, spans={"entity": [LAW]})

    def error(mark):
        file = "model.jsonl", lines({"name": "a", "spans": {"entity": [mark]}}).encode()
        [found] = findings(study.project, read_all([file], Options(whose=MODEL, author="mine")))
        return found.error

    assert error(BGH) is None
    assert "lacks these labels" in error((*BGH[:2], "judge"))


def test_the_preview_names_new_labels_and_replaced_metadata_and_changes_nothing(db):
    study = SpanStudy()
    study.document("a", text=TEXT, meta={"year": 2019, "court": "BGH"})
    meta = {"year": 2020, "court": "BGH", "senate": 1}
    given = lines({"name": "a", "meta": meta, "spans": {"entity": [LAW, (*BGH[:2], "Court")]}})
    client, url = send(study, study_jsonl=given)
    [preview] = client.get(url).context["page"]
    assert (preview["error"], preview["warnings"]) == (
        None,
        [
            'labels that will be added to the layer "entity": 1 (Court)',
            "values of metadata that will replace the project's: 1 (year: 1)",
            "documents whose metadata will be updated: 1",
        ],
    )
    assert not study.entity.labels.filter(name="Court").exists()
