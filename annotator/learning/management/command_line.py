"""What `train`, `evaluate` and `crossvalidate` share: options, progress bars and score tables."""

import json
import sys
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tqdm import tqdm

from annotator.formats.reading import read_paths
from segmenters.errors import SatzwerkError
from segmenters.method import Method, Point, Progress, Settings
from segmenters.scoring.alignment import DEFAULT_TOLERANCE
from segmenters.scoring.boundaries import Score
from segmenters.store.folders import Card
from segmenters.text.record import SENTENCES, Record
from segmenters.training import with_gold

Options = Mapping[str, Any]


def at_least(lowest: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if int(text) < lowest:
            raise ArgumentTypeError(f"must be at least {lowest}")
        return int(text)

    return whole_number


def add_input_options(parser: ArgumentParser, paths: str = "+") -> None:
    parser.add_argument("paths", nargs=paths, metavar="PATH", help="a file with gold, or a folder of them")
    parser.add_argument("--scheme", metavar="FILE", help="the layers, as a file or a preset's name")


def add_training_options(parser: ArgumentParser) -> None:
    parser.add_argument("--layer", metavar="L", default=SENTENCES, help="default: sentences")
    add_setting_options(parser)
    parser.add_argument("--seed", type=at_least(0), default=0)


def add_setting_options(parser: ArgumentParser) -> None:
    parser.add_argument("--preset", metavar="NAME", help="one of the method's presets")
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="one of the method's settings; repeat it for each line of a list",
    )
    parser.add_argument("--config", metavar="FILE", help="a JSON object of the method's settings")


def add_report_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--tolerance",
        type=at_least(0),
        default=DEFAULT_TOLERANCE,
        metavar="K",
        help="how many words apart two boundaries may be for the lenient scores",
    )
    parser.add_argument("--format", choices=["table", "json", "csv", "latex"], default="table")


def check_sentence_format(options: Options) -> None:
    if options["format"] not in ("table", "json"):
        raise SatzwerkError(f"--format {options['format']} is for label layers. Choose table or json.")


def _config(path: str | None) -> Settings:
    try:
        settings = json.loads(Path(path).read_bytes()) if path else {}
    except ValueError as error:
        raise SatzwerkError(f"{path} is not JSON: {error}") from None
    if not isinstance(settings, dict):
        raise SatzwerkError(f'{path} must hold one JSON object, such as {{"iterations": 50}}.')
    return settings


def _value(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text


def settings_for(
    methods: Sequence[Method], options: Options, earlier: Settings | None = None
) -> list[Settings]:
    """Each method's checked settings. Of several, each takes the settings and the preset that it has."""
    typed: dict[str, list[str]] = {}
    for pair in options["set"]:
        name, equals, text = pair.partition("=")
        if not equals:
            raise SatzwerkError(f'Write --set as NAME=VALUE, such as "iterations=50", not "{pair}".')
        typed.setdefault(name, []).append(text)
    config = (earlier or {}) | _config(options["config"])
    preset = options["preset"] or config.get("preset")
    config.pop("preset", None)
    found = []
    for method in methods:
        given = dict(config)
        for name, texts in typed.items():
            default, value = method.defaults.get(name), _value(texts[-1])
            if isinstance(default, list) and not isinstance(value, list):
                value = texts
            given[name] = texts[-1] if isinstance(default, str) else value
        # What none of the methods has stays in, so that `settle` names the mistake.
        elsewhere = {name for other in methods for name in other.settings} - set(method.settings)
        given = {name: value for name, value in given.items() if name not in elsewhere}
        if preset in list(method.presets) or not any(preset in list(other.presets) for other in methods):
            given["preset"] = preset
        found.append(method.settle(given))
    return found


def each_once(records: Sequence[Record], warn: Callable[[str], None]) -> list[Record]:
    """Even if a file and its folder are both named."""
    # A record has no hash, so each is compared with the earlier ones of its name and text.
    alike: dict[tuple[str, str], list[Record]] = {}
    kept = []
    for record in records:
        earlier = alike.setdefault((record.name, record.text), [])
        if record not in earlier:
            earlier.append(record)
            kept.append(record)
    if repeats := len(records) - len(kept):
        warn(f"Documents that were given more than once count once. Repeats left out: {repeats}.")
    return kept


def read_gold(options: Options, warn: Callable[[str], None], layer: str = SENTENCES) -> list[Record]:
    return only_gold(list(read_paths(options["paths"], warn)), warn, layer)


def only_gold(given: Sequence[Record], warn: Callable[[str], None], layer: str) -> list[Record]:
    """The documents that have gold in the layer, each once."""
    records = each_once(given, warn)
    gold = with_gold(records, layer)
    if left_out := len(records) - len(gold):
        lacking = "sentences" if layer == SENTENCES else f'in "{layer}"'
        warn(f"Left out {left_out} of {len(records)} documents, which have no gold {lacking}.")
    return gold


def warn_if_seen(card: Card, records: Sequence[Record], warn: Callable[[str], None]) -> None:
    if seen := [record.name for record in records if card.has_seen(record.text)]:
        warn(
            f"The model was trained on {len(seen)} of these {len(records)} documents, such as {seen[0]}, "
            "so its scores are too high. Evaluate it on other documents, or use `crossvalidate`."
        )


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    """A bar on standard error. Into a log it writes only now and then."""
    with tqdm(
        total=1.0,
        desc=title,
        file=sys.stderr,
        bar_format="{desc} {percentage:3.0f}%|{bar:24}| {elapsed}{postfix}",
        mininterval=0.1 if sys.stderr.isatty() else 10,
        miniters=0,
    ) as bar:

        def report(fraction: float, message: str, point: Point | None = None, /) -> None:
            bar.set_postfix_str(message, refresh=False)
            bar.update(fraction - bar.n)

        yield report
        report(1.0, "Done")


def score_report(scores: Mapping[str, Mapping[str, Score]], first_column: str, output_format: str) -> str:
    """A row for each model or method and each document type. A table has percentages, and JSON fractions."""
    rows = [
        {first_column: name, "type": kind, **score.as_json()}
        for name, kinds in scores.items()
        for kind, score in kinds.items()
    ]
    if output_format == "json":
        return json.dumps(rows, ensure_ascii=False, indent=1)
    measures = {
        "strict_precision": "Strict P",
        "strict_recall": "R",
        "strict_f1": "F1",
        "lenient_precision": "Lenient P",
        "lenient_recall": "R",
        "lenient_f1": "F1",
    }
    counts = ("strict_right", "strict_extra", "strict_missed")
    lines = [[first_column.capitalize(), "Type", "Documents", *measures.values(), "Right", "Extra", "Missed"]]
    for row in rows:
        shares = ("-" if row[key] is None else f"{100 * row[key]:.2f}" for key in measures)
        lines.append(
            [
                row[first_column],
                row["type"],
                str(row["documents"]),
                *shares,
                *(str(row[key]) for key in counts),
            ]
        )
    return aligned(lines)


def aligned(lines: Sequence[Sequence[str]], names: int = 2) -> str:
    """Columns of text: first those of names, then numbers."""
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join(
            cell.ljust(widths[at]) if at < names else cell.rjust(widths[at]) for at, cell in enumerate(line)
        )
        for line in lines
    )
