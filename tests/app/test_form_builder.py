"""Building a coding form on its pages, and changing it in mid-study."""

import pytest

from annotator.annotation.marks import marks_of
from annotator.core.errors import Conflict, Refused
from annotator.exchange.releases import changes
from annotator.exchange.releases.services import card_of
from annotator.kinds.definition import Question
from annotator.projects.coding_forms import OptionDraft, move_field
from annotator.projects.layers import delete_layer, new_label, save_label, scheme_of
from annotator.study.coding_forms import save_field
from annotator.study.labels import impact_of, remove_label
from segmenters.text.scheme import FieldSpec, LabelSpec
from tests.app.test_fields import DENIED, GRANTED
from tests.app.test_releases import make
from tests.coding import Coding
from tests.study import client_of


@pytest.fixture
def coding(study):
    return Coding(study)


def change(coding, field, name=None, options=(), **question):
    old = coding.field(field)
    wanted = old.question._replace(**question)
    return save_field(coding.study.manager, coding.layer, old, name or old.name, wanted, options=options)


def rows(*titles):
    blank = [""] * len(titles)
    return {"option-title": titles, "option-name": blank, "option-id": blank, "option-definition": blank}


def test_a_form_is_built_on_its_pages_and_names_come_from_titles(study):
    post = client_of(study.manager).post
    page = post(study.url("layers/new/"), {"name": "coding", "kind": "fields"}).url
    post(
        page + "new/", {"title": "Prüfung?", "type": "scale", "required": "on", **rows("Mäßig", "", "Streng")}
    )
    strict = study.label("streng")
    second = {"title": "Note", "type": "text", "when": f"{strict.parent_id}-{strict.pk}", **rows("Ignored")}
    post(page + "new/", second)
    steps = [LabelSpec("maessig", "Mäßig"), LabelSpec("streng", "Streng")]
    assert scheme_of(study.project)["coding"].fields == [
        FieldSpec("pruefung", "scale", "Prüfung?", required=True, options=steps),
        FieldSpec("note", "text", "Note", when=("pruefung", "streng")),
    ]
    refused = post(page + "new/", {"title": "Third", "type": "choice", **rows("Twice", "twice")})
    assert "Two options are called" in refused.text and 'value="Twice"' in refused.text
    assert "Only with “Prüfung?: Streng”" in client_of(study.manager).get(page).text
    with pytest.raises(Refused):
        save_label(study.manager, new_label(strict.layer), name="plain")
    delete_layer(study.manager, strict.layer)


def test_a_field_stays_below_the_one_that_it_hangs_on(study, coding):
    for field, position in [("amount", 0), ("costs", 6)]:
        with pytest.raises(Refused, match="can only hang on"):
            move_field(study.manager, coding.field(field), position)
    with pytest.raises(Refused, match="can only hang on"):
        change(coding, "outcome", type="text")
    for label in (coding.field("costs"), coding.option("outcome", "granted")):
        with pytest.raises(Conflict, match="hangs on this"):
            remove_label(study.manager, label, None)
    move_field(study.manager, coding.field("remark"), 0)
    assert [spec.name for spec in coding.form.specs][:2] == ["remark", "outcome"]


def test_answers_follow_new_names_and_old_files_still_fit(study, coding):
    coding.round(GRANTED, GRANTED)
    [line] = study.export(annotators=True)
    change(coding, "outcome", "result", [OptionDraft("won", id=coding.option("outcome", "granted").pk)])
    assert coding.answers()["result"] == "won" and coding.answers()["amount"] == 5000.5
    study.load(line)
    assert coding.layer.sheets.count() == 2 and len(coding.form.fields) == 7


def test_two_options_can_swap_their_names(coding):
    loose, strict = (coding.option("intensity", name).pk for name in ("loose", "strict"))
    change(coding, "intensity", options=[OptionDraft("strict", id=loose), OptionDraft("loose", id=strict)])
    assert coding.form.mark("intensity", "strict").detail == (loose,)


def test_a_field_with_answers_changes_only_to_a_type_that_they_fit(coding):
    coding.round({**GRANTED, "intensity": "loose"})
    with pytest.raises(Conflict, match="would not fit"):
        change(coding, "amount", type="date")
    change(coding, "remark", type="date")
    change(coding, "intensity", type="choices")
    assert coding.answers()["intensity"] == ["loose"]


def test_merging_options_reaches_sheets_decisions_and_gold_but_no_equal_number(study, coding):
    five, twelve = (coding.option("rights", name) for name in ("art-5", "art-12"))
    first = {**GRANTED, "amount": five.pk}
    coding.round({**first, "rights": ["art-5", "art-12"]}, {**first, "rights": ["other"]})
    coding.decide(rights=["art-5", "other"])
    assert (impact_of(five).sheets, impact_of(five).golds, impact_of(twelve).golds) == (1, 1, 0)
    with pytest.raises(Refused, match="one field"):
        remove_label(study.manager, five, coding.option("outcome", "other"))
    page = study.url(f"labels/{five.pk}/remove/")
    assert "sheets: 1" in client_of(study.manager).get(page).text
    client_of(study.manager).post(page, {"into": twelve.pk})
    sheet = study.sheet(study.a)
    assert coding.form.answers(marks_of([sheet])[sheet.pk]) == {**first, "rights": ["art-12"]}
    assert coding.answers() == {**first, "rights": ["art-12", "other"]}


def test_a_merge_hands_conditions_over_and_final_gold_stands(study, coding):
    coding.round(GRANTED, {"outcome": "other"})
    coding.decide(outcome="other")
    remove_label(study.manager, coding.option("outcome", "granted"), coding.option("outcome", "other"))
    assert coding.form.by_name["amount"].spec.when == ("outcome", "other")
    assert coding.answers() == {"outcome": "other"} and coding.disputes() == ["amount", "costs"]


def test_removing_an_option_or_a_field_takes_its_answers(study, coding):
    coding.round(
        {**DENIED, "rights": ["other"], "remark": "a"}, {**DENIED, "rights": ["other"], "remark": "b"}
    )
    coding.decide(remark="a")
    remove_label(study.manager, coding.option("rights", "other"), None)
    assert coding.answers() == {**DENIED, "remark": "a"}
    remove_label(study.manager, coding.field("rights"), None)
    remove_label(study.manager, coding.field("remark"), None)
    assert coding.answers() == DENIED and study.sheet(study.a).marks.count() == 1


def test_a_narrower_condition_can_be_taken_back_without_loss(coding):
    coding.round(*[{**DENIED, "remark": "late"}] * 2)
    change(coding, "remark", when=coding.field("amount").question.when)
    assert coding.answers() == DENIED
    save_field(coding.study.manager, coding.layer, coding.field("remark"), "remark", Question("text"))
    assert coding.answers() == {**DENIED, "remark": "late"}


def test_releases_count_answers_and_show_which_changed(study, coding, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    coding.round(*[{**DENIED, "remark": None}] * 2)
    old = make(study, "1")
    coding.decide(outcome="other")
    [found] = changes.compare(study.manager, old, make(study, "2")).gold
    assert (found.layer, found.marks_added, found.marks_removed) == ("coding", 1, 1)
    assert "| coding | remark | 1 | 1 |" in card_of(study.manager, old)
