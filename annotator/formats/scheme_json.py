"""The file that defines layers. docs/formats.md describes it."""

import json
import re
from dataclasses import asdict
from pathlib import Path
from typing import Any

from annotator.config.assets import FIXTURES
from annotator.formats.checks import (
    MAX_LAYERS,
    FormatError,
    clean_name,
    decode,
    expect,
    optional,
    parse_json,
    storable,
)
from segmenters.text.record import SENTENCES
from segmenters.text.scheme import (
    FIELD_TYPES,
    FIELDS,
    MULTI,
    SINGLE,
    SPANS,
    WITH_OPTIONS,
    FieldSpec,
    LabelSpec,
    LayerSpec,
    Scheme,
)
from segmenters.translation import gettext as _

VERSION = 1
VERSION_WITH_SPANS_AND_FIELDS = 2
MAX_BYTES = 1024 * 1024
_PARTS = {SINGLE: ["labels"], MULTI: ["labels"], SPANS: ["labels", "links"], FIELDS: ["fields"]}
PRESETS = {path.stem: path for path in sorted((FIXTURES / "schemes").glob("*.json"))}


def load(file_or_preset: str) -> Scheme:
    """What `--scheme` names."""
    path = PRESETS.get(file_or_preset, Path(file_or_preset))
    try:
        with path.open("rb") as file:
            return read(file.read(MAX_BYTES + 1))
    except OSError as error:
        raise FormatError(
            _("{path}: {cause}. The presets are: {presets}").format(
                path=path, cause=error.strerror, presets=", ".join(PRESETS)
            )
        ) from None
    except FormatError as error:
        raise FormatError(f"{path}: {error}") from None


def read(data: bytes, stored: bool = False) -> Scheme:
    """A `stored` scheme, such as a release's, may be from before the limit on layers."""
    if len(data) > MAX_BYTES:
        raise FormatError(_("a label scheme may have 1 MB at most"))
    value = expect(parse_json(decode(data)), dict, _("a label scheme"))
    if value.get("version", VERSION) not in (VERSION, VERSION_WITH_SPANS_AND_FIELDS):
        raise FormatError(
            _("this label scheme is not of version {version}; upgrade Satzwerk to read it").format(
                version="1/2"
            )
        )
    entries = expect(value.get("layers"), list, '"layers"')
    if len(entries) > MAX_LAYERS and not stored:
        message = _("the project would have {count} layers; it may have {limit}")
        raise FormatError(message.format(count=len(entries), limit=MAX_LAYERS))
    scheme: Scheme = {}
    for entry in entries:
        layer = _layer(expect(entry, dict, _("a layer")))
        if layer.name in scheme or layer.name == SENTENCES:
            raise FormatError(_('the layer name "{layer}" is taken').format(layer=layer.name))
        if layer.scope:
            parent = scheme.get(layer.scope[0])
            if parent is None or layer.scope[1] not in [label.name for label in parent.labels]:
                raise FormatError(
                    _('the scope of layer "{layer}" must name a label of a layer above it').format(
                        layer=layer.name
                    )
                )
        scheme[layer.name] = layer
    return scheme


def _text(entry: dict[str, Any], key: str) -> str:
    return storable(expect(entry.get(key) or "", str, f'"{key}"'), f'"{key}"')


def _layer(entry: dict[str, Any]) -> LayerSpec:
    layer = LayerSpec(clean_name(entry.get("name"), _("a layer's name")), title=_text(entry, "title"))
    layer.kind = _text(entry, "kind").lower() or SINGLE
    if layer.kind == "labels":
        layer.kind = SINGLE
    if layer.kind not in _PARTS:
        raise FormatError(
            _('the kind of layer "{layer}" must be one of {kinds}').format(
                layer=layer.name, kinds=", ".join(_PARTS)
            )
        )
    for key in ("labels", "links", "fields"):
        if entry.get(key) and key not in _PARTS[layer.kind]:
            raise FormatError(
                _('layer "{layer}" is of the kind "{kind}", which has no "{key}"').format(
                    layer=layer.name, kind=layer.kind, key=key
                )
            )
    if entry.get("scope") is not None:
        scope = expect(entry["scope"], dict, '"scope"')
        layer.scope = (
            clean_name(scope.get("layer"), _("a scope's layer")),
            clean_name(scope.get("label"), _("a scope's label")),
        )
    if layer.kind == FIELDS:
        for item in expect(entry.get("fields"), list, '"fields"'):
            layer.fields.append(_field(expect(item, dict, _("a field")), layer.fields))
    else:
        layer.labels = _labels(expect(entry.get("labels"), list, '"labels"'), layer.name)
        layer.links = _labels(optional(entry, "links", list), layer.name)
    stored = {label.name for label in layer.labels if not label.any_of}
    for label in layer.labels:
        if unknown := set(label.any_of) - stored:
            raise FormatError(
                _('"{label}" is any of "{unknown}", which is no plain label of its layer').format(
                    label=label.name, unknown=min(unknown)
                )
            )
    return layer


def _field(entry: dict[str, Any], earlier: list[FieldSpec]) -> FieldSpec:
    name = clean_name(entry.get("name"), _("a field's name"))
    spec = FieldSpec(name, _text(entry, "type").lower(), _text(entry, "title"), _text(entry, "help"))
    above = {other.name: other for other in earlier}
    if name in above:
        raise FormatError(_('two fields are named "{field}"').format(field=name))
    if spec.type not in FIELD_TYPES:
        raise FormatError(
            _('the type of field "{field}" must be one of {types}').format(
                field=name, types=", ".join(FIELD_TYPES)
            )
        )
    if entry.get("required") not in (None, True, False):
        raise FormatError(_('"required" of field "{field}" must be true or false').format(field=name))
    spec.required = bool(entry.get("required"))
    spec.options = _labels(optional(entry, "options", list), name)
    if spec.options and spec.type not in WITH_OPTIONS:
        raise FormatError(
            _('field "{field}" is of the type "{type}", which has no options').format(
                field=name, type=spec.type
            )
        )
    if when := optional(entry, "when", dict):
        parent = above.get(clean_name(when.get("field"), _("a field's name")))
        answer = when.get("is")
        if parent is None or not (
            isinstance(answer, bool)
            if parent.type == "yes_no"
            else answer in [option.name for option in parent.options]
        ):
            raise FormatError(
                _('"when" of field "{field}" must name a field above it and one of its answers').format(
                    field=name
                )
            )
        spec.when = (parent.name, when["is"])
    return spec


def _labels(entries: list[Any], owner: str) -> list[LabelSpec]:
    labels = [_label(expect(entry, dict, _("a label"))) for entry in entries]
    if len({label.name for label in labels}) < len(labels):
        raise FormatError(_('"{owner}" has two labels of the same name').format(owner=owner))
    return labels


def _label(entry: dict[str, Any]) -> LabelSpec:
    texts = {key: _text(entry, key) for key in ("title", "colour", "key", "definition", "examples")}
    any_of = [
        clean_name(name, _('a name in "any_of"'))
        for name in expect(entry.get("any_of") or [], list, '"any_of"')
    ]
    label = LabelSpec(clean_name(entry.get("name"), _("a label's name")), any_of=any_of, **texts)
    if label.colour and not re.fullmatch("#[0-9a-fA-F]{6}", label.colour):
        raise FormatError(_('the colour of "{label}" must look like #1f77b4').format(label=label.name))
    return label


def to_json(scheme: Scheme) -> dict[str, Any]:
    """Of version 1 where that can hold it, so that older installations read it."""
    layers = []
    for layer in scheme.values():
        entry = asdict(layer)
        entry["scope"] = layer.scope and {"layer": layer.scope[0], "label": layer.scope[1]}
        for spec in entry["fields"]:
            spec["when"] = spec["when"] and {"field": spec["when"][0], "is": spec["when"][1]}
        unused = {"labels", "links", "fields"} - set(_PARTS[layer.kind])
        layers.append({key: value for key, value in entry.items() if key not in unused})
    new = any(layer.kind in (SPANS, FIELDS) for layer in scheme.values())
    return {"version": VERSION_WITH_SPANS_AND_FIELDS if new else VERSION, "layers": layers}


def write(scheme: Scheme) -> str:
    return json.dumps(to_json(scheme), ensure_ascii=False, indent=1) + "\n"


def free_layer_name(name: str) -> str:
    if name == SENTENCES:
        raise FormatError(_('a label layer cannot be named "{name}"').format(name=SENTENCES))
    return name
