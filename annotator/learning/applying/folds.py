"""A run's fold models: its model trained again, each time without a part of its training documents.

A model is too good on the documents that it has learnt. If only those went to fold models, coded and uncoded
documents would still be read by different models, and an estimate would be biased. So they read all.
"""

from collections.abc import Sequence
from dataclasses import asdict

from django.db import transaction
from django.utils.translation import gettext as _

import segmenters
from annotator.core.database import locked
from annotator.core.errors import Refused
from annotator.core.id_sets import among
from annotator.documents.models import Document
from annotator.jobs.services import Attempt
from annotator.jobs.sharing import Tick, share
from annotator.learning.catalogue import archives
from annotator.learning.catalogue.entries import TAUGHT_BY, Entry, entry_of, find_model, methods_of, models_of
from annotator.learning.catalogue.services import followed
from annotator.learning.models import Run
from annotator.learning.training import corpus
from segmenters.errors import SatzwerkError
from segmenters.scoring.folds import DEFAULT_FOLDS
from segmenters.store.folders import Model


def is_heavy(entry: Entry) -> bool:
    """A method that needs torch or a program uses all cores by itself, and much memory."""
    method = methods_of(entry.layer).get(entry.method)
    return bool(method and method.needs and not entry.is_quick)


def _dealt(entry: Entry) -> dict[int, int]:
    """The fold of each training document, by id. It follows from the card alone, and copies share one."""
    places = {text: at for at, text in enumerate(entry.card.texts)}
    rows = entry.layer.project.documents.order_by().values_list("pk", "fingerprint", "former_fingerprints")
    found = {}
    for pk, fingerprint, former in rows.iterator() if places else ():
        if known := [places[one] for one in (*former, fingerprint) if one in places]:
            found[pk] = known[0] % DEFAULT_FOLDS
    return found


def _starting_model(entry: Entry) -> Model | None:
    if not (title := entry.card.data.get("fine_tuned_from")):
        return None
    if start := next((one for one in models_of(entry.layer).values() if one.title == title), None):
        return start.open()
    raise Refused(_("The model from which it was fine-tuned has been removed."))


def _train(tick: Tick, run: Run, fold: int) -> None:
    layer, entry = run.layer, find_model(run.layer, run.reference)
    scheme, layers = corpus.snapshot(layer.project)
    settings = dict(entry.card.settings)
    if target := layers[layer.pk].labels.get(entry.only_label or 0):
        settings["target"] = target.name  # as it is called today
    kept = [pk for pk, own in _dealt(entry).items() if own != fold]
    model = segmenters.train(
        corpus.records_for(layer, layers, list(Document.objects.filter(pk__in=among(kept)))),
        entry.card.method,
        settings,
        seed=entry.card.seed,
        progress=lambda *_heard: tick(),
        layer=layers[layer.pk].name,
        scheme=scheme,
        start=_starting_model(entry),
    )
    with archives.storing(model) as file, transaction.atomic():
        locked(layer.project)
        if run.fold_models.filter(name=_name(run, fold)).exists():
            raise FileExistsError
        labels = followed(layers[layer.pk], layer.definition())
        run.fold_models.create(
            layer=layer, name=_name(run, fold), card=asdict(model.card), labels=labels, file=file
        )


def _name(run: Run, fold: int) -> str:
    return f"{run.key}-fold-{fold + 1}"


def train_fold(tick: Tick, run_id: int, fold: int) -> None:
    run = Run.objects.get(pk=run_id)
    if run.no_folds_because or run.fold_models.filter(name=_name(run, fold)).exists():
        return
    try:
        _train(tick, run, fold)
    except FileExistsError:
        pass  # another worker was quicker
    except SatzwerkError as error:
        Run.objects.filter(pk=run_id, folds=0).update(no_folds_because=str(error))


def _obstacle(entry: Entry, folds: Sequence[int]) -> str:
    if not entry.stored:
        return _("The model comes with Satzwerk, so it cannot be trained again here.")
    if entry.is_prompted:
        return _("They gave the prompt its examples, or served to improve it.")
    if TAUGHT_BY in entry.card.data:
        return _("Their gold went into the model whose labels it has learnt.")
    return _("The model was trained on too few documents to leave some out.") if len(folds) < 2 else ""


def prepare(attempt: Attempt, run: Run) -> None:
    """Train the fold models, once and before the run's first sheet. Later documents go to the same ones."""
    if not run.for_findings or run.folds or run.no_folds_because or run.summaries.exists():
        return
    entry = find_model(run.layer, run.reference)
    if not (folds := sorted(set(_dealt(entry).values()))):
        return
    if obstacle := _obstacle(entry, folds):
        Run.objects.filter(pk=run.pk).update(no_folds_because=obstacle)
    else:

        def report() -> None:
            done, message = run.fold_models.count(), _("Training the fold models: {done} of {total}")
            attempt.progress(done / len(folds), message.format(done=done, total=len(folds)))

        parts = [{"run_id": run.pk, "fold": fold} for fold in folds]
        share(attempt, train_fold, parts, report, alone=is_heavy(entry))
        Run.objects.filter(pk=run.pk, no_folds_because="").update(folds=len(folds))
    run.refresh_from_db()


def readers_of(run: Run) -> list[Entry]:
    """Its fold models, or else its model."""
    if not run.folds:
        return [find_model(run.layer, run.reference)]
    stored_models, today = list(run.fold_models.order_by("name")), run.layer.definition()
    return [entry_of(stored, run.layer, today) for stored in stored_models]


def reader_for(readers: Sequence[Entry], document: Document) -> int:
    """The index of one that has not learnt the document, if any. Among several, as good as random."""
    unspoilt = [at for at, reader in enumerate(readers) if not reader.has_seen(document)] or [0]
    return unspoilt[int(document.fingerprint[-8:], 16) % len(unspoilt)]


def can_read(run: Run) -> bool:
    """False if it was uploaded, or its model has been removed."""
    return bool(run.folds) or (not run.uploaded and run.reference in models_of(run.layer))
