"""The editor in Chromium, on a long judgment and on a text of the Civil Code's size, beside a bare page."""

import sys
from pathlib import Path

if not __package__:  # run as a script, segmenters.py beside it would hide the package of that name
    sys.path[0] = str(Path(__file__).resolve().parents[1])

import benchmarks.installation  # noqa: F401

# isort: split

import html
import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from statistics import median, quantiles
from typing import Any

from django.conf import settings
from playwright.sync_api import Browser, Page, sync_playwright

from annotator.annotation.models import Sheet, Suggestions
from annotator.exchange.imports.storing import import_records
from annotator.formats.reading import read_paths
from annotator.kinds.marks import BOUNDARY, Suggestion
from benchmarks.reporting import Target, argument_parser, corpora_folder, print_table, summarise
from segmenters.text.record import Record
from segmenters.text.words import Words
from tests.server import Server
from tests.study import Study, client_of

CODE_CHARACTERS = 1_400_000
LOADS, MARKS = 5, 60
USABLE_SECONDS = {"judgment": 0.3, "Civil Code": 0.8}

# "Painted" is the first task after the frame that shows the change.
PROBE = """
window.afterPaint = () => new Promise((done) => requestAnimationFrame(() => {
  const channel = new MessageChannel();
  channel.port1.onmessage = () => done(performance.now());
  channel.port2.postMessage(0);
}));
window.usable = new Promise((done) => {
  if (location.pathname.endsWith(".html")) return addEventListener("load", () => afterPaint().then(done));
  const watch = { subtree: true, attributeFilter: ["data-ready"] };
  new MutationObserver(() => done(performance.now())).observe(document, watch);
});
for (const type of ["pointerup", "keydown"]) {
  const time = (event) => (window.painted = afterPaint().then((now) => now - event.timeStamp));
  addEventListener(type, time, true);
}
"""
SCROLL = """async () => {
  const frames = [];
  for (let last = await new Promise(requestAnimationFrame); frames.length < 200; ) {
    document.querySelector("#scroller").scrollTop += 120;
    const now = await new Promise(requestAnimationFrame);
    frames.push(now - last);
    last = now;
  }
  return frames;
}"""
SAVES = """() => performance.getEntriesByType("resource")
  .filter((entry) => entry.name.endsWith("/changes/")).slice(1).map((entry) => entry.duration)"""


def documents(folder: Path) -> dict[str, Record]:
    """The corpus's longest judgment, and its parts of the Civil Code joined, each with its gold."""
    judgments = read_paths(sorted(folder.glob("*/jug_*.json")), print)
    judgment = max(judgments, key=lambda record: len(record.text))
    text, ends = "", []
    for part in read_paths(sorted(folder.glob("*/ges_*.json"), key=lambda path: path.name), print):
        if len(text) < CODE_CHARACTERS:
            ends += [len(text) + end for end in [*(part.boundaries or []), len(part.text)]]
            text += part.text + "\n"
    text = text[: text.index("\n", CODE_CHARACTERS)]
    return {"judgment": judgment, "Civil Code": Record("code", text, boundaries=Words(text).boundaries(ends))}


def sheets_for(study: Study, records: dict[str, Record]) -> Iterator[tuple[str, str, Sheet]]:
    """A boundary sheet with gold's marks as its suggestions, and a label sheet on the same sentences."""
    import_records(study.manager, "benchmark", list(records.values()))
    study.preset()
    # Two people: a label sheet is held back from whoever still marks that document's sentences.
    boundaries, labels = study.round(study.a), study.round(study.b, layer=study.layer("part"))
    boundaries.sheets.update(with_suggestions=True)
    for title, record in records.items():
        sheet = boundaries.sheets.get(document__name=record.name)
        marks = [Suggestion(end, end, BOUNDARY, 0.9) for end in record.boundaries or []]
        place = {"round": boundaries, "document": sheet.document, "layer": sheet.layer}
        Suggestions.objects.create(**place, model="gold", marks=marks, doubts=marks[::10])
        yield title, "boundaries", sheet
        yield title, "labels", labels.sheets.get(document__name=record.name)


@contextmanager
def static_pages(records: dict[str, Record]) -> Iterator[str]:
    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *_: Any) -> None: ...

    folder = settings.DATA_DIR / "bare"
    folder.mkdir()
    for record in records.values():
        style = "white-space: pre-wrap; max-width: 40rem; font: 1.16rem/1.75 serif"
        page = f'<!doctype html><meta charset="utf-8"><div style="{style}">{html.escape(record.text)}</div>'
        (folder / f"{record.name}.html").write_text(page, encoding="utf-8")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@contextmanager
def fresh_page(browser: Browser, url: str, session: str) -> Iterator[Page]:
    """With an empty cache, as on a first visit."""
    with browser.new_context(viewport={"width": 1360, "height": 860}) as context:
        context.add_cookies(
            [{"name": settings.SESSION_COOKIE_NAME, "value": session, "domain": "127.0.0.1", "path": "/"}]
        )
        context.add_init_script(PROBE)
        page = context.new_page()
        page.wait_for_timeout(300)  # the tab's own start is not the page's
        page.goto(url)
        yield page


def load_seconds(browser: Browser, url: str, session: str) -> tuple[float, float]:
    """On a first visit, and then with the scripts and styles in the cache, as for every later document."""
    first, later = [], []
    for _ in range(LOADS):
        with fresh_page(browser, url, session) as page:
            first.append(page.evaluate("usable") / 1000)
            page.wait_for_timeout(500)
            page.goto(url)
            later.append(page.evaluate("usable") / 1000)
    return median(first), median(later)


def work(page: Page, labels: bool) -> dict[str, float]:
    """Scroll, jump to the end, and mark there."""
    page.evaluate("usable")
    frames = page.evaluate(SCROLL)
    page.keyboard.press("End")
    jump = page.evaluate("painted")
    paints = []
    for _ in range(MARKS):
        page.keyboard.press("ArrowUp")
        page.wait_for_timeout(100)
        if labels:
            page.keyboard.press("4")
        else:
            box = page.locator("#text .cursor").first.bounding_box()
            assert box
            page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        paints.append(page.evaluate("painted"))
        page.wait_for_selector("#status[data-state=saved]")
    devtools = page.context.new_cdp_session(page)
    return {
        "paint": median(paints),
        "slow paint": quantiles(paints, n=20)[-1],
        "save": median(page.evaluate(SAVES)),
        "frame": quantiles(frames, n=20)[-1],
        "jump": jump,
        "heap": devtools.send("Runtime.getHeapUsage")["totalSize"] / 1e6,
    }


def targets_for(name: str, title: str, found: dict[str, float]) -> list[Target]:
    return [
        Target(f"{name}: usable after, s", found["usable"], USABLE_SECONDS[title], at_most=True),
        Target(f"{name}: a mark is painted after, ms", found["paint"], 25, at_most=True, digits=1),
        Target(f"{name}: slow frames in scrolling, ms", found["frame"], 34, at_most=True, digits=1),
        Target(f"{name}: jump to the end, ms", found["jump"], 100, at_most=True, digits=1),
        Target(f"{name}: heap, MB", found["heap"], 100, at_most=True, digits=1),
    ]


def main() -> int:
    options = argument_parser(__doc__).parse_args()
    records = documents(corpora_folder("german-legal-sentences", options.corpora))
    if not (chromium := shutil.which(os.environ.get("SATZWERK_CHROMIUM", "chromium"))):
        sys.exit("Chromium is not on the PATH, and $SATZWERK_CHROMIUM does not name it.")
    study = Study()
    sheets = list(sheets_for(study, records))
    session = client_of(study.a).cookies[settings.SESSION_COOKIE_NAME].value
    results, rows, targets = {}, [], []
    with Server(settings.DATA_DIR) as server, static_pages(records) as bare, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        bare_seconds = {
            title: load_seconds(browser, f"{bare}/{one.name}.html", session)[0]
            for title, one in records.items()
        }
        for title, kind, sheet in sheets:
            url = f"{server.url}/sheets/{sheet.pk}/"
            session = client_of(sheet.member).cookies[settings.SESSION_COOKIE_NAME].value
            usable, again = load_seconds(browser, url, session)
            with fresh_page(browser, url, session) as page:
                found = results[title, kind] = {"usable": usable, **work(page, kind == "labels")}
            if sheet.changes.filter(member=sheet.member).count() != MARKS:
                sys.exit(f"{title}, {kind}: not every mark reached the database.")
            size = [f"{len(records[title].text):,}", f"{len(records[title].boundaries or []):,}"]
            loading = [f"{usable:.2f}", f"{bare_seconds[title]:.2f}", f"{usable / bare_seconds[title]:.2f}"]
            loading.append(f"{again:.2f}")
            rows.append(
                [f"{title}, {kind}", *size, *loading, *(f"{value:.0f}" for value in list(found.values())[1:])]
            )
            targets += targets_for(f"{title}, {kind}", title, found)
    header = [
        "Sheet",
        "Characters",
        "Boundaries",
        "Usable, s",
        "Bare page, s",
        "Ratio",
        "Next visit, s",
        "Paint, ms",
        "Paint p95, ms",
    ]
    print_table("The editor", [*header, "Save, ms", "Frame p95, ms", "Jump, ms", "Heap, MB"], rows)
    for kind in ("boundaries", "labels"):
        ratio = results["Civil Code", kind]["save"] / results["judgment", kind]["save"]
        targets.append(
            Target(f"{kind}: a save in the Civil Code over one in the judgment", ratio, 1.5, at_most=True)
        )
    return summarise(targets, options.check)


if __name__ == "__main__":
    sys.exit(main())
