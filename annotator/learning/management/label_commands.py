"""What `train`, `evaluate` and `crossvalidate` do for a label layer. Each returns its output."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import segmenters
from annotator.formats import scheme_json
from annotator.formats.reading import read_paths
from annotator.learning.evaluation import label_tables
from annotator.learning.management import command_line
from annotator.learning.management.command_line import Options
from segmenters import labels
from segmenters.errors import SatzwerkError
from segmenters.labels.loading import open_model
from segmenters.labels.target import Target
from segmenters.method import LABELS
from segmenters.store import folders, registry
from segmenters.store.loading import model_names
from segmenters.text.record import Record
from segmenters.text.scheme import Scheme, infer_scheme
from segmenters.training import choose_method

Warn = Callable[[str], None]

_TABLES = {"table": label_tables.as_text, "csv": label_tables.as_csv, "latex": label_tables.as_latex}


def is_label_model(name: str) -> bool:
    if name in labels.model_names():
        return True
    if name in model_names():
        return False
    return folders.read_card(name).kind == LABELS if Path(name).exists() else name in registry.methods(LABELS)


def _scheme(options: Options) -> Scheme:
    return scheme_json.load(options["scheme"]) if options["scheme"] else {}


def load_classifier(model: folders.Model, options: Options) -> labels.Classifier:
    """A model knows its layer's scope and derived labels. `--scheme` overrules them."""
    classifier, scheme = labels.load(model), _scheme(options)
    own = classifier.target
    if own.layer in scheme:
        given = Target.of(scheme, own.layer)
        derived = {name: group for name, group in given.derived.items() if set(group) <= set(own.labels)}
        classifier.target = replace(
            own, derived=derived, scope_layer=given.scope_layer, scope_labels=given.scope_labels
        )
    return classifier


def with_warnings(records: Iterable[Record], target: Target, warn: Warn) -> Iterator[Record]:
    """The records, and at the end a word on those that lack what the model would rest on."""
    unscoped = unsegmented = 0
    for record in records:
        unscoped += bool(target.scope_layer) and target.scope_in(record) is None
        unsegmented += record.boundaries is None
        yield record
    if unscoped:
        warn(f'Documents without labels in "{target.scope_layer}", taken to be in scope whole: {unscoped}.')
    if unsegmented:
        warn(f"Documents without sentences, split by the default segmenter: {unsegmented}.")


def _read_material(options: Options, warn: Warn) -> tuple[list[Record], Scheme]:
    records = command_line.read_gold(options, warn, options["layer"])
    scheme = infer_scheme(records) | _scheme(options)
    return list(with_warnings(records, Target.of(scheme, options["layer"]), warn)), scheme


def _report(results: label_tables.Results, output_format: str) -> str:
    if output_format == "json":
        return json.dumps(results, ensure_ascii=False)
    return _TABLES[output_format](results)


def train(options: Options, warn: Warn) -> str:
    if options["hold_out"]:
        raise SatzwerkError("--hold-out is for sentences. Score a label method with `crossvalidate`.")
    layer = options["layer"]
    method = choose_method(options["method"], layer, options["start"])
    registry.require(method, to_train=True)
    [settings] = command_line.settings_for([method], options)
    if method.needs_gold:
        records, scheme = _read_material(options, warn)
    else:
        records, scheme = list(read_paths(options["paths"], warn)), _scheme(options)
    with command_line.progress_bar(f"Training {method.name}") as progress:
        model = segmenters.train(
            records,
            method.name,
            settings,
            seed=options["seed"],
            progress=progress,
            layer=layer,
            scheme=scheme,
        )
    segmenters.save(model, options["output"])
    return f'Wrote {method.name} for the layer "{layer}" to {options["output"]}'


def evaluate(options: Options, warn: Warn) -> str:
    model = open_model(options["model"])
    classifier = load_classifier(model, options)
    gold = command_line.read_gold(options, warn, model.card.layer)
    records = list(with_warnings(gold, classifier.target, warn))
    if registry.find(model.card.method, LABELS).needs_gold:
        command_line.warn_if_seen(model.card, records, warn)
    with command_line.progress_bar("Evaluating") as progress:
        result = labels.evaluate(classifier, records, progress)
    return _report({options["model"]: result}, options["format"])


def crossvalidate(options: Options, warn: Warn) -> str:
    methods = [registry.find(name, LABELS) for name in options["method"]]
    for method in methods:
        registry.require(method, to_train=True)
    all_settings = command_line.settings_for(methods, options)
    records, scheme = _read_material(options, warn)
    results = {}
    for method, settings in zip(methods, all_settings, strict=True):
        with command_line.progress_bar(method.name) as progress:
            results[method.name] = labels.crossvalidate(
                records,
                method.name,
                settings,
                layer=options["layer"],
                scheme=scheme,
                fold_count=options["folds"],
                seed=options["seed"],
                progress=progress,
            )
    return _report(results, options["format"])
