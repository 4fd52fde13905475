"""Simulated annotators take an entity round on real decisions, from suggestions to a release."""

import json
import zipfile

from playwright.sync_api import expect

from segmenters import spans
from tests.browser.actions import look, press, ready, serious_violations, status
from tests.browser.test_whole_study import go


def take_in_hand(page, span):
    page.evaluate("(offset) => { location.hash = `at=${offset}`; }", span[0])
    expect(page.locator(".span-name.held")).to_be_visible()
    page.wait_for_url(lambda url: "#" not in url)


def test_the_release_holds_the_suggestions_as_people_corrected_them(study, corpora, page_of):
    paths = sorted((corpora / "german-legal-sentences/test").glob("jug_1_Bv*"))
    study.load(*({"name": path.stem, "text": json.loads(path.read_bytes())["Text"]} for path in paths))
    texts = dict(study.project.documents.values_list("name", "source__text"))
    gold = {
        name: {span[:3] for span in spans.load("legal-entities").predict(text)}
        for name, text in texts.items()
    }
    disputed = paths[0].stem
    removed, relabelled = sorted(span for span in gold[disputed] if span[2] == "GS")[:2]

    study.project.members.filter(pk=study.manager.pk).update(is_expert=True)
    manager = page_of(study.manager)
    manager.goto(study.url("layers/"))
    manager.get_by_role("button", name="Legal entities, in English").click()
    expect(manager.get_by_text("Administrative rule").first).to_be_visible()
    layer = study.layer("entity")
    study.round(study.a, study.b, layer=layer, suggesters={str(layer.pk): "legal-entities"})

    for member, edits in ((study.a, {removed: "0"}), (study.b, {removed: "0", relabelled: "5"})):
        page = page_of(member)
        for name in texts:
            sheet = member.sheets.get(document__name=name)
            expect(ready(page, f"/sheets/{sheet.pk}/").locator(".span-name.suggested").first).to_be_attached()
            for span, key in edits.items() if name == disputed else ():
                take_in_hand(page, span)
                press(page, key)
            look(page)
            with page.expect_navigation():
                page.get_by_role("button", name="Finish and go on").click()

    manager.goto(study.url(f"agreement/?layer={layer.pk}"))
    each = sum(map(len, gold.values())) - 1
    expect(manager.locator(".figure").first).to_have_text(f"{(each - 1) / each:.3f}")
    go(manager, "Disputes")
    manager.get_by_role("link", name=disputed, exact=True).click()
    status(ready(manager), "1 dispute open")
    look(manager)
    manager.locator(".version", has_text="student-b").click()
    status(manager, "Gold is final")
    gold[disputed] = gold[disputed] - {removed, relabelled} | {(*relabelled[:2], "VO")}

    manager.goto(study.url("passages/"))
    manager.get_by_label("Ordinance").check()
    manager.get_by_role("button", name="Show").click()
    words = texts[disputed][relabelled[0] : relabelled[1]]
    expect(manager.locator(".passages mark").first).to_have_text(words)
    assert serious_violations(manager) == []
    manager.locator(".passages a").first.click()
    expect(ready(manager).locator(".span-name.held")).to_have_attribute("data-title", "Ordinance")

    manager.goto(study.url("releases/"))
    manager.get_by_label("Name").fill("1.0")
    manager.get_by_role("button", name="Make the release").click()
    with manager.expect_download() as saved:
        manager.get_by_role("link", name="Download").click()
    with zipfile.ZipFile(saved.value.path()) as release:
        written = b"".join(release.read(f"{part}.jsonl") for part in ("train", "dev", "test"))
        assert "legal-entities: 4" in release.read("README.md").decode()
    lines = map(json.loads, written.splitlines())
    assert {line["name"]: set(map(tuple, line["spans"]["entity"])) for line in lines} == gold
