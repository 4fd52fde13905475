"""Patterns with exceptions, their limits, and the shipped rules. All sentences are model-written."""

import pytest

import segmenters
from annotator.formats import scheme_json
from segmenters import SatzwerkError, labels
from segmenters.labels.target import Target
from segmenters.text.record import Record
from tests.library.label_samples import SCHEME, TRAIN


def labels_of(model, sentence):
    [found] = labels.load(model).predict(Record("one", sentence, boundaries=[]))
    return found.labels


def rules(*lines, layer="steps"):
    return segmenters.train(TRAIN, "rules", {"rules": list(lines)}, layer=layer, scheme=SCHEME)


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Der Schaden ist verhältnismäßig gering.", []),
        ("Das gelang in verhältnismäßig kurzer Zeit.", []),
        ("Der Antrag ist erforderlich, und der Raum ist geeignet.", []),
        ("Der Eingriff ist verhältnismäßig.", ["unspecific"]),
        ("Die Last ist verhältnismäßig gering und daher nicht unverhältnismäßig.", ["unspecific"]),
        ("Der Grundsatz der Verhältnis\u00admässigkeit ist gewahrt.", ["unspecific"]),
        ("Die Verhältnismäßigkeit im engeren Sinne ist gewahrt.", ["balancing"]),
        ("Das Verbot ist geeignet und erforderlich.", ["suitability", "necessity"]),
        ("Ein milderes\nMittel ist nicht ersichtlich.", ["necessity"]),
        ("Das Gesetz dient einem legitimen Zweck.", ["legitimate-aim"]),
    ],
)
def test_the_shipped_rules_know_the_set_phrases(sentence, expected):
    assert labels_of("proportionality-rules", sentence) == expected


@pytest.mark.parametrize("preset", ["proportionality", "proportionality-de"])
def test_the_shipped_rules_fit_the_presets(preset):
    target = Target.of(scheme_json.load(preset), "steps")
    assert labels.load("proportionality-rules").target == target
    assert labels.model_names(target.names) == ["proportionality-rules"]
    assert labels.model_names(["facts"]) == []


def test_an_exception_voids_only_the_match_that_it_overlaps():
    model = rules("# a comment", "", "aim: ziel UNLESS reiseziel")
    assert labels_of(model, "Das Reiseziel liegt fern.") == []
    assert labels_of(model, "Das Reiseziel ist kein Ziel.") == ["aim"]


def test_the_first_rule_wins_a_single_choice():
    assert labels_of(rules("merits: Klage", "facts: Klage", layer="part"), "Die Klage.") == ["merits"]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["Ziel"], "Write rule 1 as"),
        (["aim: Ziel UNLESS"], "Write rule 1 as"),
        (["", "aim: (Ziel"], "Rule 2 is no regular expression"),
        (["goal: Ziel"], "Choose one of: aim, necessity"),
        (["aim: " + "a" * 1000], "more than 1000 characters"),
        (["aim: a"] * 201, "more than 200 rules"),
        (["aim: ((a{90}){90}){90}"], "repeats too much"),
        (["aim: (?x)a{9 9 9 9}"], "flag x"),
    ],
)
def test_a_faulty_rule_is_refused_with_advice(lines, message):
    with pytest.raises(SatzwerkError, match=message):
        rules(*lines)


def test_a_runaway_pattern_is_stopped():
    with pytest.raises(SatzwerkError, match="Rule 1 takes too long"):
        labels_of(rules("aim: (a|aa)+$"), "a" * 80 + "!")
