"""The file that defines label layers. docs/formats.md describes it."""

import json
import re
from dataclasses import asdict
from pathlib import Path
from typing import Any

from annotator.config.assets import FIXTURES
from annotator.formats.checks import FormatError, clean_name, decode, expect, parse_json, storable
from segmenters.text.record import SENTENCES
from segmenters.text.scheme import MULTI, SINGLE, LabelSpec, LayerSpec, Scheme
from segmenters.translation import gettext as _

VERSION = 1
MAX_BYTES = 1024 * 1024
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


def read(data: bytes) -> Scheme:
    if len(data) > MAX_BYTES:
        raise FormatError(_("a label scheme may have 1 MB at most"))
    value = expect(parse_json(decode(data)), dict, _("a label scheme"))
    if value.get("version", VERSION) != VERSION:
        raise FormatError(
            _("this label scheme is not of version {version}; upgrade Satzwerk to read it").format(
                version=VERSION
            )
        )
    scheme: Scheme = {}
    for entry in expect(value.get("layers"), list, '"layers"'):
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
    if layer.kind not in (SINGLE, MULTI):
        raise FormatError(
            _('the kind of layer "{layer}" must be "{single}" or "{multi}"').format(
                layer=layer.name, single=SINGLE, multi=MULTI
            )
        )
    if entry.get("scope") is not None:
        scope = expect(entry["scope"], dict, '"scope"')
        layer.scope = (
            clean_name(scope.get("layer"), _("a scope's layer")),
            clean_name(scope.get("label"), _("a scope's label")),
        )
    layer.labels = [
        _label(expect(item, dict, _("a label"))) for item in expect(entry.get("labels"), list, '"labels"')
    ]
    if len({label.name for label in layer.labels}) < len(layer.labels):
        raise FormatError(_('layer "{layer}" has two labels of the same name').format(layer=layer.name))
    stored = {label.name for label in layer.labels if not label.any_of}
    for label in layer.labels:
        if unknown := set(label.any_of) - stored:
            raise FormatError(
                _('"{label}" is any of "{unknown}", which is no plain label of its layer').format(
                    label=label.name, unknown=min(unknown)
                )
            )
    return layer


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


def write(scheme: Scheme) -> str:
    layers = [
        {**asdict(layer), "scope": layer.scope and {"layer": layer.scope[0], "label": layer.scope[1]}}
        for layer in scheme.values()
    ]
    return json.dumps({"version": VERSION, "layers": layers}, ensure_ascii=False, indent=1) + "\n"
