"""Layers: their definition, and its plain form as a scheme."""

from collections.abc import Collection
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotator.core.errors import Conflict, Refused
from annotator.core.phrases import phrase
from annotator.formats.checks import MAX_LABELS, MAX_LAYERS, clean_name
from annotator.kinds import kind_of, stored_names
from annotator.kinds.definition import LINK
from annotator.kinds.fields.form import Form
from annotator.projects.coding_forms import add_fields
from annotator.projects.models import Label, Layer, Member, Project
from annotator.projects.services import log, manage
from segmenters.text.scheme import LabelSpec, LayerSpec, Scheme

# Paul Tol's colours, which stay apart for colour-blind readers.
COLOURS = ["#4477aa", "#ee7733", "#228833", "#aa3377", "#22aa99", "#ccaa22", "#cc3311", "#7755cc", "#888888"]
KEYS = "123456789abceghijkmopqrtuvwx"  # 0, d, f, l, n, s, y and z work the editor


def sentence_layer(project: Project) -> Layer:
    return project.layers.get(kind__in=stored_names(built_in=True))


def own_layers(project: Project) -> QuerySet[Layer]:
    """Those that its managers have added."""
    return project.layers.filter(kind__in=stored_names(built_in=False))


def layers_by_name(project: Project) -> dict[str, Layer]:
    """Former names too, so that files and models follow a layer that was renamed."""
    layers = list(project.layers.all())
    return {name: one for one in layers for name in one.former_names} | {one.name: one for one in layers}


def layers_beneath(layer: Layer) -> list[Layer]:
    """The layers from whose gold a round takes this one's sentences and scope."""
    return [sentence_layer(layer.project), *_above(layer)] if layer.is_pinned else []


def describe_labels(layer: Layer) -> list[dict[str, Any]]:
    """The labels that can be set, for the browser."""
    return [
        {"id": label.pk, "name": label.name, "title": str(label), "colour": label.colour, "key": label.key}
        | {"role": label.role}
        | (_in_form(label) if layer.plugin.has_form else {})
        for label in layer.labels.filter(derived=False)
    ]


def _in_form(label: Label) -> dict[str, Any]:
    asked = label.question._asdict() if label.question else {"field": label.parent_id}
    return {"position": label.position, "definition": label.definition, **asked}


def scheme_of(project: Project) -> Scheme:
    layers = own_layers(project).select_related("scope__layer")
    return {
        layer.name: LayerSpec(
            name=layer.name,
            kind=layer.kind,
            title=layer.title,
            scope=(layer.scope.layer.name, layer.scope.name) if layer.scope else None,
            labels=[_spec(label) for label in layer.labels.all() if not label.role],
            links=[_spec(label) for label in layer.labels.all() if label.role == LINK],
            fields=Form(layer.definition()).specs,
        )
        for layer in sorted(layers.prefetch_related("labels__any_of"), key=lambda layer: len(_above(layer)))
    }


def _spec(label: Label) -> LabelSpec:
    parts = [part.name for part in label.any_of.all()]
    return LabelSpec(
        label.name, label.title, label.colour, label.key, label.definition, label.examples, parts
    )


def _above(layer: Layer) -> list[Layer]:
    """The layers that this one's scope depends on."""
    return [layer.scope.layer, *_above(layer.scope.layer)] if layer.scope else []


def _in_use(layer: Layer) -> bool:
    return any(
        rows.exists() for rows in (layer.sheets, layer.vacancies, layer.golds, layer.runs, layer.deletions)
    )


def _former_names(named: Layer | Label, new_name: str) -> list[str]:
    return sorted({*named.former_names, named.name} - {new_name, ""})


@transaction.atomic
def save_layer(
    manager: Member, layer: Layer | None, name: str, kind: str, title: str = "", scope: Label | None = None
) -> Layer:
    project = manage(manager)
    if layer:
        layer.refresh_from_db()
    layer = layer or Layer(project=project)
    name = clean_name(name, _("A layer's name"))
    if project.layers.filter(name=name).exclude(pk=layer.pk).exists():
        raise Conflict(_('The project has a layer "{name}" already.').format(name=name))
    if not layer.pk and own_layers(project).count() >= MAX_LAYERS:
        raise Refused(_("A project may have {limit} layers.").format(limit=MAX_LAYERS))
    if kind not in stored_names(built_in=False) or (layer.pk and layer.plugin.built_in):
        raise Refused(_("A layer cannot be of this kind, and the sentence layer cannot change."))
    if scope and (scope.layer.project != project or layer in [scope.layer, *_above(scope.layer)]):
        raise Refused(_("A layer cannot be limited by itself, or by a layer that it limits."))
    if scope and not scope.layer.plugin.needs_sentences:
        raise Refused(_("Only a label on sentences can limit a layer."))
    if layer.pk and kind_of(kind) is not layer.plugin and layer.labels.exists():
        raise Conflict(_("This layer has labels, which would not fit that kind. Make a new layer instead."))
    if layer.pk and kind != layer.kind and (layer.kind, kind) != layer.plugin.widens and _in_use(layer):
        raise Conflict(_("This layer is in use, and its marks would not fit that kind."))
    layer.former_names = _former_names(layer, name)
    layer.name, layer.kind, layer.title, layer.scope = name, kind, title[:200], scope
    layer.save()
    log(manager, phrase("saved the layer {layer}", layer=layer))
    return layer


@transaction.atomic
def delete_layer(manager: Member, layer: Layer) -> None:
    manage(manager)
    if layer.plugin.built_in or _in_use(layer):
        raise Conflict(_("This layer holds sheets or gold, so it stays."))
    if dependent := Layer.objects.filter(scope__layer=layer).first():
        raise Conflict(
            _('The layer "{dependent}" is limited by this one. Change that first.').format(
                dependent=dependent
            )
        )
    log(manager, phrase("removed the layer {layer}", layer=layer))
    layer.delete()


def new_label(layer: Layer, role: str = "") -> Label:
    """An unsaved label with the next free key and the least used colour."""
    labels = list(layer.labels.all())
    keys, colours = {label.key for label in labels}, [label.colour.lower() for label in labels]
    key = next((key for key in KEYS if key not in keys), "")
    return Label(layer=layer, role=role, colour=min(COLOURS, key=colours.count), key=key)


@transaction.atomic
def save_label(manager: Member, label: Label, any_of: Collection[Label] = (), **fields: str) -> Label:
    """Marks point at the label and not at its name, so renaming keeps them."""
    manage(manager)
    before = Label.objects.filter(pk=label.pk).first() if label.pk else Label()
    if before is None:
        raise Conflict(_("This layer has no such label. The manager may have removed it."))
    for field, value in fields.items():
        setattr(label, field, value)
    label.name, label.title = clean_name(label.name, _("A label's name")), label.title[:200]
    label.former_names = _former_names(before, label.name)
    label.key = "" if label.derived else label.key.lower()
    others = label.layer.labels.exclude(pk=label.pk)
    if label.layer.plugin.built_in or label.layer.plugin.has_form or others.count() >= MAX_LABELS:
        raise Refused(_("Only a label layer has labels, and at most {limit}.").format(limit=MAX_LABELS))
    plugin = label.layer.plugin
    if label.role not in ("", *plugin.label_roles) or (label.derived and not plugin.needs_sentences):
        raise Refused(_("A layer of this kind cannot have such a label."))
    if others.filter(name=label.name, role=label.role).exists():
        raise Conflict(_('The layer has a label "{label}" already.').format(label=label.name))
    if label.key and (label.key not in list(KEYS) or others.filter(key=label.key).exists()):
        raise Refused(
            _('The key "{key}" is taken. Choose a free one of: {keys}').format(
                key=label.key, keys=" ".join(KEYS)
            )
        )
    if label.derived != bool(any_of) or any(part.derived or part.layer != label.layer for part in any_of):
        raise Refused(_("A derived label needs one or more plain labels of its own layer."))
    label.save()
    label.any_of.set(any_of)
    log(manager, phrase("saved the label {label} in {layer}", label=label, layer=label.layer))
    return label


@transaction.atomic
def add_scheme(manager: Member, scheme: Scheme) -> None:
    """Add the layers and labels that the project lacks, also under a former name. The others stay."""
    project = manage(manager)
    for spec in scheme.values():
        layers = layers_by_name(project)
        if (layer := layers.get(spec.name)) is None:
            scope = spec.scope and _label_named(layers[spec.scope[0]], spec.scope[1])
            layer = save_layer(manager, None, spec.name, spec.kind, spec.title, scope)
        if layer.plugin is not kind_of(spec.kind):
            message = _('The project has a layer "{name}" of another kind already. Rename one of the two.')
            raise Conflict(message.format(name=spec.name))
        for role, labels in (("", spec.labels), (LINK, spec.links)):
            known = layer.definition().by_name(role)
            for wanted in sorted(labels, key=lambda label: bool(label.any_of)):
                if wanted.name not in known:
                    _add_label(manager, layer, wanted, role)
        add_fields(manager, layer, spec.fields)


def _label_named(layer: Layer, name: str) -> Label:
    return layer.labels.get(pk=layer.definition().by_name()[name].id)


def _add_label(manager: Member, layer: Layer, spec: LabelSpec, role: str) -> None:
    label = new_label(layer, role)
    label.derived = bool(spec.any_of)
    key = spec.key.lower()
    save_label(
        manager,
        label,
        {_label_named(layer, name) for name in spec.any_of},
        name=spec.name,
        title=spec.title,
        colour=spec.colour or label.colour,
        key=key if key in list(KEYS) and not layer.labels.filter(key=key).exists() else label.key,
        definition=spec.definition,
        examples=spec.examples,
    )
