"""What the commands do for a layer of labels, spans or fields. Each returns its output."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import segmenters
from annotator.formats import scheme_json
from annotator.formats.reading import read_paths
from annotator.learning.evaluation import label_tables
from annotator.learning.management import command_line
from annotator.learning.management.command_line import Options
from segmenters import fields, labels, spans
from segmenters.errors import DocumentFailed, SatzwerkError
from segmenters.fields.form import Form
from segmenters.labels.evaluation import LeftOut, sort_out
from segmenters.labels.loading import open_model as open_label_model
from segmenters.labels.target import Target, boundaries_of
from segmenters.llm.coders import Coder, prompted
from segmenters.llm.settings import LLM
from segmenters.llm.spending import losses
from segmenters.llm.windows import side_by_side
from segmenters.method import LABELS
from segmenters.store import folders, loading, registry
from segmenters.text.record import SENTENCES, Record
from segmenters.text.scheme import FIELDS, SPANS, Scheme, infer_scheme
from segmenters.training import choose_method, with_gold

Warn = Callable[[str], None]

_TABLES = {"table": label_tables.as_text, "csv": label_tables.as_csv, "latex": label_tables.as_latex}
_LIBRARIES = {LABELS: labels, SPANS: spans, FIELDS: fields}


def method_names() -> set[str]:
    return {name for kind in _LIBRARIES for name in registry.methods(kind)} | {LLM}


def handles(layer: str) -> bool:
    return layer != SENTENCES


def is_label_model(name: str) -> bool:
    """Whether this names a model or a method for any layer but the sentences."""
    if name in (*labels.model_names(), *spans.model_names()):
        return True
    if name in loading.model_names():
        return False
    if Path(name).exists():
        return folders.read_card(name).kind != SENTENCES
    return name in registry.methods(LABELS) or name in method_names() - set(registry.methods())


def _open_by_name(name: str) -> folders.Model:
    if name in spans.model_names() or (Path(name).exists() and name not in labels.model_names()):
        model = loading.open_model(name)
        if model.card.kind in (SPANS, FIELDS):
            return model
        return open_label_model(model)
    if name in labels.model_names() or name in loading.model_names():
        return open_label_model(name)
    advice = f"`train --method {name} --layer L`" if name in method_names() else "`train`"
    known = ", ".join([*labels.model_names(), *spans.model_names()])
    raise SatzwerkError(
        f'There is no label model "{name}". Name a folder that {advice} wrote, or one of: {known}.'
    )


def _scheme(options: Options) -> Scheme:
    return scheme_json.load(options["scheme"]) if options["scheme"] else {}


def _language_model(options: Options) -> folders.Model:
    scheme = _scheme(options)
    layers = [name for name in scheme if name != SENTENCES]
    layer = options["layer"] or (layers[0] if len(layers) == 1 else None)
    if layer not in layers:
        known = f" The scheme has: {', '.join(layers)}." if layers else ""
        raise SatzwerkError(f"A language model needs a --scheme, and the --layer of it to code.{known}")
    [settings] = command_line.settings_for([registry.find(LLM, LABELS)], options)
    return prompted(scheme, layer, settings)


def open_model(options: Options) -> folders.Model:
    """A language model takes settings when it runs. Any other has them from its training."""
    if options["model"] == LLM:
        return _language_model(options)
    model = _open_by_name(options["model"])
    if model.card.method == LLM:
        method = registry.find(LLM, model.card.kind)
        [model.card.settings] = command_line.settings_for([method], options, model.card.settings)
    elif options["set"] or options["config"] or options["preset"]:
        raise SatzwerkError(
            "Only a language model takes settings here. Give any other its settings in `train`."
        )
    if options["layer"] not in (None, model.card.layer):
        raise SatzwerkError(f'This model is for the layer "{model.card.layer}", not "{options["layer"]}".')
    return model


def report_usage(predictor: Any, warn: Warn) -> None:
    if isinstance(predictor, Coder):
        counts = predictor.client.meter.counts
        for line in [f"Requests: {counts['requests']}. Tokens: {counts['tokens']}.", *losses(counts)]:
            warn(line)


def load_predictor(model: folders.Model, options: Options) -> Any:
    """A model knows its layer's scope and derived labels. `--scheme` overrules them."""
    predictor, scheme = loading.build(model), _scheme(options)
    if model.card.kind != FIELDS and model.card.layer in scheme:
        own, given = predictor.target, Target.of(scheme, model.card.layer)
        derived = {name: group for name, group in given.derived.items() if set(group) <= set(own.labels)}
        predictor.target = replace(
            own, derived=derived, scope_layer=given.scope_layer, scope_labels=given.scope_labels
        )
    return predictor


def _with_warnings(
    records: Iterable[Record], kind: str, target: Target | None, warn: Warn
) -> Iterator[Record]:
    """The records, and at the end a word on those that lack what the model would rest on."""
    unscoped = unsegmented = 0
    for record in records:
        unscoped += bool(target and target.scope_layer and target.scope_in(record) is None)
        unsegmented += kind == LABELS and record.boundaries is None
        yield record
    if target and unscoped:
        warn(f'Documents without labels in "{target.scope_layer}", taken to be in scope whole: {unscoped}.')
    if unsegmented:
        warn(f"Documents without sentences, split by the default segmenter: {unsegmented}.")


def _warn_of_left_out(found: LeftOut, lacking: str, warn: Warn) -> None:
    """`lacking` is what does not have the labels that are left out."""
    if names := found["documents"]:
        warn(f"Documents without a sentence in scope, left out: {len(names)}, such as {names[0]}.")
    if found["labels"]:
        listed = ", ".join(f"{name} ({count})" for name, count in found["labels"].items())
        warn(f"The {lacking} lacks these labels of the gold, so their marks are left out: {listed}.")


def _warn_of_other_fields(gold: Sequence[Record], form: Form, lacking: str, warn: Warn) -> None:
    answered = {name for record in gold for name in record.values.get(form.layer, ())}
    if others := ", ".join(sorted(answered - {spec.name for spec in form.fields})):
        warn(f"The {lacking} lacks these fields of the gold, so their answers are left out: {others}.")


def read(options: Options, methods: Sequence[str], warn: Warn) -> tuple[list[Record], Scheme, str]:
    """All documents, their layers, and the kind of method that the chosen layer takes."""
    records, layer = list(read_paths(options["paths"], warn)), options["layer"]
    scheme = infer_scheme(records) | _scheme(options)
    if layer in scheme:
        return records, scheme, registry.kind_of(layer, scheme[layer].kind)
    if any(name and name not in registry.methods(LABELS) for name in methods):
        with_gold(records, layer)  # the layer is what is wrong, and not the method
    return records, scheme, LABELS


def _gold_to_learn(
    records: Sequence[Record], scheme: Scheme, kind: str, layer: str, warn: Warn
) -> list[Record]:
    gold = command_line.only_gold(records, warn, layer)
    target = None if kind == FIELDS else Target.of(scheme, layer)
    if target is None:
        _warn_of_other_fields(gold, Form(layer, scheme[layer].fields), "scheme", warn)
    elif kind == LABELS:
        _warn_of_left_out(sort_out(gold, target)[1], "scheme", warn)
    return list(_with_warnings(gold, kind, target, warn))


def _report(results: label_tables.Results, output_format: str) -> str:
    if output_format == "json":
        return json.dumps(results, ensure_ascii=False)
    return _TABLES[output_format](results)


def train(options: Options, warn: Warn) -> str:
    if options["hold_out"]:
        raise SatzwerkError("--hold-out is for sentences. Score a label method with `crossvalidate`.")
    layer = options["layer"]
    records, scheme, kind = read(options, [options["method"]], warn)
    method = choose_method(options["method"], layer, options["start"], kind)
    registry.require(method, to_train=True)
    [settings] = command_line.settings_for([method], options)
    if method.needs_gold:
        records = _gold_to_learn(records, scheme, kind, layer, warn)
    with command_line.progress_bar(f"Training {method.name}") as progress:
        model = segmenters.train(
            records,
            method.name,
            settings,
            seed=options["seed"],
            progress=progress,
            layer=layer,
            scheme=scheme,
            start=options["start"],
        )
    segmenters.save(model, options["output"])
    for caveat in _LIBRARIES[kind].caveats(model.card) if kind != LABELS else ():
        warn(caveat)
    return f'Wrote {method.name} for the layer "{layer}" to {options["output"]}'


def label(options: Options, warn: Warn) -> Iterator[Record]:
    """Each document with the model's marks."""
    model = open_model(options)
    predictor, kind, layer = load_predictor(model, options), model.card.kind, model.card.layer
    target = None if kind == FIELDS else predictor.target
    failed = []

    def labelled(given: Record) -> Record | None:
        # Of the input's labels only those stay that set the scope, without which the new ones mean less.
        kept = {name: marks for name, marks in given.labels.items() if target and name == target.scope_layer}
        record = Record(given.name, given.text, given.meta, labels=kept)
        try:
            if kind == SPANS:
                record.spans[layer], record.links[layer] = predictor.marks(given)
            elif kind == FIELDS:
                record.values[layer], record.evidence[layer] = predictor.marks(given)
            else:
                record.boundaries = boundaries_of(given)
                record.labels[layer] = predictor.marks(record)
        except DocumentFailed as error:
            failed.append(given.name)
            warn(f"{given.name} is left out: {error}")
            return None
        return record

    records = _with_warnings(read_paths(options["paths"], warn), kind, target, warn)
    try:
        if isinstance(predictor, Coder):
            yield from filter(None, side_by_side(labelled, records, predictor.client.endpoint.parallel))
        else:
            yield from filter(None, map(labelled, records))
    finally:
        report_usage(predictor, warn)
    if failed:
        raise SatzwerkError(f"Documents on which the model failed, and which are missing: {len(failed)}.")


def evaluate(options: Options, warn: Warn) -> str:
    model = open_model(options)
    predictor, kind = load_predictor(model, options), model.card.kind
    gold = command_line.read_gold(options, warn, model.card.layer)
    records = list(_with_warnings(gold, kind, None if kind == FIELDS else predictor.target, warn))
    if registry.find(model.card.method, kind).needs_gold:
        command_line.warn_if_seen(model.card, records, warn)
    with command_line.progress_bar("Evaluating") as progress:
        result = _LIBRARIES[kind].evaluate(predictor, records, progress)
    report_usage(predictor, warn)
    if kind == FIELDS:
        _warn_of_other_fields(records, predictor.form, "model", warn)
    elif kind == LABELS:
        # A model that was trained for one label leaves the others out on purpose.
        on_purpose: LeftOut = {"labels": {}} if model.card.settings.get("target") else {}
        _warn_of_left_out(result["left_out"] | on_purpose, "model", warn)
    return _report({options["model"]: result}, options["format"])


def crossvalidate(options: Options, warn: Warn) -> str:
    records, scheme, kind = read(options, options["method"], warn)
    methods = [registry.find(name, kind) for name in options["method"]]
    for method in methods:
        registry.require(method, to_train=True)
    all_settings = command_line.settings_for(methods, options)
    records = _gold_to_learn(records, scheme, kind, options["layer"], warn)
    results = {}
    for method, settings in zip(methods, all_settings, strict=True):
        with command_line.progress_bar(method.name) as progress:
            results[method.name] = _LIBRARIES[kind].crossvalidate(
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
