"""From real decisions and a table of metadata to a table of answers, and the coding form in detail."""

import csv
import io
import json
from itertools import product

import openpyxl
import pytest
from playwright.sync_api import expect

from segmenters.text.scheme import FieldSpec
from segmenters.text.typed import BadValue
from segmenters.text.values import parse_answer
from tests.browser.actions import look, point_of, press, ready, serious_violations, status
from tests.browser.test_whole_study import go
from tests.coding import Coding
from tests.study import client_of, span


def question(page, title):
    return page.locator("#coding-form").get_by_role("group", name=title)


def drag(page, first, last):
    # From the very middle of a letter, between two pixels, Chromium selects nothing.
    x, y = point_of(page, first)
    page.mouse.move(x - 2, y)
    page.mouse.down()
    page.mouse.move(*point_of(page, last), steps=3)
    page.mouse.up()


def add_field(page, title, answer, options=(), required=False, when=None, help_text=""):
    page.get_by_role("link", name="Add a field").click()
    page.get_by_label("Question").fill(title)
    page.get_by_label("Help text").fill(help_text)
    page.get_by_label(answer, exact=True).check()
    if options:
        page.get_by_label("Option", exact=True).first.click()
        page.keyboard.type("\n".join(options))
    page.get_by_label("cannot be finished").set_checked(required)
    if when:
        page.get_by_label("Ask it").select_option(label=f"Only with “{when}”")
    page.get_by_role("button", name="Save").click()


def upload(study, page, *files):
    page.goto(study.url("upload/"))
    page.get_by_label("Files").set_input_files(files)
    page.get_by_role("button", name="Upload").click()
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("row", name=files[0].name)).to_contain_text("added")


def test_real_decisions_go_through_a_blind_round_to_a_table(study, page_of, corpora, tmp_path):
    for name in ("jug_1_BvQ_46_19", "jug_1_BvR_30_19"):
        source = corpora / f"german-legal-sentences/test/{name}.json"
        (tmp_path / f"{name}.txt").write_bytes(json.loads(source.read_bytes())["Text"].encode())
    (tmp_path / "other.txt").write_text("Ein Urteil von 1999, das nicht zur Studie gehört.")
    (tmp_path / "meta.csv").write_text(
        "Datei;Senat;Datum\njug_1_BvQ_46_19.txt;1;24.05.2019\njug_1_BvR_30_19.txt;1;8.2.2019\n"
        "other.txt;2;1.1.1999\nlost.txt;2;1.1.2000\n"
    )
    manager = page_of(study.manager)
    upload(study, manager, *tmp_path.glob("*.txt"))
    first, second, _other = study.project.documents.order_by("name")
    go(manager, "Documents")
    manager.get_by_role("link", name="Add metadata").click()
    manager.get_by_label("Table").set_input_files(tmp_path / "meta.csv")
    expect(manager.locator(".tally dd")).to_have_text(["3", "3", "1", "0"])
    manager.get_by_role("button", name="Join the table").click()
    expect(manager.get_by_role("row", name="other")).to_contain_text("1999-01-01")

    manager.goto(study.url("layers/new/"))
    manager.get_by_label("Name").fill("coding")
    manager.get_by_label("Coding form").check()
    manager.get_by_role("button", name="Save").click()
    add_field(
        manager,
        "Outcome",
        "One of several options",
        ["Granted", "Denied"],
        True,
        help_text="As the operative part states it.",
    )
    add_field(manager, "Amount", "A number", when="Outcome: Granted")
    add_field(manager, "Filed", "A date")
    add_field(manager, "Rights", "Any number of options", ["Free speech", "Equality", "Property"])
    add_field(manager, "Dissent", "Yes or no", required=True)
    expect(question(manager, "Amount")).to_be_hidden()
    question(manager, "Outcome").get_by_label("Granted").check()
    expect(question(manager, "Amount")).to_be_visible()
    assert serious_violations(manager) == []
    layer = study.layer("coding")

    go(manager, "Documents")
    manager.get_by_label("Filter by").select_option("meta:Datum")
    manager.get_by_label("From").fill("2019")
    manager.get_by_role("button", name="Apply the condition").click()
    manager.get_by_label("Select all 2").check()
    assert serious_violations(manager) == []
    manager.get_by_role("button", name="Deal into a round").click()
    layers = manager.get_by_role("group", name="What to annotate")
    layers.get_by_label("coding").check()
    layers.get_by_label("Sentences").uncheck()
    manager.get_by_role("checkbox", name="student-c").uncheck()
    with manager.expect_navigation():
        manager.get_by_role("button", name="Open the round").click()
    go(manager, "Documents")
    expect(manager.get_by_text("being annotated")).to_have_count(2)

    def code(member, document, typed, words=None):
        page = ready(page_of(member), f"/sheets/{study.sheet(member, document).pk}/")
        expect(page.locator("#coding-form :checked, #text .supports")).to_have_count(0)
        if words:
            drag(page, *words)
        page.keyboard.type(typed)
        status(page, "Saved")
        with page.expect_navigation():
            press(page, "Control+Enter")

    code(study.a, first, "15.000,50\n1. März 2019\n12\n2", ("den B", "Sächsischen Oberverwaltungsgerichts"))
    code(study.b, first, "201.03.2019\n21\n0", ("hilfsw", "anderen Senat"))
    for member in (study.a, study.b):
        code(member, second, "2?\nx1")

    expert = page_of(study.expert)
    ready(expert, f"/documents/{first.pk}/gold/{layer.pk}/")
    expect(expert.locator("#disputes li")).to_have_text(["open Outcome", "open Dissent"])
    granted = expert.locator(".version", has_text="student-a")
    expect(granted).to_contain_text("Beschluss des Sächsischen")
    assert serious_violations(expert) == []
    press(expert, granted.locator("kbd").inner_text())
    expect(expert.locator("#dispute h2")).to_contain_text("Dissent")
    look(expert)
    press(expert, "e", "1")
    press(expert, "Enter")
    status(expert, "Gold is final")

    go(manager, "Export and releases")
    manager.locator("[name=format][value=documents]").check()
    with manager.expect_download() as download:
        manager.get_by_role("button", name="Download").click()
    table = list(csv.DictReader(io.StringIO(download.value.path().read_text("utf-8-sig"))))
    columns = ["document", "Datum", "Senat", "outcome", "amount", "filed", "rights_equality", "dissent"]
    assert [[row[column] for column in columns] for row in table] == [
        [first.name, "2019-05-24", "1", "granted", "5000.5", "2019-03-01", "1", "1"],
        [second.name, "2019-02-08", "1", "denied", "", "", "0", "1"],
    ]


def test_a_coding_table_from_excel_gets_its_agreement(study, page_of, tmp_path):
    study.load(*({"name": f"case-{n}", "text": f"Urteil {n}."} for n in range(4)))
    outcomes = {
        "Coder A": ["granted", "granted", "denied", "denied"],
        "Coder B": ["granted", *["denied"] * 3],
    }
    book = openpyxl.Workbook()
    book.active.append(["Document", "Coder", "Outcome"])
    for coder, answers in outcomes.items():
        for n, answer in enumerate(answers):
            book.active.append([f"case-{n}", coder, answer])
    book.save(tmp_path / "coding.xlsx")
    page = page_of(study.manager)
    upload(study, page, tmp_path / "coding.xlsx")
    go(page, "Agreement")
    # Of 8 answers 3 are "granted", and one pair differs: α = 1 - 7 * 2 / (2 * 3 * 5).
    expect(page.get_by_role("row", name="Outcome").first).to_contain_text("0.53")


def test_the_form_says_what_is_wrong_and_keeps_answers_offline(study, page_of):
    coding = Coding(study)
    round_ = coding.round(None)
    mark = coding.form.mark("intensity", "strict", tuple(span("Sie ist", "unbegründet")))
    body = {"document": coding.document.pk, "layer": coding.layer.pk, "model": "m"}
    body["marks"] = [{**mark._asdict(), "confidence": 0.6}]
    path = f"/api/v1/projects/{study.project.pk}/rounds/{round_.pk}/suggestions/"
    client_of(study.manager).post(path, body, "application/json")
    page = ready(page_of(study.a), f"/sheets/{study.sheet(study.a).pk}/")
    expect(question(page, "intensity")).to_contain_text("Suggested, 60% sure")
    press(page, "Control+Enter")
    expect(page.locator("#notices")).to_contain_text("still need an answer: outcome")

    page.context.set_offline(True)
    page.keyboard.type("15.000\n")
    expect(question(page, "amount")).to_contain_text("Write 5000 or 5.0000.")
    press(page, "Control+Enter")
    expect(page.locator("#notices")).to_contain_text("can be read in two ways")
    assert serious_violations(page) == []
    page.keyboard.type(",- €")
    press(page, "Enter", "1")
    expect(question(page, "due")).to_be_visible()
    press(page, "Escape", "z")
    expect(question(page, "due")).to_be_hidden()
    question(page, "costs").get_by_role("radio", name="No", exact=True).click()
    press(page, "Home", "Shift+ArrowRight", "Shift+ArrowRight", "e")
    status(page, "Offline")
    page.context.set_offline(False)
    status(page, "Saved")

    question(page, "remark").get_by_role("textbox").press_sequentially("zu spät")
    page.reload()  # without leaving the box
    expect(question(ready(page), "remark").get_by_role("textbox")).to_have_value("zu spät")
    with page.expect_navigation():
        press(page, "Control+Enter")
    answers = {
        "outcome": "granted",
        "amount": 5000,
        "costs": False,
        "intensity": "strict",
        "remark": "zu spät",
    }
    assert coding.answers() == answers
    assert coding.form.evidence(coding.gold.marks) == {"costs": (0, 9), "intensity": mark[:2]}


_PARSE = """async ([type, all]) => {
  const { parse, inWords } = await import(document.querySelector("script[src*='once.js']").src
    .replace("once.js", "kinds/fields/fields.js"));
  const field = { type, options: [] };
  const read = (typed) => { try { return parse(field, typed); } catch { return "refused"; } };
  return all.map(read).map((found) => [found, found === "refused" ? found : read(inWords(field, found))]);
}"""
_DIGITS = (
    "0 5 05 1234 5.000 5,000 0,500 5.000,50 5,000.50 1.234.567 1,234,567 12,5 12.50 ,5 5. 1.23.4 1'000 1e3 x"
)
NUMBERS = [
    "".join(parts)
    for parts in product(
        ["", "-", "+ ", "− ", "€", "EUR "],
        [
            *_DIGITS.split(),
            "5 000",
            "5\u202f000,25",
            "1234,567",
            "9" * 15,
            "9" * 16,
            "0,0000001",
            "٣",
            "?",
            "1,5E+3",
            "１２",
        ],
        ["", ",-", " Euro", "%"],
    )
]
DATES = [
    pattern.format(day, month, year)
    for pattern in ["{}.{}.{}", "{}. {} {}", "{}/{}/{}", "{}-{}-{} 10:30", "{2}-{1}-{0}", "{1} {0}th, {2}"]
    for day, month, year in product(
        ["0", "1", "03", "13", "29", "31"],
        ["0", "2", "03", "13", "März", "MARCH", "Sept.", "Ma", "Jänner", "Foo"],
        ["2019", "2020", "19", "0000"],
    )
]


@pytest.mark.parametrize("locale", ["en-GB", "de-DE"])
def test_the_browser_reads_numbers_and_dates_as_the_server_does(study, page_of, locale):
    Coding(study).round(None)
    page = ready(page_of(study.a, locale=locale), f"/sheets/{study.sheet(study.a).pk}/")
    for type_, spellings in [("number", NUMBERS), ("date", DATES)]:
        for typed, (found, again) in zip(spellings, page.evaluate(_PARSE, [type_, spellings]), strict=True):
            try:
                wanted = [parse_answer(FieldSpec("field", type_), typed)]
            except BadValue:
                wanted = "refused"
            assert found == wanted == again, typed
