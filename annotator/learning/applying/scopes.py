"""The sentences and the scope that a run gives its model, and which documents it has yet to read."""

from collections.abc import Sequence

from django.db.models import BigIntegerField, Exists, Expression, F, OuterRef, QuerySet, Subquery, Value
from django.db.models.functions import Coalesce
from django.utils.translation import gettext as _

from annotator.core.errors import Refused
from annotator.documents.models import Document
from annotator.kinds.marks import Pinned
from annotator.learning.applying.running import pinned_by_gold
from annotator.learning.applying.sheets import State, outputs_of
from annotator.learning.models import Run
from annotator.projects.layers import sentence_layer
from annotator.projects.models import Layer


def scope_labels(layer: Layer) -> list[int]:
    """A model of one derived label gives that label itself."""
    return sorted(layer.scope.stands_for() | {layer.scope.pk}) if layer.scope else []


def scope_run(run: Run) -> Run | None:
    """None where gold gives the scope, or the layer has none."""
    if run.scope is None or run.layer.scope is None:
        return None
    if run.scope.layer_id != run.layer.scope.layer_id:
        raise Refused(_("Another layer limits this one by now. Start a new run."))
    return run.scope


def without_gold(layer: Layer, documents: QuerySet[Document]) -> QuerySet[Document]:
    return documents.exclude(pk__in=layer.golds.filter(final=True).values("document"))


def all_have_sentences(layer: Layer, documents: QuerySet[Document]) -> bool:
    return not without_gold(sentence_layer(layer.project), documents).exists()


def _scope_version(run: Run) -> Expression:
    if run.layer.scope is None:
        return Value(0)
    versions: QuerySet
    if run.scope:
        versions = run.scope.summaries.exclude(state=State.FAILED).values(version=F("pk"))
    else:
        versions = run.layer.scope.layer.golds.filter(final=True).values(version=F("revision") + 1)
    own = Subquery(versions.filter(document=OuterRef("pk"))[:1])
    return Coalesce(own, 0, output_field=BigIntegerField())


def unread(run: Run, documents: QuerySet[Document]) -> QuerySet[Document]:
    """Those that are new or corrected, on which the model failed, or whose scope has changed.

    Each has a `scope_version`, which is 0 where nothing says what its scope is.
    """
    documents = documents.annotate(scope_version=_scope_version(run))
    if run.scope_labels != scope_labels(run.layer):
        return documents
    read = run.summaries.filter(document=OuterRef("pk"), scope_version=OuterRef("scope_version"))
    return documents.filter(~Exists(read.exclude(state=State.FAILED)))


def pins_for(run: Run, documents: Sequence[Document]) -> dict[int, Pinned]:
    """For one batch. Without sentences, the model's kind has the default segmenter find them."""
    pins = pinned_by_gold(run.layer, documents)
    if not run.gold_sentences:
        pins = {pk: pin._replace(boundaries=None) for pk, pin in pins.items()}
    if outer := scope_run(run):
        outputs, wanted = outputs_of(outer, documents), scope_labels(run.layer)
        for pk, pin in pins.items():
            if (output := outputs.get(pk)) is None:
                pins[pk] = pin._replace(scope=None)
                continue
            # The scope's run has segmented the text already.
            boundaries = output.pinned.boundaries if pin.boundaries is None else pin.boundaries
            scope = sorted({mark[:2] for mark in output.marks if mark.label in wanted})
            pins[pk] = Pinned(boundaries if run.layer.plugin.needs_sentences else None, scope)
    return pins


def lacks_scope(run: Run, pinned: Pinned) -> bool:
    """Other runs read such a document whole, which is good enough for a ranking and biases an estimate."""
    return bool(run.layer.scope_id) and pinned.scope is None and (run.for_findings or bool(run.scope_id))
