"""Large imports: checked as a whole, stored in short turns, and taken up again."""

import io
import json

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator.annotation.models import Pin
from annotator.core.errors import Refused
from annotator.curation.gold import refresh
from annotator.curation.models import Gold, SentenceCounts
from annotator.documents.models import MetaValue
from annotator.exchange.exports.records import export
from annotator.exchange.imports import files, reading, storing
from annotator.exchange.imports.files import import_results, read_all
from annotator.exchange.imports.progress import Meter
from annotator.projects import layers
from annotator.projects.models import Label
from tests.study import TEXT, Study, span

SPLIT, OTHER_SPLIT = {"sentences": [[0, 23], [24, 88]]}, {"sentences": [[0, 88]]}
MERITS = [*span("Sie ist", "nicht."), "merits"]


def lines(*values):
    return "".join(json.dumps({"text": TEXT, **value}) + "\n" for value in values).encode()


def coded(numbers, **sheets):
    return lines(*({"name": f"{n:03}", "annotators": sheets or {"a": SPLIT, "b": SPLIT}} for n in numbers))


def load(study, *given, meter=None):
    opened = [(name, io.BytesIO(data)) for name, data in given]
    for name, file in opened if meter else []:
        meter.add(name, file)
    return list(import_results(study.manager, read_all(opened, meter=meter), meter=meter))


def exported(study, **options):
    return b"".join(export(study.manager, "jsonl", **options))


@pytest.fixture
def small(monkeypatch):
    """A few documents then go the way of a hundred thousand."""
    monkeypatch.setattr(reading, "PIECE_BYTES", 600)
    monkeypatch.setattr(reading, "_RECORDS_IN_MEMORY", 0)
    monkeypatch.setattr(storing, "PART_DOCUMENTS", 4)
    monkeypatch.setattr(files, "PART_DOCUMENTS", 4)


def queries(study, *given):
    with CaptureQueriesContext(connection) as asked:
        assert not any(outcome.error for outcome in load(study, *given))
    return len(asked)


def test_queries_grow_with_the_turns_and_not_with_documents_or_files(study):
    assert queries(study, ("all.jsonl", coded(range(100)))) < 100
    assert queries(study, ("all.jsonl", coded(range(100)))) < 30
    assert queries(study, *((f"{n}.txt", b"Eins.") for n in range(200, 300))) < 40
    assert (
        queries(
            study,
            (
                "later.jsonl",
                lines(
                    *(
                        {"name": str(n), "text": "Eins.", "annotators": {"a": {"sentences": []}}}
                        for n in range(200, 300)
                    )
                ),
            ),
        )
        < 100
    )
    assert queries(study, *((f"{n}.jsonl", coded([n])) for n in range(300, 400))) < 130
    assert study.sentences.sheets.count() == 500


def test_gold_that_is_worked_out_before_the_lock_is_what_adjudication_comes_to(study):
    study.preset()
    part, step = {"labels": {"part": [MERITS]}}, {"labels": {"steps": [[*MERITS[:2], "necessity"]]}}
    others = {"spans": {"entity": [[4, 9, "thing"]]}, "values": {"coding": {"won": True}}}
    cases = [
        {**SPLIT, **part, "annotators": {"a": step, "b": step}},
        {**SPLIT, **part, **others, "annotators": {"a": OTHER_SPLIT, "b": {"labels": {"part": []}}}},
        {"annotators": {"a": SPLIT | part | others, "b": SPLIT | part | others}},
        {"annotators": {"a": SPLIT | part, "b": OTHER_SPLIT | others}},
        part,
    ]
    study.load(*({"name": str(number), **case} for number, case in enumerate(cases)))

    def state():
        golds = [one | {"revision": 0} for one in Gold.objects.order_by("pk").values()]
        return golds, list(SentenceCounts.objects.order_by("pk").values())

    before = state()
    for gold in Gold.objects.all():
        refresh(gold)
    assert state() == before
    assert {(gold["final"], gold["open_disputes"] > 0) for gold in before[0]} >= {
        (True, False),
        (False, True),
    }
    assert len(before[1]) == 3
    assert Pin.objects.get(layer__name="steps").scope


def test_large_files_that_share_documents_come_to_the_same_as_one_small_file(study, small):
    whole, shares = Study("Whole"), [(f"{name}.jsonl", coded(range(10), **{name: SPLIT})) for name in "ab"]
    whole.load(*map(json.loads, coded(range(10)).splitlines()))
    assert [outcome.summary for outcome in load(study, *shares)] == [
        "added 10 documents, 20 annotators' sheets",
        "imported with the other files on its documents",
    ]
    assert exported(study, annotators=True) == exported(whole, annotators=True)
    assert study.project.events.first().text == "imported a.jsonl: added 10 documents, 20 annotators' sheets"


@pytest.mark.parametrize(
    ("last", "message"),
    [
        (b'{"name": \n', "line 11"),
        (lines({"name": "000", "text": "Anders."}), "another text has this name"),
        (lines({"name": "x", **SPLIT}, {"name": "taken", **SPLIT}), "other gold"),
        (lines({"name": "x", "labels": {"part": [MERITS, [*MERITS[:2], "facts"]]}}), "single-choice"),
    ],
)
def test_a_fault_at_the_end_of_a_large_file_leaves_nothing(study, small, last, message):
    study.preset()
    study.document("taken", **OTHER_SPLIT)
    [outcome] = load(study, ("large.jsonl", coded(range(10)) + last))
    assert message in outcome.error
    assert (study.project.documents.count(), study.project.rounds.count()) == (1, 0)


def test_among_small_files_only_the_refused_one_is_left_out(study):
    study.document("3")
    outcomes = load(study, *((f"{n}.txt", b"Eins.") for n in range(6)))
    assert [outcome.summary for outcome in outcomes] == ["added 1 document"] * 3 + [""] + [
        "added 1 document"
    ] * 2


def test_an_interrupted_file_leaves_whole_documents_and_is_taken_up_again(study, small):
    def die(fraction, message):
        if "stored" in message:
            raise KeyboardInterrupt

    file = "large.jsonl", coded(range(10))
    with pytest.raises(KeyboardInterrupt):
        load(study, file, meter=Meter(die))
    assert (study.project.documents.count(), Gold.objects.filter(final=True).count()) == (4, 4)
    assert load(study, file)[0].summary == "added 6 documents, 12 annotators' sheets"


def test_what_changes_between_two_turns_is_seen(study, small):
    def meddle(fraction, message):
        if message.endswith("so far: 4"):
            Label.objects.filter(name="merits").update(name="m", former_names=["merits"])
            study.document("9", text="Anders.")

    file = "large.jsonl", lines(*({"name": str(n), "labels": {"part": [MERITS]}} for n in range(10)))
    [outcome] = load(study, file, meter=Meter(meddle))
    assert 'document "9"' in outcome.error and outcome.error.endswith("in already: 8")
    assert {tuple(line["labels"]["part"][0]) for line in study.export()} == {(*MERITS[:2], "m")}


def test_progress_within_one_file_follows_the_documents(study, small):
    heard = []
    load(study, ("large.jsonl", coded(range(16))), meter=Meter(lambda *told: heard.append(told)))
    stored = [fraction for fraction, message in heard if "stored" in message]
    assert stored == pytest.approx([0.55, 0.7, 0.85, 1], abs=0.01)
    assert len({fraction for fraction, message in heard if "Reading" in message}) > 3


def test_a_document_that_comes_again_has_its_metadata_updated(study):
    document = study.document(meta={"year": 2018, "court": "BGH", "dissent": 1})
    file = "a.jsonl", lines({"name": "urteil", "meta": {"year": 2019, "dissent": True}}, {"name": "new"})
    assert load(study, file)[0].summary == "added 1 document; updated the metadata of 1 document"
    document.refresh_from_db()
    assert json.dumps(document.meta, sort_keys=True) == '{"court": "BGH", "dissent": true, "year": 2019}'
    assert MetaValue.objects.get(key__name="year").number == 2019
    assert load(study, file)[0].summary == "nothing new"


def test_label_gold_keeps_its_sentences_through_a_default_export(study):
    study.preset()
    study.document()
    study.round(study.a, layer=study.layer("part"))
    study.mark(study.a, MERITS)
    other = Study("Other")
    other.preset()
    load(other, ("export.jsonl", exported(study)))
    assert exported(other) == exported(study) and b'"pins"' in exported(other)
    ours, theirs = (SentenceCounts.objects.get(document__project=one.project) for one in (study, other))
    assert [count for _labels, count in theirs.counts] == [count for _labels, count in ours.counts]
    assert load(other, ("export.jsonl", exported(study)))[0].summary == "nothing new"


def test_the_limit_of_layers_holds_on_the_page_too(study, monkeypatch):
    monkeypatch.setattr(layers, "MAX_LAYERS", 1)
    first = layers.save_layer(study.manager, None, "one", "single")
    with pytest.raises(Refused, match="may have 1 layers"):
        layers.save_layer(study.manager, None, "two", "single")
    assert layers.save_layer(study.manager, first, "renamed", "single").name == "renamed"
