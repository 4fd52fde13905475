"""The layers that an import's marks go to."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any

from django.db.models import prefetch_related_objects
from django.utils.translation import gettext as _

from annotator.core.errors import Refused
from annotator.formats.checks import MAX_LABELS, MAX_LAYERS
from annotator.kinds.definition import LINK, LayerDefinition
from annotator.projects.coding_forms import lacking
from annotator.projects.layers import add_scheme, layers_by_name
from annotator.projects.models import Layer, Member, Project
from segmenters.text.record import SENTENCES, Record
from segmenters.text.scheme import MULTI, SINGLE, Scheme, gold_sheets, kind_of


@dataclass
class Layers:
    """As they were at one moment. Using them takes no query, so they may be from a rehearsal."""

    named: dict[str, Layer] = field(compare=False)
    definitions: dict[int, LayerDefinition] = field(compare=False)
    state: dict[str, Any]

    @classmethod
    def of(cls, project: Project, names: Collection[str]) -> "Layers":
        everyone = layers_by_name(project)
        named = {name: everyone[name] for name in {*names, SENTENCES} & everyone.keys()}
        prefetch_related_objects([layer for layer in named.values() if layer.scope_id], "scope__any_of")
        definitions = {layer.pk: layer.definition() for layer in named.values()}
        state = {
            name: (one.pk, one.kind, one.scope and one.scope.stands_for(), definitions[one.pk].labels)
            for name, one in named.items()
        }
        return cls(named, definitions, state)


def open_to_models(project: Project, scheme: Scheme) -> Scheme:
    """A model's marks never change a layer that people have set up or worked in."""
    layers = layers_by_name(project)

    def is_closed(layer: Layer | None) -> bool:
        return bool(layer and (layer.title or layer.rounds.exists() or layer.golds.exists()))

    return {name: spec for name, spec in scheme.items() if not is_closed(layers.get(name))}


def require_labels(layers: Layers, inferred: Scheme) -> None:
    for name, spec in inferred.items():
        definition = layers.definitions[layers.named[name].pk]
        unknown = {one.name for one in spec.labels} - definition.by_name().keys()
        unknown |= {one.name for one in spec.links} - definition.by_name(LINK).keys()
        if unknown:
            message = _(
                'the layer "{layer}" lacks these labels of the model: {labels}; add or remove them first'
            )
            raise Refused(message.format(layer=name, labels=", ".join(sorted(unknown)[:10])))


def add_layers(manager: Member, declared: Scheme, inferred: Scheme) -> None:
    """Call with the project locked."""
    if declared:
        add_scheme(manager, declared)
    if not inferred:
        return
    layers = layers_by_name(manager.project)
    wanted = dict(inferred)
    for name, spec in inferred.items():
        if spec.fields and (layer := layers.get(name)):
            # In a form that someone has set up or worked with, an unknown option is a slip.
            is_guess = not (name in declared or layer.title or layer.rounds.filter(annotators_each__gt=0))
            wanted[name] = replace(spec, fields=lacking(layer, spec.fields, add_options=is_guess))
    add_scheme(manager, wanted)
    # An earlier file may have shown no overlap. A layer that someone has set up or worked in keeps its kind.
    multi = [name for name, spec in inferred.items() if spec.kind == MULTI and name not in declared]
    guessed = manager.project.layers.filter(name__in=multi, kind=SINGLE, title="")
    guessed.exclude(rounds__annotators_each__gt=0).update(kind=MULTI)


def check_layers(known: Scheme, records: list[Record]) -> None:
    """Refuses marks of another kind than their layer has, and more layers or labels than are allowed."""
    kinds: dict[str, set[str]] = {}
    labels: dict[str, set[str]] = {}
    for sheet in (sheet for record in records for sheet in (*gold_sheets(record), *record.sheets)):
        if sheet.layer != SENTENCES:
            kinds.setdefault(sheet.layer, set()).add(kind_of(sheet))
            labels.setdefault(sheet.layer, set()).update(mark[2] for mark in (*sheet.labels, *sheet.spans))
    if kinds.keys() - known.keys() and len(kinds.keys() | known.keys()) > MAX_LAYERS:
        message = _("the project would have {count} layers; it may have {limit}")
        raise Refused(message.format(count=len(kinds.keys() | known.keys()), limit=MAX_LAYERS))
    for name, found in labels.items():
        if layer := known.get(name):
            kinds[name].add(SINGLE if layer.kind == MULTI else layer.kind)
            found.update(label.name for label in layer.labels)
        if len(kinds[name]) > 1:
            message = _(
                'the layer "{layer}" holds another kind of marks already; give these a layer of their own'
            )
            raise Refused(message.format(layer=name))
        if len(found) > MAX_LABELS:
            message = _('the layer "{layer}" would have {count} labels; it may have {limit}')
            raise Refused(message.format(layer=name, count=len(found), limit=MAX_LABELS))
