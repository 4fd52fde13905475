"""The editor for spans in Chromium: a long judgment with 2,000 spans and 500 links, and with none."""

import sys
from pathlib import Path

if not __package__:  # run as a script, segmenters.py beside it would hide the package of that name
    sys.path[0] = str(Path(__file__).resolve().parents[1])

import benchmarks.installation  # noqa: F401

# isort: split

import os
import random
import shutil
from collections import defaultdict
from collections.abc import Iterator
from statistics import median

from django.conf import settings
from playwright.sync_api import Page, sync_playwright

from annotator.annotation.marks import add_marks
from annotator.formats.reading import read_paths
from annotator.kinds.marks import Marked
from annotator.kinds.spans.shapes import link
from benchmarks.editor import fresh_page
from benchmarks.reporting import Target, argument_parser, corpora_folder, print_table, summarise
from segmenters.text.words import Words
from tests.server import Server
from tests.span_study import SpanStudy
from tests.study import client_of

SPANS, LINKS = 2000, 500
FRAME = 1000 / 60


def drawn(study: SpanStudy, words: Words) -> list[Marked]:
    """Spans of one to eight words, anywhere. Four links in five join near ones."""
    rng, spans = random.Random(0), []
    labels = [study.label(name).pk for name in ("statute", "court", "party")]
    for first in sorted(rng.sample(range(len(words) - 8), SPANS)):
        end = int(words.ends[first + rng.randrange(8)])
        spans.append(Marked(int(words.starts[first]), end, rng.choice(labels)))
    applies, links = study.label("applies").pk, []
    for source in rng.sample(range(SPANS), LINKS):
        step = rng.randrange(1, 4 if rng.random() < 0.8 else SPANS)
        links.append(link(spans[source], spans[(source + step) % SPANS], applies))
    return spans + links


class Clock:
    """The CPU time of a page's main thread, which other work on the machine hardly changes."""

    def __init__(self, page: Page) -> None:
        self.devtools = page.context.new_cdp_session(page)
        self.devtools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def milliseconds(self) -> float:
        metrics = self.devtools.send("Performance.getMetrics")["metrics"]
        return 1000 * next(one["value"] for one in metrics if one["name"] == "ThreadTime")


def visit(page: Page, marks: int) -> Iterator[tuple[str, float]]:
    yield "First visit", page.evaluate("usable")
    page.wait_for_timeout(500)
    clock = Clock(page)
    before = clock.milliseconds()
    page.reload()
    yield "Next visit", page.evaluate("usable")
    yield "Next visit, CPU", clock.milliseconds() - before
    page.keyboard.press("End")
    for _ in range(marks):
        page.keyboard.press("ArrowUp")
        page.keyboard.press("Shift+ArrowLeft")
        page.wait_for_timeout(100)
        before = clock.milliseconds()
        page.keyboard.press("1")
        yield "A new span", page.evaluate("painted")
        yield "A new span, CPU", clock.milliseconds() - before
        page.wait_for_selector("#status[data-state=saved]")


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("--visits", type=int, default=5)
    parser.add_argument("--marks", type=int, default=30, help="new spans, set on the last visit")
    options = parser.parse_args()
    if not (chromium := shutil.which(os.environ.get("SATZWERK_CHROMIUM", "chromium"))):
        sys.exit("Chromium is not on the PATH, and $SATZWERK_CHROMIUM does not name it.")
    judgments = sorted(corpora_folder("german-legal-sentences", options.corpora).glob("*/jug_*.json"))
    text = max((record.text for record in read_paths(judgments, print)), key=len)
    study = SpanStudy(text=text)
    study.begin(study.a, study.b)
    add_marks(study.sheet(study.b), drawn(study, Words(text)))
    sheets = [study.sheet(member) for member in (study.a, study.b)]
    sessions = [client_of(sheet.member).cookies[settings.SESSION_COOKIE_NAME].value for sheet in sheets]
    times: dict[str, list[list[float]]] = defaultdict(lambda: [[], []])
    with Server(settings.DATA_DIR) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        for left in reversed(range(options.visits)):
            for at, sheet in enumerate(sheets):  # in turn, so that both meet the same load
                with fresh_page(browser, f"{server.url}/sheets/{sheet.pk}/", sessions[at]) as page:
                    for name, value in visit(page, 0 if left else options.marks):
                        times[name][at].append(value)
    if any(sheet.changes.filter(member=sheet.member).count() < 0.9 * options.marks for sheet in sheets):
        sys.exit("The new spans did not reach the database.")
    found = {name: [*map(median, both)] for name, both in times.items()}
    rows = [
        [name, f"{none:.0f}", f"{full:.0f}", f"{full / none:.2f}"] for name, (none, full) in found.items()
    ]
    print_table("Medians in ms", ["", "No marks", f"{SPANS:,} spans, {LINKS} links", "Ratio"], rows)
    targets = [
        Target(f"{name}, over one with no marks", found[name][1] / found[name][0], 1.5, at_most=True)
        for name in ("First visit", "Next visit")
    ]
    targets.append(Target("A new span is painted after, ms", found["A new span"][1], FRAME, True, 1))
    return summarise(targets, options.check)


if __name__ == "__main__":
    sys.exit(main())
