"""Live evaluation, rules and training in Chromium."""

import re
import shutil
from importlib.util import find_spec
from itertools import accumulate

import pytest
from playwright.sync_api import expect

from annotator.annotation.models import Suggestions
from annotator.learning.catalogue.entries import favourite
from annotator.learning.evaluation.crossvalidating import request_crossvalidation
from segmenters.text.words import Words
from tests.app.test_learning import ENDS, ODD, add_gold
from tests.app.test_learning_labels import SENTENCES, add
from tests.browser.actions import click, press, ready, serious_violations, status


def test_an_expert_steps_through_errors_and_the_figures_follow_each_change_of_gold(study, page_of):
    [document] = add_gold(study, 1, ODD)
    address = f"/documents/{document.pk}/evaluation/{study.sentences.pk}/?model=rules&model=template"
    page = ready(page_of(study.expert), address)
    figures = page.locator("#figures tbody").first
    expect(figures).to_contain_text("1 right, 2 extra, 1 missed")
    expect(page.locator(".a-extra")).to_have_count(2)
    expect(page.locator(".b-missed")).to_have_count(2)
    assert serious_violations(page) == []
    page.check("#only-differences")
    press(page, "d", "d")
    expect(page.locator("#error-count")).to_have_text("Error 2 of 3")
    press(page, "g")
    expect(figures).to_contain_text("2 right, 1 extra, 1 missed")
    assert ENDS[1] in [mark[1] for mark in study.gold(document).marks]
    page.click("#undo")
    expect(figures).to_contain_text("1 right, 2 extra, 1 missed")


def test_the_figures_in_the_editor_follow_each_mark(study, page_of):
    add_gold(study)
    study.round(study.a, suggesters={str(study.sentences.pk): "rules"})
    page = ready(page_of(study.a), f"/sheets/{study.sheet(study.a).pk}/")
    page.click("#own-evaluation summary")
    expect(page.locator("#figures")).to_contain_text("3 right, 0 extra, 0 missed")
    click(page, "aber", "unbegründet")
    status(page, "Saved")
    expect(page.locator("#figures")).to_contain_text("2 right, 1 extra, 1 missed")
    page.click("#own-evaluation [name=next]")
    expect(page.locator("#spoken")).to_have_text("aber Sentence ends.")


def test_a_manager_trains_a_model_and_reaches_its_card(study, page_of):
    add_gold(study, 5, ENDS[:2])
    page = page_of(study.manager)
    page.goto(study.url("models/train/?method=crf&preset=law"))
    page.click("text=Start training")
    expect(page.locator("#scores")).to_contain_text("1 document", timeout=90_000)
    expect(page.locator(".curve")).to_be_visible()
    assert serious_violations(page) == []


@pytest.mark.parametrize(
    ("method", "installed", "settings"),
    [
        ("OpenNLP", shutil.which("opennlp"), {"Cutoff": "0"}),
        ("Recurrent network", find_spec("torch"), {"Epochs": "2", "Hidden size": "4", "Vector size": "4"}),
    ],
    ids=["opennlp", "rnn"],
)
def test_a_method_that_needs_a_program_or_torch_is_trained_and_scored(
    study, page_of, method, installed, settings
):
    if not installed:
        pytest.skip(f"{method} is not installed")
    # OpenNLP refuses gold in which every full stop ends a sentence.
    texts = [f"Es gilt Abs. {number} der Norm. Die Klage ist zulässig." for number in range(5)]
    study.load(*({"name": text, "text": text, "sentences": [[0, 24], [25, len(text)]]} for text in texts))
    page = page_of(study.manager)
    page.goto(study.url("models/train/"))
    page.get_by_text("Other methods").click()
    page.get_by_role("link", name=method, exact=True).click()
    page.locator("summary", has_text="Settings").click()
    for title, value in settings.items():
        page.get_by_label(re.compile(f"^{title}")).fill(value)
    page.click("text=Start training")
    expect(page.locator("#scores")).to_contain_text(re.compile(r"\d\.\d{3}\s+1 document"), timeout=120_000)


def test_choosing_another_layer_stays_on_the_tab(study, page_of):
    study.preset()
    page = page_of(study.manager)
    page.goto(study.url("models/train/?method=crf"))
    page.get_by_role("link", name="Text part").click()
    page.get_by_text("Other methods").click()
    expect(page.locator(".methods").get_by_text("Majority")).to_be_visible()


def test_label_rules_show_their_precision_while_they_are_typed(study, page_of):
    study.preset()
    add(study)
    page = page_of(study.manager)
    page.goto(study.url(f"models/rules/?layer={study.layer('steps').pk}"))
    page.fill("textarea", "balancing: gewicht|gering")
    expect(page.locator("#trial tr", has_text=str(study.label("balancing")))).to_contain_text(
        "0.500 1.000 0.667"
    )


def test_a_click_on_a_strip_leads_to_the_sentence(study, page_of):
    study.preset()
    add(study, 2)
    job = request_crossvalidation(study.manager, study.layer("steps"), ["rules"])
    page = page_of(study.expert)
    page.goto(study.url(f"jobs/{job.pk}/"))
    page.locator(".strips rect").nth(2).click(timeout=90_000)
    expect(page.locator("#text p.selected")).to_contain_text(SENTENCES[3])


def test_a_french_project_gets_good_suggestions_with_no_setting_changed(study, page_of):
    sentences = [
        "Article 12\n",
        "M. Dupont a saisi la cour d'appel de Paris le 3 janv. 2019. ",
        "Selon l'art. L. 1234-5 du code du travail, le préavis est dû (Cass. soc., 4 déc. 2001). ",
        "Mme X... conteste cette décision.\n",
        "Le pourvoi est rejeté.",
    ]
    text = "".join(sentences)
    study.document(text=text)
    study.round(study.a, suggesters={str(study.sentences.pk): favourite(study.sentences)})
    page = ready(page_of(study.a), f"/sheets/{study.sheet(study.a).pk}/")
    expect(page.locator("#text .end.suggested")).to_have_count(len(sentences) - 1)
    ends = [mark[1] for mark in Suggestions.objects.get().marks]
    assert sorted(ends) == Words(text).boundaries(accumulate(map(len, sentences)))
