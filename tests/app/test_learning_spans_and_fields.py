"""Models of spans and of coding forms in the browser, from training to the audit."""

import json

import pytest

from annotator.formats import scheme_json
from annotator.kinds.fields.form import Form
from annotator.learning.applying import predictions
from annotator.learning.applying.running import apply_model
from annotator.learning.catalogue.entries import find_model, suggesters
from annotator.learning.evaluation.leaderboard import board
from annotator.learning.training import rules
from annotator.projects.layers import add_scheme, save_label
from annotator.study.labels import remove_label
from segmenters.scoring.boundaries import Counts
from tests import coding
from tests.app import test_learning_labels
from tests.span_study import BGH, BGH_LONG, LAW, TEXT, SpanStudy, at
from tests.study import client_of, run_jobs

APPLIES = (BGH, LAW, "applies")
PARTY = (*at("Klägerin"), "party")


@pytest.fixture
def spans(db):
    return SpanStudy()


def add_spans(study, count=1, marks=(LAW, BGH), links=([1, 0, "applies"],), **more):
    first = study.project.documents.count()
    gold = {"spans": {"entity": marks}, "links": {"entity": links}} | more
    return study.load(
        *({"name": f"u-{n}", "text": f"{TEXT} {n}", **gold} for n in range(first, first + count))
    )


def train(study, layer, method="", **changes):
    """Through the page, with what its form offers."""
    client = client_of(study.manager)
    address = study.url(f"models/train/?layer={layer.pk}" + (f"&method={method}" if method else ""))
    fields = client.get(address).context["form"]
    form = {
        one.name: one.value() for one in fields if one.value() not in (None, "") and one.value() is not False
    }
    job = client.post(address, form | changes).url
    run_jobs()
    card = client.get(job, follow=True)
    assert "entry" in card.context, card.context["job"].message
    return card.context["entry"].reference


def crossvalidate(study, layer):
    client, address = client_of(study.manager), study.url(f"models/crossvalidation/?layer={layer.pk}")
    methods = client.get(address).context["form"]["methods"].initial
    job = client.post(address, {"methods": methods, "seed": 0}).url
    run_jobs()
    page = client.get(job, follow=True)
    assert client.get(page.request["PATH_INFO"] + "table.csv").getvalue().count(b"\n") > 4
    return {
        name: {str(row["title"]): row["figures"] for row in rows} for name, rows in page.context["tables"]
    }


def audit_rows(study, layer, reference, least=50):
    predictions.request_scores(study.manager, layer)
    run_jobs()
    address = study.url(f"models/audit/?layer={layer.pk}&model={reference}&least={least}")
    return address, client_of(study.expert).get(address).context["rows"]


def press(study, address, row, button):
    form = {"document": row["suspect"].document.pk, "revision": row["suspect"].revision, button: row[button]}
    return client_of(study.expert).post(address, form, follow=True)


def test_a_span_model_learns_suggests_with_its_links_and_is_scored(spans):
    add_spans(spans, 6)
    reference = train(spans, spans.entity)
    page = client_of(spans.expert).get(spans.url(f"models/?layer={spans.entity.pk}"))
    [figures] = [row for line, row in page.context["table"]["rows"] if line.entry.reference == reference]
    assert page.context["table"]["titles"] == ["All unseen documents", "Lenient", "Links"]
    assert [(one["value"], one["documents"]) for one in figures] == [(1, 2)] * 3
    save_label(spans.manager, spans.label("cites"), name="quotes")
    save_label(spans.manager, spans.label("applies"), name="cites")
    spans.begin(spans.a, documents=[spans.doc.pk], suggesters={str(spans.entity.pk): reference})
    client, sheet = client_of(spans.a), f"/api/v1/sheets/{spans.sheet(spans.a).pk}/"
    client.get(sheet)
    assert spans.sheet_of(spans.a) == {LAW, BGH, (BGH, LAW, "cites")}
    spans.draw(spans.a, PARTY, finish=False)
    strict, _lenient, links = client.get(f"{sheet}evaluation/").json()["models"][0]["rows"]
    assert (strict["right"], strict["missed"], links["f1"]) == (2, 1, 1)


def test_word_lists_and_patterns_are_scored_as_they_are_typed(spans):
    add_spans(spans, 2)
    form = {
        "setting_words": "court: der BGH\nparty: Klägerin",
        "setting_rules": r"statute: § \d Abs\. \d BGB",
    }
    client, address = client_of(spans.manager), spans.url(f"models/rules/?layer={spans.entity.pk}")
    rows = client.post(address, form, headers={"HX-Request": "true"}).context["counts"]
    assert {title: counts for title, counts, _is_total in rows} == {
        "statute": Counts(2, 0, 0),
        "court": Counts(0, 2, 2),
        "party": Counts(0, 2, 0),
        "Strict": Counts(2, 4, 2),
        "Lenient": Counts(4, 2, 0),
    }
    faulty = client.post(address, {"setting_words": "judge: BGH"}, headers={"HX-Request": "true"})
    assert "Word list 1" in faulty.text
    client.post(address, form)
    remove_label(spans.manager, spans.label("party"), spans.label("court"))
    assert rules.latest_settings(spans.entity)["words"] == ["court: der BGH", "court: Klägerin"]


def test_the_audit_moves_adds_and_keeps_spans(spans):
    [document] = add_spans(spans, marks=[LAW, BGH_LONG], links=[])
    words = ["court: BGH", "party: Klägerin; Kosten"]
    stored = rules.save_rules(spans.manager, spans.entity, {"words": words})
    address, rows = audit_rows(spans, spans.entity, stored.reference)
    assert (
        rows[0]["suspect"].objection.text == "Gold has: “der BGH” (court). The model proposes: “BGH” (court)."
    )
    for row, button in zip(rows, ("correct", "correct", "keep"), strict=True):
        page = press(spans, address, row, button)
    assert spans.named(spans.gold(document, spans.entity).marks) == {LAW, BGH, PARTY}
    assert page.context["rows"] == []
    live = f"/api/v1/documents/{document.pk}/evaluation/{spans.entity.pk}/?model={stored.reference}"
    verdicts = client_of(spans.expert).get(live).json()["models"][0]["verdicts"]
    assert [one["kind"] for one in verdicts] == ["missed", "right", "right", "extra"]


def test_a_span_model_stays_in_the_scope_of_its_layer(study):
    study.preset()
    layer = {"name": "entity", "kind": "spans", "labels": [{"name": "court"}, {"name": "party"}]}
    add_scheme(study.manager, scheme_json.read(json.dumps({"version": 2, "layers": [layer]}).encode()))
    entity = study.layer("entity")
    entity.scope = study.label("merits")
    entity.save()
    second = TEXT.index("Die")
    more = {
        "sentences": [[0, second - 1], [second, len(TEXT)]],
        "labels": {"part": [[second, len(TEXT), "merits"]]},
    }
    [document] = add_spans(study, marks=[BGH, PARTY], links=[], **more)
    stored = rules.save_rules(study.manager, entity, {"words": ["court: BGH", "party: Klägerin"]})
    run_jobs()
    assert board(study.manager, entity, only=find_model(entity, stored.reference)).lines[0].counts == {
        document: {"strict": Counts(1, 0, 0), "lenient": Counts(1, 0, 0)}
    }
    opened = study.round(study.a, layer=entity, suggesters={str(entity.pk): stored.reference})
    assert [mark[:2] for mark in opened.suggestions.get().marks] == [PARTY[:2]]


def test_span_methods_are_crossvalidated(spans):
    add_spans(spans, 3)
    tables = crossvalidate(spans, spans.entity)
    assert list(tables) == ["crf", "memory"]
    assert tables["memory"]["All spans"] == tables["memory"]["All links"] == [1, 1, 1, 1]


GRANTED = {"outcome": "granted", "costs": False, "rights": ["art-5", "art-12"], "remark": "kurz"}
DENIED = {"outcome": "denied", "rights": []}


def add_answers(study, count, answers, word):
    first, gold = study.project.documents.count(), {"values": {"coding": answers} if answers else {}}
    text = f"Die Klage ist {word}. Das Gericht hält sie für {word}. Nummer"
    return study.load(
        *({"name": f"u-{n}", "text": f"{text} {n}", **gold} for n in range(first, first + count))
    )


@pytest.fixture
def form(study):
    add_scheme(study.manager, coding.scheme())
    add_answers(study, 5, GRANTED, "begründet")
    add_answers(study, 5, DENIED, "erfolglos")
    return study.layer("coding")


def test_a_field_model_suggests_and_follows_renamed_and_merged_options(study, form):
    reference = train(study, form, hold_out=0)
    [new] = add_answers(study, 1, None, "begründet")
    outcome, rights = (form.labels.get(name=name) for name in ("outcome", "rights"))
    form.labels.filter(pk=outcome.pk).update(name="result")
    outcome.options.filter(name="granted").update(name="won")
    outcome.options.filter(name="denied").update(name="granted")
    remove_label(study.manager, rights.options.get(name="art-12"), rights.options.get(name="art-5"))
    opened = study.round(study.a, layer=form, documents=[new.pk], suggesters={str(form.pk): reference})
    expected = {"result": "won", "costs": False, "rights": ["art-5"]}
    assert Form(form.definition()).answers(opened.suggestions.get().marks) == expected
    assert len(client_of(study.a).get(f"/api/v1/sheets/{study.sheet(study.a).pk}/").json()["marks"]) == 3


def test_a_field_is_scored_where_gold_answers_it_and_the_audit_corrects_it(study, form):
    reference = train(study, form, hold_out=0)
    [slip] = add_answers(study, 1, GRANTED | {"rights": []}, "erfolglos")
    address, [row] = audit_rows(study, form, reference)
    assert row["suspect"].objection.text == "outcome – Gold has: granted. The model proposes: denied."
    # The model does not ask for the costs, and its answer to them is right all the same.
    assert board(study.manager, form).lines[0].counts == {slip: {"answers": Counts(2, 1, 1)}}
    outcome = board(study.manager, form, form.labels.get(name="outcome")).lines[0]
    assert outcome.counts == {slip: {"answers": Counts(0, 1, 1)}}
    assert press(study, address, row, "correct").context["rows"] == []
    assert Form(form.definition()).answers(study.gold(slip, form).marks) == DENIED | {"remark": "kurz"}
    live = client_of(study.expert).get(f"/api/v1/documents/{slip.pk}/evaluation/{form.pk}/").json()
    assert live["models"][0]["rows"][0]["f1"] == 1


def test_field_methods_are_crossvalidated(study, form):
    tables = crossvalidate(study, form)
    assert (tables["linear"]["outcome"], tables["majority"]["outcome"][1]) == ([1, 1], 0.5)


def test_the_pages_of_a_form_offer_no_rules_and_no_ranking(study, form):
    client = client_of(study.manager)
    found = {
        page: client.get(study.url(f"models/{page}?layer={form.pk}")) for page in ("", "rules/", "ranking/")
    }
    assert [page.status_code for page in found.values()] == [200, 404, 404]
    assert "Own rules" not in found[""].text
    assert suggesters(form) == {}


def test_the_shipped_model_suggests_the_labels_that_a_layer_has(spans):
    assert list(suggesters(spans.entity)) == []
    renamed = {"statute": "GS", "court": "GRT"}
    for old, new in renamed.items():
        save_label(spans.manager, spans.label(old), name=new)
    assert list(suggesters(spans.entity)) == ["legal-entities"]
    [(_document, output)] = apply_model(find_model(spans.entity, "legal-entities"), [spans.doc])
    assert spans.named(mark.mark for mark in output.marks) == {
        (*one[:2], renamed[one[2]]) for one in (LAW, BGH)
    }


@pytest.mark.parametrize(
    ("layer", "method", "settings"),
    [
        ("entity", "network", {"setting_epochs": 1, "start": ""}),
        ("coding", "vectors", {"setting_vector_size": 8}),
        ("steps", "bilstm-crf", {"setting_epochs": 1}),
    ],
)
def test_a_neural_method_of_each_kind_trains_from_its_form_and_is_scored(spans, layer, method, settings):
    pytest.importorskip("torch")
    if layer == "coding":
        add_scheme(spans.manager, coding.scheme())
        add_answers(spans, 3, GRANTED, "begründet")
        add_answers(spans, 2, DENIED, "erfolglos")
    elif layer == "steps":
        spans.preset()
        test_learning_labels.add(spans, 5)
    else:
        add_spans(spans, 5)
    entry = find_model(spans.layer(layer), train(spans, spans.layer(layer), method, **settings))
    [line] = board(spans.manager, entry.layer, only=entry).lines
    assert (entry.card.method, line.seen, len(line.counts), line.waiting) == (method, 4, 1, 0)
