"""What every field method must do, and the measures that score them."""

from dataclasses import replace
from functools import cache

import pytest
from sklearn.metrics import f1_score

import segmenters
from segmenters import Record, SatzwerkError, fields
from segmenters.fields.mentions import mentions
from segmenters.text.scheme import FIELDS
from segmenters.text.values import asked, check_answer
from tests.library.label_samples import write_tiny_bert
from tests.library.span_samples import CODED, CODED_TEST, SCHEME

METHODS = segmenters.methods(FIELDS)
FORM = SCHEME["coding"].fields
QUICK = {"vectors": {"vector_size": 32, "cost": 1.0}, "encoder": {"cost": 1.0}}

every_method = pytest.mark.parametrize("name", METHODS)


@pytest.fixture(scope="module")
def train(tmp_path_factory):
    tiny_bert = cache(lambda: write_tiny_bert(tmp_path_factory.mktemp("bert"), texts=[r.text for r in CODED]))

    def trained(name, records=CODED):
        if advice := METHODS[name].missing():
            pytest.skip(advice)
        settings = QUICK.get(name, {}) | ({"bert": tiny_bert()} if name == "encoder" else {})
        return segmenters.train(records, name, settings, layer="coding", scheme=SCHEME)

    return trained


@pytest.fixture(scope="module")
def model(train):
    return cache(train)


def rows_of(model, records):
    return {row["label"]: row for row in fields.evaluate(fields.load(model), records)["scores"]}


def answering(*answers):
    return [Record(str(at), f"Text {at}", values={"coding": one}) for at, one in enumerate(answers)]


@every_method
def test_it_learns_each_type_and_names_the_rest(model, name, tmp_path):
    segmenters.save(model(name), tmp_path / "model")
    rows = rows_of(tmp_path / "model", CODED_TEST)
    learned = [rows[spec.name]["accuracy"] for spec in FORM[:-2]]
    assert max(learned) < 0.7 if name == "majority" else min(learned) >= 0.75
    assert rows["amount"]["answers"] == 6
    assert all(rows[field]["value"] is None and rows[field]["reason"] for field in ("remark", "never"))
    assert [text.split(": ")[1] for text in fields.caveats(model(name).card)] == ["remark.", "never."]


@every_method
def test_answers_fit_the_form_whatever_the_text(model, name):
    answerer = fields.load(model(name))
    for record in [*CODED_TEST[:4], Record("empty", ""), Record("odd", "😀 99.99.9999 " + "9" * 40)]:
        found, (values, evidence) = answerer.predict(record), answerer.marks(record)
        specs = {spec.name: spec for spec in asked(FORM, values)}
        assert values == {field: check_answer(specs[field], value) for field, value in values.items()}
        assert all(0 <= answer.confidence <= 1 for answer in found.values())
        assert sum(found["outcome"].probabilities.values()) == pytest.approx(1)
        assert "amount" not in found or found["amount"].confidence <= found["outcome"].confidence
        assert all(record.text[start].isdigit() for start, _ in evidence.values())


@every_method
def test_one_document_is_enough_to_train(train, name):
    values = fields.load(train(name, CODED[:1])).marks(CODED[0])[0]
    assert values | {"remark": "gelesen"} == CODED[0].values["coding"]


def test_cannot_tell_is_a_category_of_a_choice_and_missing_data_elsewhere(train):
    gold = answering(
        *[{"outcome": None, "judges": None, "amount": 7}] * 2, {"outcome": "denied", "judges": 3}
    )
    model = train("majority", gold)
    assert fields.load(model).marks(gold[0])[0] == {"outcome": None, "judges": 3}
    assert model.card.scores["answers"] == {"outcome": 3, "judges": 1}


def test_each_type_has_its_measure(train):
    first = {
        "outcome": "granted",
        "rights": ["art-5"],
        "intensity": "loose",
        "amount": 10,
        "filed": "2019-03-01",
    }
    second = {"outcome": "granted", "rights": ["art-12", "art-5"], "intensity": "strict", "amount": 15}
    third = {"outcome": "denied", "rights": [], "filed": "2019-02-27", "dissent": True}
    rows = rows_of(train("majority", answering(first)), answering(first, second, third))
    expected = f1_score(["granted", "granted", "denied"], ["granted"] * 3, average="macro")
    assert {name: rows[name]["value"] for name in first} == pytest.approx(
        {"outcome": expected, "rights": 2 / 3, "intensity": 1, "amount": 2.5, "filed": 1}
    )
    assert (rows["dissent"]["unanswered"], rows["all fields"]["value"]) == (1, 6 / 13)


def test_gold_that_does_not_fit_the_form_is_named(train):
    with pytest.raises(SatzwerkError, match='"0", the answer to "outcome"'):
        train("linear", answering({"outcome": "won"}))
    with pytest.raises(SatzwerkError, match="no answers to learn from"):
        train("linear", [replace(CODED[0], values={"coding": {"remark": "x"}})])


def test_numbers_and_dates_are_found_as_courts_write_them():
    text = "Am 1. März 2019 und 2.3.2019: 5.000 Euro, 12,50 €, March 4, 2019, 31.2.2019, B12."
    assert [one.value for one in mentions(text, "date")] == ["2019-03-01", "2019-03-02", "2019-03-04"]
    assert [one.value for one in mentions(text, "number")] == [5000, 12.5]
    assert [one.value for one in mentions("EUR 5,000 or 1,250.75", "number")] == [5000, 1250.75]
