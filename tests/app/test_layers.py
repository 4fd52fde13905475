"""Defining layers, and renaming, merging and removing labels."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.core.errors import Conflict, Refused
from annotator.projects import layers
from annotator.study.labels import remove_label
from tests.study import TEXT, Study, client_of, span

FIRST, SECOND, THIRD = span("Die Klage", "zulässig."), span("Sie ist", "nicht."), span("Kosten", "sie.")


@pytest.fixture
def steps(study):
    """A document on which two people disagree about two steps, one of them decided."""
    study.preset()
    document = study.document(sentences=[FIRST, SECOND, THIRD], labels={"part": [[0, len(TEXT), "merits"]]})
    study.round(study.a, study.b, layer=study.layer("steps"))
    study.mark(study.a, [*FIRST, "necessity"], [*THIRD, "necessity"])
    study.mark(study.b, [*FIRST, "balancing"])
    study.decide(document, (*THIRD, ["necessity"]), layer=study.layer("steps"))
    return document


def test_layers_made_in_the_browser_export_and_import_as_the_same(study):
    client = client_of(study.manager)
    client.post(study.url("layers/import/"), {"preset": "proportionality-de"})
    client.post(study.url("layers/new/"), {"name": "tone", "kind": "multi", "scope": study.label("facts").pk})
    new_label = study.url(f"layers/{study.layer('tone').pk}/labels/new/")
    client.post(new_label, {"name": "harsh", "colour": "#112233", "key": "h", "definition": "Scharf."})
    client.post(
        new_label + "?derived", {"name": "any", "colour": "#445566", "any_of": study.label("harsh").pk}
    )
    exported = b"".join(client.get(study.url("layers/export/")).streaming_content)
    other = Study("Other")
    client_of(other.manager).post(
        other.url("layers/import/"), {"file": SimpleUploadedFile("l.json", exported)}
    )
    scheme = layers.scheme_of(other.project)
    assert scheme == layers.scheme_of(study.project)
    assert scheme["tone"].scope == ("part", "facts") and scheme["tone"].stands_for("any") == ["harsh"]
    assert scheme["steps"].labels[3].title == "Angemessenheit"


def test_a_scope_cannot_go_round_in_a_circle(study):
    study.preset()
    with pytest.raises(Refused, match="cannot be limited"):
        layers.save_layer(study.manager, study.layer("part"), "part", "single", scope=study.label("equality"))


@pytest.mark.parametrize("key", ["2", "z"])
def test_a_key_of_another_label_or_of_the_editor_is_refused(study, key):
    study.preset()
    with pytest.raises(Refused, match="taken"):
        layers.save_label(study.manager, study.label("facts"), key=key)


def test_a_layer_in_use_cannot_go_or_become_single_choice(study, steps):
    with pytest.raises(Conflict):
        layers.delete_layer(study.manager, study.layer("steps"))
    with pytest.raises(Conflict):
        layers.save_layer(study.manager, study.layer("steps"), "steps", "single")


def test_renaming_a_label_keeps_its_marks(study, steps):
    layers.save_label(study.manager, study.label("merits"), name="begruendetheit")
    assert study.export()[0]["labels"]["part"] == [[0, len(TEXT), "begruendetheit"]]


def test_removing_a_label_in_use_says_what_it_affects_and_merges(study, steps):
    client, url = client_of(study.manager), study.url(f"labels/{study.label('necessity').pk}/remove/")
    page = client.get(url).text
    assert (
        "2 marks on 1 sheet" in page and "gold of 1 document" in page and "Merge it into “Balancing”" in page
    )
    client.post(url, {"into": study.label("balancing").pk})
    gold = [mark for mark in study.export()[0]["labels"]["steps"] if mark[2] != "proportionality"]
    assert gold == [[*FIRST, "balancing"], [*THIRD, "balancing"]]
    assert "merged the label" in client_of(study.a).get(f"/sheets/{study.sheet(study.a).pk}/history/").text


def test_removing_a_label_with_its_marks_settles_what_was_disputed(study, steps):
    remove_label(study.manager, study.label("necessity"), None)
    remove_label(study.manager, study.label("balancing"), None)
    assert study.export()[0]["labels"]["steps"] == []


def test_a_label_that_limits_a_layer_can_only_be_merged(study, steps):
    with pytest.raises(Conflict, match="limited"):
        remove_label(study.manager, study.label("merits"), None)
    remove_label(study.manager, study.label("merits"), study.label("overlap"))
    assert study.layer("steps").scope.name == "overlap"


def test_a_new_label_is_offered_a_colour_that_its_layer_does_not_use(study):
    study.preset()
    for name in ("part", "steps", "context"):
        layer = study.layer(name)
        assert layers.new_label(layer).colour not in {label.colour for label in layer.labels.all()}


def test_a_preset_brings_its_guidelines_once(study):
    for _ in range(2):
        client_of(study.manager).post(study.url("layers/import/"), {"preset": "entities-de"})
    assert study.layer("entity").plugin.name == "spans" and study.project.guidelines.latest().version == 2
