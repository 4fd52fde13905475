"""The method `llm` against a real server, with a model that is small enough for any laptop."""

import sys
import time
from tempfile import TemporaryDirectory

import segmenters
from annotator.formats.reading import read_paths
from benchmarks import local_model
from benchmarks.reporting import argument_parser, corpora_folder, print_table, summarise
from segmenters import labels
from segmenters.scoring.curves import headline

LAYER = "part"


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("--documents", type=int, default=5, help="the first of fold 0")
    parser.add_argument(
        "--context", type=int, default=2048, help="tokens; a small one makes the server refuse"
    )
    options = parser.parse_args()
    records = list(read_paths([corpora_folder("labels/german-decision-parts.jsonl", options.corpora)], print))
    test = [one for one in records if one.meta["fold"] == 0][: options.documents]
    training, rows = [one for one in records if one.meta["fold"] != 0], []
    with local_model.serving(options.context) as url, TemporaryDirectory() as cache:
        settings = {"url": url, "model": local_model.MODEL, "cache": cache, "parallel": 1}
        prompted = segmenters.train(training, "llm", settings, layer=LAYER)
        prompted.card.settings |= settings
        models = {
            local_model.MODEL: prompted,
            "The same again, from the cache": prompted,
            **{name: segmenters.train(training, name, layer=LAYER) for name in ("majority", "context")},
        }
        for name, model in models.items():
            started = time.monotonic()
            score = headline(labels.evaluate(labels.load(model), test))
            rows.append([name, f"{score:.3f}", f"{time.monotonic() - started:.1f}"])
    title = f"{len(test)} German decisions, {sum(len(one.text) for one in test):,} characters"
    print_table(title, ["Model", "Macro F1", "Seconds"], rows)
    return summarise([], options.check)


if __name__ == "__main__":
    sys.exit(main())
