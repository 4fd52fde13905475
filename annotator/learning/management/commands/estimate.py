import json
from argparse import ArgumentParser
from collections.abc import Sequence
from functools import partial
from typing import Any

import segmenters
from annotator.core import commands
from annotator.learning.management import command_line, label_commands
from annotator.learning.management.command_line import Options
from segmenters.errors import SatzwerkError
from segmenters.scoring import outcomes
from segmenters.scoring.outcomes import Outcome, Prediction
from segmenters.store import registry
from segmenters.text.record import Record
from segmenters.text.scheme import SPANS, Scheme
from segmenters.training import choose_method, gold_of_kind

_FIGURES = {
    "value": "Estimate",
    "low": "From",
    "high": "To",
    "model_only": "Model alone",
    "gold_only": "Gold alone",
}
_NO_VALUE = "(none)"


class Command(commands.Command):
    help = (
        "Estimate a label's frequency in all these documents, with a 95% interval. Those with gold in the "
        "layer are taken as a simple random sample, and a model narrows the interval."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        command_line.add_input_options(parser)
        parser.add_argument("--layer", metavar="L", required=True, help="a layer of labels or spans")
        parser.add_argument("--label", metavar="X", required=True)
        parser.add_argument(
            "--outcome",
            choices=outcomes.MEASURES,
            default="any",
            help="whether a document has the label, the share of its sentences, or its passages or spans",
        )
        parser.add_argument("--model", metavar="M", help="a name or folder; default: train on the gold")
        command_line.add_setting_options(parser)
        parser.add_argument("--by", metavar="FIELD", help="a key of the metadata, for a row for each value")
        parser.add_argument("--seed", type=command_line.at_least(0), default=0)
        parser.add_argument("--format", choices=["table", "json"], default="table")

    def handle(self, *args: Any, **options: Any) -> None:
        given, scheme, kind = label_commands.read(options, [], self.warn)
        records = command_line.each_once(given, self.warn)
        outcome = _outcome(records, scheme, kind, options)
        groups = _groups(records, options["by"])
        gold = [outcome.by_gold(one) for one in records]
        predicted = [outcome.of(*one) for one in self._predicted(records, scheme, outcome, options)]
        rows = []
        for group, places in groups:
            found = segmenters.estimate(
                [predicted[at] for at in places] if predicted else None, [gold[at] for at in places]
            )
            keys = ("documents", "coded", *_FIGURES, "reason")
            rows.append({"group": group} | {key: getattr(found, key) for key in keys})
        self.stdout.write(
            json.dumps(rows, ensure_ascii=False, indent=1) if options["format"] == "json" else _table(rows)
        )

    def _predicted(
        self, records: Sequence[Record], scheme: Scheme, outcome: Outcome, options: Options
    ) -> list[Prediction]:
        if not options["model"]:
            best = choose_method(None, outcome.layer, None, scheme[outcome.layer].kind)
            method, [settings] = best.name, command_line.settings_for([best], options)
        else:
            model = label_commands.open_model(options)
            card, predictor = model.card, label_commands.load_predictor(model, options)
            if card.kind != registry.kind_of(outcome.layer, scheme[outcome.layer].kind) or not (
                set(outcome.labels) & set(predictor.target.names)
            ):
                raise SatzwerkError(
                    f'This model of "{card.layer}" does not predict "{options["label"]}" in '
                    f'"{outcome.layer}". Name another, or leave out --model.'
                )
            seen = registry.find(card.method, card.kind).needs_gold and sum(
                card.has_seen(one.text) for one in records
            )
            if not seen:
                with command_line.progress_bar("Predicting") as progress:
                    return list(outcomes.predicted_by(predictor, outcomes.alike(records), progress))
            self.warn(
                f"The model was trained on {seen} of these documents, where it would look too good. "
                f"Its method, {card.method}, is trained again in folds of the coded documents instead."
            )
            method, settings = card.method, card.settings
        learn = partial(
            segmenters.train,
            method=method,
            settings=settings,
            seed=options["seed"],
            layer=outcome.layer,
            scheme=scheme,
        )
        try:
            with command_line.progress_bar("Training and predicting") as progress:
                return outcomes.predicted_out_of_fold(
                    records, outcome.layer, learn, options["seed"], progress
                )
        except SatzwerkError as error:
            self.warn(f"The estimate rests on gold alone, as no model could be trained: {error}")
            return []


def _outcome(records: Sequence[Record], scheme: Scheme, kind: str, options: Options) -> Outcome:
    layer, label = options["layer"], options["label"]
    gold_of_kind(records, layer, kind)
    if layer not in scheme or scheme[layer].fields:
        raise SatzwerkError(f'"{layer}" has no labels. For a coding form, use the Findings page.')
    if label not in (names := [one.name for one in scheme[layer].labels]):
        raise SatzwerkError(
            f'The gold of "{layer}" has no label "{label}", only: {", ".join(names) or "none"}. '
            "If no coded document has it, or it is derived, name its --scheme."
        )
    return Outcome(layer, [label, *scheme[layer].stands_for(label)], options["outcome"], kind == SPANS)


def _groups(records: Sequence[Record], key: str | None) -> list[tuple[Any, Sequence[int]]]:
    """The whole corpus, then each value with its documents. One with a list stands under each item."""
    whole: list[tuple[Any, Sequence[int]]] = [(None, range(len(records)))]
    if key is None:
        return whole
    if not any(key in record.meta for record in records):
        known = ", ".join(sorted({name for record in records for name in record.meta})) or "none"
        raise SatzwerkError(f'No document has "{key}" in its metadata. The keys are: {known}.')
    values, places = dict[str, Any](), dict[str, dict[int, None]]()
    for at, record in enumerate(records):
        given = record.meta.get(key)
        for value in (given if isinstance(given, list) else [given]) or [None]:
            value = _NO_VALUE if value in (None, "") else value
            values.setdefault(str(value), value)  # 2019 and "2019" are one group
            places.setdefault(str(value), {})[at] = None

    def order(name: str) -> tuple[bool, float, str]:
        value = values[name]
        return name == _NO_VALUE, value if isinstance(value, int | float) else 0, name

    return whole + [(values[name], list(places[name])) for name in sorted(values, key=order)]


def _table(rows: Sequence[dict[str, Any]]) -> str:
    names = ["All" if row["group"] is None else str(row["group"]) for row in rows]
    lines = [["Group", "Documents", "Coded", *_FIGURES.values()]]
    for name, row in zip(names, rows, strict=True):
        figures = ("-" if row[key] is None else f"{row[key]:.3f}" for key in _FIGURES)
        lines.append([name, str(row["documents"]), str(row["coded"]), *figures])
    notes = [f"{name}: {row['reason']}" for name, row in zip(names, rows, strict=True) if row["reason"]]
    return "\n".join([command_line.aligned(lines, names=1), *notes])
