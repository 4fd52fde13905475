"""Label layers: their definition, and its plain form as a scheme."""

from collections.abc import Collection
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from annotator.core.errors import Conflict, Refused
from annotator.core.phrases import phrase
from annotator.formats.checks import clean_name
from annotator.projects.models import Label, Layer, Member, Project
from annotator.projects.services import log, manage
from segmenters.text.record import SENTENCES
from segmenters.text.scheme import MULTI, SINGLE, LabelSpec, LayerSpec, Scheme

# Paul Tol's colours, which stay apart for colour-blind readers.
COLOURS = ["#4477aa", "#ee7733", "#228833", "#aa3377", "#22aa99", "#ccaa22", "#cc3311", "#7755cc", "#888888"]
KEYS = "123456789abceghijkmopqrtuvwx"  # 0, d, f, l, n, s, y and z work the editor
MAX_LABELS = 200


def sentence_layer(project: Project) -> Layer:
    return project.layers.get(kind=SENTENCES)


def label_names(project: Project) -> dict[int, str]:
    return dict(Label.objects.filter(layer__project=project).values_list("pk", "name"))


def describe_labels(layer: Layer) -> list[dict[str, Any]]:
    """The labels that can be set, for the browser."""
    return [
        {"id": label.pk, "name": label.name, "title": str(label), "colour": label.colour, "key": label.key}
        for label in layer.labels.filter(derived=False)
    ]


def scheme_of(project: Project) -> Scheme:
    layers = project.layers.exclude(kind=SENTENCES).select_related("scope__layer")
    return {
        layer.name: LayerSpec(
            name=layer.name,
            kind=layer.kind,
            title=layer.title,
            scope=(layer.scope.layer.name, layer.scope.name) if layer.scope else None,
            labels=[_spec(label) for label in layer.labels.all()],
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


@transaction.atomic
def save_layer(
    manager: Member, layer: Layer | None, name: str, kind: str, title: str = "", scope: Label | None = None
) -> Layer:
    project = manage(manager)
    layer = layer or Layer(project=project)
    name = clean_name(name, _("A layer's name"))
    if project.layers.filter(name=name).exclude(pk=layer.pk).exists():
        raise Conflict(_('The project has a layer "{name}" already.').format(name=name))
    if layer.kind == SENTENCES or kind not in (SINGLE, MULTI):
        raise Refused(
            _("A label layer is single-choice or multi-label, and the sentence layer cannot change.")
        )
    if scope and (scope.layer.project != project or layer in [scope.layer, *_above(scope.layer)]):
        raise Refused(_("A layer cannot be limited by itself, or by a layer that it limits."))
    if (layer.kind, kind) == (MULTI, SINGLE) and (layer.sheets.exists() or layer.golds.exists()):
        raise Conflict(_("This layer is in use as multi-label, so it cannot become single-choice."))
    layer.name, layer.kind, layer.title, layer.scope = name, kind, title[:200], scope
    layer.save()
    log(manager, phrase("saved the layer {layer}", layer=layer))
    return layer


@transaction.atomic
def delete_layer(manager: Member, layer: Layer) -> None:
    manage(manager)
    if not layer.has_labels or layer.sheets.exists() or layer.golds.exists():
        raise Conflict(_("This layer holds sheets or gold, so it stays."))
    if dependent := Layer.objects.filter(scope__layer=layer).first():
        raise Conflict(
            _('The layer "{dependent}" is limited by this one. Change that first.').format(
                dependent=dependent
            )
        )
    log(manager, phrase("removed the layer {layer}", layer=layer))
    layer.delete()


def new_label(layer: Layer) -> Label:
    """An unsaved label with the next free key and the least used colour."""
    labels = list(layer.labels.all())
    keys, colours = {label.key for label in labels}, [label.colour.lower() for label in labels]
    key = next((key for key in KEYS if key not in keys), "")
    return Label(layer=layer, colour=min(COLOURS, key=colours.count), key=key)


@transaction.atomic
def save_label(manager: Member, label: Label, any_of: Collection[Label] = (), **fields: str) -> Label:
    """Marks point at the label and not at its name, so renaming keeps them."""
    manage(manager)
    for field, value in fields.items():
        setattr(label, field, value)
    label.name, label.title = clean_name(label.name, _("A label's name")), label.title[:200]
    label.key = "" if label.derived else label.key.lower()
    others = label.layer.labels.exclude(pk=label.pk)
    if not label.layer.has_labels or others.count() >= MAX_LABELS:
        raise Refused(_("Only a label layer has labels, and at most {limit}.").format(limit=MAX_LABELS))
    if others.filter(name=label.name).exists():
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
    """Add the layers and labels that the project lacks. Those that it has stay as they are."""
    project = manage(manager)
    for spec in scheme.values():
        layer = project.layers.filter(name=spec.name).first()
        if layer is None:
            scope = None
            if spec.scope:
                scope = Label.objects.get(
                    layer__project=project, layer__name=spec.scope[0], name=spec.scope[1]
                )
            layer = save_layer(manager, None, spec.name, spec.kind, spec.title, scope)
        known = set(layer.labels.values_list("name", flat=True))
        for wanted in sorted(spec.labels, key=lambda label: bool(label.any_of)):
            if wanted.name not in known:
                _add_label(manager, layer, wanted)


def _add_label(manager: Member, layer: Layer, spec: LabelSpec) -> None:
    label = new_label(layer)
    label.derived = bool(spec.any_of)
    key = spec.key.lower()
    save_label(
        manager,
        label,
        list(layer.labels.filter(name__in=spec.any_of)),
        name=spec.name,
        title=spec.title,
        colour=spec.colour or label.colour,
        key=key if key in list(KEYS) and not layer.labels.filter(key=key).exists() else label.key,
        definition=spec.definition,
        examples=spec.examples,
    )
