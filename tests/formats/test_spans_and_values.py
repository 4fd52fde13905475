import json
import os
from pathlib import Path

import pytest

from annotator.formats import scheme_json
from annotator.formats.checks import FormatError
from annotator.formats.corpora import jsonl
from annotator.formats.reading import read_bytes, read_files
from segmenters.text.record import Record
from segmenters.text.scheme import FieldSpec, LabelSpec, infer_scheme
from segmenters.text.typed import Ambiguous, BadValue, decimal_sign, parse_date, parse_number
from segmenters.text.values import asked, check_answer, missing, parse_answer

TEXT = "Nach § 5 Abs. 2 BGB ist sie zulässig, so der BGH."
ANSWERS = {"outcome": "granted", "rights": ["art-5", "art-12"], "dissent": False, "amount": 5000}
ANSWERS |= {"filed": "2019-03-01", "remark": None}
MARKS = {
    "spans": {"entity": [[5, 19, "statute"], [45, 48, "court"]]},
    "links": {"entity": [[1, 0, "applies"]]},
    "values": {"coding": ANSWERS},
    "evidence": {"coding": {"outcome": [28, 36]}},
}


def read(warn=pytest.fail, **keys):
    return read_bytes("a.jsonl", json.dumps({"name": "a", "text": TEXT} | keys).encode(), warn)[0]


def test_spans_links_and_values_come_back_as_gold_and_as_sheets():
    empty = {"spans": {"entity": []}, "values": {"coding": {}}}
    record = read(**MARKS, annotators={"anna": MARKS, "ben": empty})
    assert record.links == {"entity": [(1, 0, "applies")]}
    assert [sheet.kind for sheet in record.sheets[2:]] == ["spans", "fields"]
    written = json.loads(jsonl.write(record))
    assert (
        {key: written[key] for key in MARKS} == MARKS == {k: written["annotators"]["anna"][k] for k in MARKS}
    )
    assert jsonl.write(read(**written)) == jsonl.write(record)


def test_links_and_provenance_follow_spans_that_are_sorted_moved_and_doubled():
    warnings = []
    record = read(
        warnings.append,
        text="Er\r\nkam zu ihr.",
        spans={"e": [[11, 14, "b"], [4, 6, "a"], [4, 7, "a"], [2, 2, "a"]]},
        links={"e": [[0, 1, "x"], [1, 2, "x"]]},
        provenance={"e": ["expert", "single", "single", "single", "majority", "single"]},
    )
    assert (record.spans["e"], record.links["e"]) == ([(3, 6, "a"), (10, 13, "b")], [(1, 0, "x")])
    assert record.provenance["e"] == ["single", "expert", "majority"]
    assert [warning[-1] for warning in warnings] == ["2", "1"]


def test_writing_sorts_spans_and_takes_links_and_provenance_along():
    record = Record("a", TEXT, spans={"e": [(45, 48, "b"), (5, 19, "a")]}, links={"e": [(0, 1, "x")]})
    record.provenance = {"e": ["expert", "single", "majority"]}
    written = json.loads(jsonl.write(record))
    assert written["links"]["e"] == [[1, 0, "x"]]
    assert written["provenance"]["e"] == ["single", "expert", "majority"]


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"spans": {"e": [[0, 4, "a"]]}, "links": {"e": [[0, 1, "x"]]}}, "counted from 0"),
        ({"links": {"e": [[0, 1, "x"]]}}, 'but no "spans"'),
        ({"spans": {"e": [[0, 400, "a"]]}}, "outside the text"),
        ({"spans": {"e": []}, "labels": {"e": []}}, "two layers"),
        ({"values": {"c": {"a": {"b": 1}}}}, 'answer to "a"'),
    ],
)
def test_bad_marks_are_named(keys, cause):
    with pytest.raises(FormatError, match=cause):
        read(**keys)


def test_the_argument_corpus_goes_in_and_out_unchanged():
    path = next(Path(os.environ["SATZWERK_CORPORA"]).rglob("english-arguments.jsonl"))
    records = read_bytes(path.name, path.read_bytes(), pytest.fail)
    for record, line in zip(records, path.read_bytes().splitlines(), strict=True):
        assert json.loads(jsonl.write(record)) == {"meta": {}} | json.loads(line)


def test_files_that_share_a_document_are_merged():
    shares = [{"spans": MARKS["spans"]}, {"values": MARKS["values"]}]
    lines = [{"name": "a", "text": TEXT, "annotators": {f"p{n}": s}} | s for n, s in enumerate(shares)]
    [record] = [
        r for f in read_files([("a.jsonl", json.dumps(x).encode()) for x in lines]) for r in f.records
    ]
    assert (list(record.spans), list(record.values), len(record.sheets)) == (["entity"], ["coding"], 2)


def test_the_scheme_comes_from_the_data_and_survives_its_file():
    scheme = infer_scheme([read(**MARKS)])
    assert [link.name for link in scheme["entity"].links] == ["applies"]
    fields = scheme["coding"].fields
    assert [spec.type for spec in fields] == ["choice", "choices", "yes_no", "number", "date", "text"]
    assert {spec.name: check_answer(spec, ANSWERS[spec.name]) for spec in fields} == ANSWERS
    fields[3].when = ("outcome", "granted")
    written = scheme_json.write(scheme)
    assert json.loads(written)["version"] == 2
    assert scheme_json.read(written.encode()) == scheme
    with pytest.raises(FormatError, match="a field above it"):
        scheme_json.read(written.replace('"is": "granted"', '"is": "won"').encode())
    old = scheme_json.to_json(infer_scheme([read(labels={"part": [[0, 49, "a"]]})]))
    assert (old["version"], list(old["layers"][0])) == (1, ["name", "kind", "title", "labels", "scope"])


def test_a_field_that_hangs_on_one_not_asked_is_not_asked():
    fields = [FieldSpec("a", "choices"), FieldSpec("b", "yes_no", when=("a", "x"))]
    fields.append(FieldSpec("c", "text", required=True, when=("b", False)))
    assert asked(fields, {"a": ["y"], "b": False}) == asked(fields, {"a": None}) == fields[:1]
    assert asked(fields, {"a": ["x"], "b": None}) == fields[:2]
    assert missing(fields, {"a": ["x"], "b": False}) == fields[2:]


def test_numbers_as_people_type_them():
    typed = {"5.000,50": 5000.5, "5,000.50": 5000.5, "5 000": 5000, "1.234.567": 1234567, "0,125": 0.125}
    typed |= {"−12,5": -12.5, "5'000.5": 5000.5, "EUR 500,-": 500, "1234.567": 1234.567, "7,0 €": 7}
    typed |= {"5,0005E+03": 5000.5, "\uff11\uff12": 12}
    assert {text: parse_number(text) for text in typed} == typed
    with pytest.raises(Ambiguous, match="thousands or decimals"):
        parse_number("5.000")
    assert parse_number("5.000", decimal_sign(["5.000", "12,5"])) == 5000
    for text in ("", "1.3.2019", "5 Mio.", "1,2,3", "nan", "12 34"):
        with pytest.raises(BadValue, match="not a number"):
            parse_number(text)


def test_dates_as_people_type_them():
    typed = [
        "1. März 2019",
        "1.3.2019",
        "01. 03. 2019",
        "March 1, 2019",
        "1st Mar 2019",
        "2019-03-01 00:00:00",
    ]
    assert (
        {parse_date(text) for text in typed} == {parse_date("01/03/2019", day_first=True)} == {"2019-03-01"}
    )
    assert parse_date("25/03/2019") == parse_date("3/25/2019") == "2019-03-25"
    for text, cause in {"01/03/2019": "day or the month", "1.3.19": "century", "30.2.2019": "not a"}.items():
        with pytest.raises(BadValue, match=cause):
            parse_date(text)


def test_options_are_typed_by_name_or_title_in_any_case():
    spec = FieldSpec(
        "rights", "choices", options=[LabelSpec("art-5", "Meinung, Presse"), LabelSpec("art-12")]
    )
    assert parse_answer(spec, "ART-12; meinung, presse") == parse_answer(spec, "art-5,art-12")
    assert parse_answer(spec, "art-5,art-12") == ["art-5", "art-12"]
    assert parse_answer(spec, "Cannot tell") is None
    with pytest.raises(BadValue, match="none of the options"):
        parse_answer(spec, "art-3")
    with pytest.raises(BadValue, match="must be a number"):
        check_answer(FieldSpec("n", "number"), True)


def test_only_a_stored_scheme_may_pass_the_limit_on_layers():
    data = json.dumps({"layers": [{"name": str(n), "labels": []} for n in range(101)]}).encode()
    assert len(scheme_json.read(data, stored=True)) == 101
    with pytest.raises(FormatError, match="101 layers"):
        scheme_json.read(data)
