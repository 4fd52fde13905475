"""What a finding counts, what it leaves out, and how it is handed on."""

import io
import json
import re
import zipfile
from urllib.parse import urlencode

import numpy as np
import pypdfium2
import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from lxml import etree

import segmenters
from annotator.documents.metadata import replace_metadata
from annotator.exchange.releases.package import files_of, read
from annotator.exchange.releases.services import request_release
from annotator.findings.estimates.answers import more_to_code
from annotator.findings.estimates.gathering import report_on
from annotator.findings.estimates.question import Grouping, Question
from annotator.findings.forms import fields_of
from annotator.findings.output import sentences
from annotator.findings.samples.design import Design
from annotator.findings.samples.services import draw_sample
from annotator.findings.services import save_finding
from annotator.projects.models import Role
from annotator.study.labels import remove_label
from annotator.study.sample import create_sample
from benchmarks.finding_coverage import CASES, coverage
from tests.findings import Corpus, is_granted
from tests.study import TEXT, client_of, run_jobs, span

PERIODS = Grouping("year", width=4)


def whole(report):
    return report.answer.whole.figures.corrected


def said(report):
    return " ".join([*sentences.threats(report), *sentences.remarks(report)])


def test_the_intervals_hold_the_truth_along_the_whole_path():
    held = {name: coverage(case, repeats=25) for name, case in CASES.items()}
    for name, parts in held.items():
        assert np.mean([one for part in parts.values() for one in part]) >= 0.88, name
    for part in ("whole", "groups", "difference", "trend"):
        assert 0.93 <= np.mean([one for parts in held.values() for one in parts[part]]) <= 0.99, part


def test_it_is_the_librarys_estimate_and_gold_picked_by_hand_stands_for_no_others(study):
    corpus = Corpus(study)
    corpus.code(earlier := [0, 3, 6, 9, 15, 18])
    sample, run = corpus.draw(24), corpus.run()
    corpus.code(drawn := [n for n in corpus.drawn(sample) if n not in earlier])
    expected = segmenters.estimate(
        [is_granted(n) and n % 4 > 0 for n in range(60)],
        [is_granted(n) if n in drawn + earlier else None for n in range(60)],
        [1 if n in earlier else len(drawn) / 54 for n in range(60)],
    )
    figures = (report := corpus.report(sample, run)).answer.whole.figures
    found = figures.corrected
    assert (found.value, found.low, found.high) == pytest.approx(
        (expected.value, expected.low, expected.high)
    )
    assert (figures.gold_alone.value, figures.model_alone) == pytest.approx((expected.gold_only, 0.25))
    assert "count for themselves alone: 6" in said(report)

    corpus.code(picked := [n for n in range(60) if is_granted(n) and n not in drawn + earlier][:2])
    later = corpus.report(sample, run)
    assert whole(later).value == pytest.approx(found.value)
    assert whole(later).low >= sum(map(is_granted, drawn + earlier + picked)) / 60
    assert "outside the sample since the draw: 2" in said(later)
    assert more_to_code(later.answer.whole, later.answer.whole, 0.5) == 0
    assert 0 < more_to_code(later.answer.whole, later.answer.whole, 0.05) <= 60 - 6 - len(drawn)
    # A run on the sample alone would seem to explain documents that it has never seen.
    partial = corpus.report(sample, corpus.run(drawn, "Partial"))
    assert whole(partial) == whole(corpus.report(sample))
    assert f"the run lacks: {60 - len(drawn)}" in said(partial)
    run.summaries.filter(document__in=sample.documents).update(state="seen")
    assert whole(corpus.report(sample, run)) == whole(partial)


def test_uncoded_and_deleted_documents_are_a_threat_and_a_stratum_without_gold_gives_no_estimate(study):
    corpus = Corpus(study)
    sample = corpus.draw(24, design=Design("stratified", "court", equal=True))
    low, high = ([n for n in corpus.drawn(sample) if (n % 4 == 0) == top] for top in (False, True))
    assert whole(corpus.report(sample)).value is None
    corpus.code(low)
    report = corpus.report(sample, by=[Grouping("court")])
    assert (whole(report).value, whole(report).reason) == (
        None,
        "Some documents here had no chance of being sampled.",
    )
    assert [one.figures.corrected.low is None for one in report.answer.groups] == [False, True]
    corpus.code(high[:6])
    corpus.documents[high[-1]].delete()
    report = corpus.report(sample, by=[Grouping("court")])
    shares = [np.mean([*map(is_granted, numbers)]) for numbers in (low, high[:6])]
    assert whole(report).value == pytest.approx((45 * shares[0] + 14 * shares[1]) / 59)
    assert report.answer.groups[1].figures.corrected.reason.endswith("There are 6.")
    assert report.answer.difference.estimate.low is None
    assert "5 sampled documents are not coded yet" in said(report)
    assert "were deleted: 1" in said(report)
    known = 45 * shares[0] + 14 * 6 * shares[1] / 11
    assert report.answer.extremes == pytest.approx((known / 59, (known + 14 * 5 / 11) / 59))


def test_with_everything_coded_it_counts_and_knows_what_is_missing(study):
    corpus = Corpus(study)
    unclear = {0: {"outcome": None}, 3: {"outcome": "granted", "amount": None}}
    corpus.code(range(59), lambda n: unclear.get(n, corpus.answers(n)))
    assert whole(corpus.report()).value is None
    assert "Without a sample" in said(corpus.report())
    corpus.code([59])
    answer = corpus.report(by=[PERIODS]).answer
    shares = [6 / 20, 7 / 20, 6 / 20]  # "cannot tell" is a category of a choice
    assert [(one.title, one.figures.corrected.low) for one in answer.groups] == [
        *zip(["2000–2003", "2004–2007", "2008–2011"], shares, strict=True)
    ]
    amounts = corpus.report(by=[PERIODS], outcome=f"number:{corpus.field('amount').pk}")
    means = [np.mean([n for n in range(6, 60, 3) if n // 20 == at]) for at in range(3)]
    assert [one.figures.corrected.value for one in amounts.answer.groups] == pytest.approx(means)
    assert amounts.answer.trends[0].estimate.value == pytest.approx(
        np.polyfit([2001.5, 2005.5, 2009.5], means, 1)[0]
    )
    assert amounts.answer.difference.estimate.value == pytest.approx(means[2] - means[0])
    assert "no sentence is in scope: 42" in said(amounts)
    by_outcome = corpus.report(by=[Grouping(field=corpus.field("outcome").pk)]).answer.groups
    assert [(one.title, one.figures.corrected.documents) for one in by_outcome] == [
        ("granted", 19),
        ("denied", 40),
        ("other", 0),
        ("Cannot tell", 1),
    ]


def test_metadata_of_every_type_makes_groups(study):
    corpus = Corpus(study, 7)
    values = ["1999-12-31", "2000-01-01", 2011, "unbekannt", ["a", "b"], None, True]
    replace_metadata(
        study.project, {one.pk: {"date": value} for one, value in zip(corpus.documents, values, strict=True)}
    )
    [axis] = corpus.report(by=[Grouping("date", starts=(2000, 2010))]).evidence.axes
    titles = ["1999", "2000–2009", "2010–2011", "unbekannt", "Several values", "No value", "true"]
    assert [axis.levels[at].title for at in axis.of] == titles


def test_a_document_with_nothing_in_scope_is_coded_and_a_change_of_gold_shows(study):
    study.preset()
    sentences_ = [span("Die", "zulässig."), span("Sie", "nicht."), span("Kosten", "sie.")]
    merits = {"part": [[*sentences_[0], "merits"], [*sentences_[1], "merits"]]}
    first, *_others = study.load(
        {"name": "a", "sentences": sentences_, "labels": merits | {"steps": [[*sentences_[1], "balancing"]]}},
        {"name": "b", "sentences": sentences_, "labels": {"part": [[0, len(TEXT), "facts"]]}},
    )
    steps, label = study.layer("steps"), study.label("balancing").pk

    def values():
        return [
            whole(report_on(study.expert, Question(steps.pk, f"{one}:{label}"))).value
            for one in ("any", "share")
        ]

    assert values() == [0.5, 0.5]
    study.decide(first, (*sentences_[0], ["balancing"]), layer=steps)
    assert values() == [0.5, 1]
    remove_label(study.manager, study.label("balancing"), study.label("necessity"))
    with pytest.raises(segmenters.errors.SatzwerkError, match="merged into another"):
        values()


def test_someone_who_is_blind_on_a_document_learns_nothing_of_it(study):
    corpus, blind = Corpus(study, 12), study.add("blind", *Role)
    sample = corpus.draw(12, design=Design("stratified", "court"))
    corpus.code(range(1, 12))
    finding = save_finding(
        study.manager, "Granted", question := corpus.question(sample, corpus.run(), [Grouping("court")])
    )
    study.round(blind, layer=corpus.layer, documents=[corpus.documents[0].pk])
    pages = [
        f"findings/{finding.pk}/",
        f"findings/documents/?{urlencode(fields_of(question))}",
        f"samples/{sample.pk}/",
    ]

    def seen():
        return [re.sub(r"\b\w{64}\b", "", client.get(study.url(page)).text) for page in pages]

    client = client_of(blind)
    before = seen()
    corpus.code([0])
    replace_metadata(study.project, {corpus.documents[0].pk: {"court": "geheim"}})
    assert seen() == before
    assert "still annotating them: 1" in before[0]


def test_a_finding_is_saved_downloaded_and_frozen_into_a_release(study, tmp_path):
    odd = "=<b>$x$ & 100%"
    corpus, client, api = Corpus(study, top_court=odd), client_of(study.manager), f"/api/v1{study.url()}"
    drawn = client.post(api + "samples/", {"name": "S", "size": 40, "seed": 1}, "application/json").json()
    sample = study.project.samples.get(pk=drawn["id"])
    corpus.code(corpus.drawn(sample)[1:])
    asked = corpus.question(sample, corpus.run())._asdict() | {"by": [{"key": "court"}]}
    saved = client.post(api + "findings/", {"name": "Granted", "question": asked}, "application/json").json()
    assert [(row["kind"], row["group"]) for row in saved["rows"][:3]] == [
        ("whole", None),
        ("group", odd),
        ("group", "AG"),
    ]
    amounts = corpus.question(sample, corpus.run(), outcome=f"number:{corpus.field('amount').pk}")
    save_finding(study.manager, "Amounts", amounts._replace(by=(Grouping(field=corpus.field("outcome").pk),)))
    save_finding(study.manager, "Gone", corpus.question(outcome=f"any:{corpus.field('costs').pk}=true"))
    remove_label(study.manager, corpus.field("due"), None)
    remove_label(study.manager, corpus.field("costs"), None)

    page = study.url(f"findings/{saved['id']}/")
    assert "data has changed" not in client.get(page).text
    corpus.code(corpus.drawn(sample)[:1])
    assert "and 39 were coded" in client.get(page).text
    client.post(page)
    assert client.get(api + f"findings/{saved['id']}/").json()["changed"] is False

    def file(suffix):
        return b"".join(client.get(f"{page}?format={suffix}&size=column", headers={"Accept-Language": "de"}))

    assert odd in "".join(etree.fromstring(file("svg")).itertext())
    pdf = pypdfium2.PdfDocument(file("pdf"))[0]
    assert pdf.get_width() / 72 * 25.4 == pytest.approx(85, abs=0.01)
    assert odd in pdf.get_textpage().get_text_range()
    assert int.from_bytes(file("png")[16:20]) == 2007  # pixels
    assert f"group,'{odd}," in file("csv").decode()
    assert r"\$x\$ \& 100\%" in file("tex").decode()
    assert "Angelopoulos et al. 2023a" in file("txt").decode()

    request_release(study.manager, "1.0")
    run_jobs()
    release = study.project.releases.get()
    assert len(release.documents + release.measured) == 60
    with default_storage.open(release.path) as stored:
        (path := tmp_path / "release.zip").write_bytes(stored.read())
    assert len(read("release.zip", files_of(path)).records) == 40
    call_command("recompute_findings", path, stdout=(output := io.StringIO()))
    table = file("csv").decode()
    assert output.getvalue()[: len(table) + 8] == "Granted\n" + table
    with zipfile.ZipFile(path) as package:
        package.extractall(folder := tmp_path / "unpacked")
    assert [one["folder"] for one in json.loads((folder / "release.json").read_bytes())["findings"]] == [
        "findings/1/",
        "findings/2/",
        None,
    ]
    data = folder / "findings/1/documents.csv"
    data.write_bytes(data.read_bytes().replace(b",1,1,1.0,", b",1,1,0.0,", 1))
    with pytest.raises(CommandError, match="differ from what the release states: Granted"):
        call_command("recompute_findings", folder, stdout=io.StringIO())


def test_the_pages_open_with_nothing_coded_and_with_nothing_left(study):
    corpus, client = Corpus(study, 4), client_of(study.manager)
    sample = draw_sample(study.manager, "S", 2, 1)
    groupings = [], [PERIODS, Grouping("court")], [Grouping(field=corpus.field("intensity").pk)]
    addresses = [urlencode(fields_of(corpus.question(sample, by=by))) for by in groupings]
    for _state in ("uncoded", "deleted"):
        for page in (f"findings/{page}/?{query}" for page in ("ask", "documents") for query in addresses):
            assert client.get(study.url(page)).status_code == 200
        study.project.documents.all().delete()
        addresses.pop(1)
    assert "like 2000, 2010" in client.get(study.url(f"findings/ask/?{addresses[0]}&starts=bald")).text


def test_the_sample_project_has_a_finding_whose_intervals_hold(study):
    project = create_sample(study.manager.user)
    answer = report_on(project.members.get(user=study.manager.user), project.findings.get().question).answer
    for group, truth in zip(answer.groups, (0.2, 0.5, 0.8), strict=True):
        assert group.figures.corrected.low < truth < group.figures.corrected.high
        assert group.figures.model_alone == pytest.approx(2 / 3 * truth)
