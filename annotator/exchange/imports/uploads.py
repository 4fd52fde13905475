"""An upload's way: received, read, confirmed, imported. Its files lie in the storage only meanwhile."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from datetime import timedelta
from typing import IO, Any

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from annotator.core.database import locked
from annotator.core.errors import Conflict, Refused
from annotator.core.phrases import phrase
from annotator.core.storage import delete_folder
from annotator.exchange.imports.files import import_results, read_all
from annotator.exchange.imports.preview import findings
from annotator.exchange.imports.progress import Meter, Progress
from annotator.exchange.imports.workload import MAX_INLINE, is_light
from annotator.exchange.models import Upload
from annotator.formats.checks import FormatError, Remark
from annotator.formats.options import Options
from annotator.formats.reading import MAX_BYTES, FileResult, is_standoff, preview_table
from annotator.formats.tables.columns import guess_roles
from annotator.jobs.models import ACTIVE, Job
from annotator.jobs.services import Attempt, enqueue
from annotator.projects.layers import scheme_of
from annotator.projects.models import Member, Role

MAX_UPLOAD_BYTES = 1024**3
MAX_INLINE_FILES, MAX_INLINE_SHEETS = 30, 300
KEPT_FOR = timedelta(days=1)
MAX_WARNINGS = 20  # shown for a file
_CELL_CHARACTERS = 100


def receive(manager: Member, files: Sequence[UploadedFile], options: dict[str, Any] | None = None) -> Upload:
    manager.require(Role.MANAGER)
    Options.from_json(options or {})
    if not files:
        raise Refused(_("Choose one or more files."))
    size = sum(file.size or 0 for file in files)
    if size > MAX_UPLOAD_BYTES:
        raise Refused(_("An upload may have 1 GB at most. Upload the files in several parts."))
    remove_expired()
    names = [file.name or "" for file in files]
    few = size <= MAX_INLINE and len(files) <= MAX_INLINE_FILES
    upload = Upload(
        member=manager,
        names=names,
        large=not few or not is_light(b"".join(file.chunks()) for file in files),
        options=options or {},
    )
    try:
        for index, file in enumerate(files):
            default_storage.save(upload.path(index), file)
        upload.save()
    except Exception:  # such as a full disk, which half an upload must not keep full
        with suppress(OSError):
            _remove_files(upload)
        raise
    return upload


def remove_expired() -> None:
    for upload in Upload.objects.filter(created_at__lt=timezone.now() - KEPT_FOR).exclude(
        job__state__in=ACTIVE
    ):
        _remove_files(upload)
        upload.delete()


def _remove_files(upload: Upload) -> None:
    delete_folder(f"uploads/{upload.key}")


def _current(manager: Member, upload: Upload, *states: str) -> Upload:
    manager.require(Role.MANAGER)
    current = locked(upload)
    if current.state not in states or (current.job and current.job.active):
        raise Conflict(_("This upload is being worked on, or is imported already."))
    return current


@transaction.atomic
def discard(manager: Member, upload: Upload) -> None:
    current = _current(manager, upload, *Upload.State.values)
    _remove_files(current)
    current.delete()


def examine(
    manager: Member, upload: Upload, options: dict[str, Any], columns: Sequence[dict[str, str]] = ()
) -> None:
    """Find out what the files hold. `columns` has a mapping for each of the upload's tables."""
    Options.from_json(options)
    with transaction.atomic():
        current = _current(manager, upload, Upload.State.UNREAD, Upload.State.READ)
        for table, roles in zip(current.tables or [], columns, strict=False):
            table["columns"] = roles
        if options.get("encoding", "") != current.options.get("encoding", ""):
            current.tables = None  # their headers may read differently now
        current.state, current.options = Upload.State.UNREAD, options
        if current.large:
            current.job = enqueue(
                manager, phrase("Reading uploaded files"), examine_job, upload_id=current.pk
            )
        current.save()
    if not current.large:
        _examine(current, lambda fraction, message: None)


def confirm(manager: Member, upload: Upload, as_job: bool = False) -> Job | None:
    with transaction.atomic():
        current = _current(manager, upload, Upload.State.UNREAD, Upload.State.READ, Upload.State.CONFIRMED)
        current.state, current.job = Upload.State.CONFIRMED, None
        if current.large or as_job or _is_much(current.report):
            current.job = enqueue(
                manager, phrase("Importing uploaded files"), import_job, upload_id=current.pk
            )
        current.save()
    if current.job is None:
        _import(manager, current, lambda fraction, message: None)
    return current.job


def _is_much(report: list[dict[str, Any]]) -> bool:
    """A table that is read in a moment may still bring thousands of sheets."""
    sheets = sum(
        one["documents"] * max(1, len(one["layers"])) * (1 + len(one["annotators"])) for one in report
    )
    return sheets + sum(one["gold_marks"] + one["sheet_marks"] for one in report) / 50 > MAX_INLINE_SHEETS


def _of_job(attempt: Attempt, upload_id: int) -> Upload:
    if (upload := Upload.objects.filter(pk=upload_id).first()) is None:
        raise Refused(_("These files have been removed. Upload them again."))
    attempt.result = {"url": reverse("upload_report", args=[attempt.job.project_id, upload_id])}
    return upload


def examine_job(attempt: Attempt, upload_id: int) -> None:
    if (upload := _of_job(attempt, upload_id)).state == Upload.State.UNREAD:
        _examine(upload, attempt.progress)


def import_job(attempt: Attempt, upload_id: int) -> None:
    """Safe to run again, as what is in already changes nothing."""
    if (upload := _of_job(attempt, upload_id)).state == Upload.State.CONFIRMED:
        _import(attempt.member, upload, attempt.progress)
    attempt.result["files"] = upload.report


def _examine(upload: Upload, progress: Progress) -> None:
    if upload.tables is None:
        upload.tables = _tables(upload)
    results = _results(upload, Meter(progress, only_reading=True))
    report = [_brief(found) for found in findings(upload.member.project, results)]
    unread = Upload.objects.filter(pk=upload.pk, state=Upload.State.UNREAD)
    unread.update(tables=upload.tables, report=report, state=Upload.State.READ)


def _import(manager: Member, upload: Upload, progress: Progress) -> None:
    meter = Meter(progress)
    upload.report = [_brief(line) for line in import_results(manager, _results(upload, meter), meter=meter)]
    Upload.objects.filter(pk=upload.pk).update(report=upload.report, tables=[], state=Upload.State.IMPORTED)
    _remove_files(upload)


def _brief(line: Any) -> dict[str, Any]:
    remarks = [one for one in line.warnings if isinstance(one, Remark)]
    warnings = [one for one in line.warnings if not isinstance(one, Remark)]
    if (more := len(warnings) - MAX_WARNINGS) > 0:
        warnings[MAX_WARNINGS:] = [_("Further warnings: {count}").format(count=more)]
    return {**asdict(line), "warnings": warnings, "remarks": remarks}


def _file(upload: Upload, index: int) -> tuple[str, bytes]:
    with default_storage.open(upload.path(index)) as file:
        return upload.names[index], file.read(MAX_BYTES + 1)


def _tables(upload: Upload) -> list[dict[str, Any]]:
    """Tables with the same headers share one mapping."""
    tables: dict[tuple[str, ...], dict[str, Any]] = {}
    for index, name in enumerate(upload.names):
        if name.lower().endswith((".jsonl", ".ndjson")):  # no table, and perhaps too large to hold
            continue
        with suppress(FormatError):  # reading the file reports it
            if preview := preview_table(*_file(upload, index), upload.options.get("encoding", "")):
                rows = [[cell[:_CELL_CHARACTERS] for cell in row] for row in preview.rows[:3]]
                table = {"headers": preview.headers, "rows": rows, "columns": preview.columns, "files": []}
                tables.setdefault(tuple(preview.headers), table)["files"].append(index)
    return list(tables.values())


def _opened(upload: Upload, indices: list[int]) -> Iterator[tuple[str, IO[bytes]]]:
    """Each is closed before the next is opened."""
    for index in indices:
        with default_storage.open(upload.path(index)) as file:
            yield upload.names[index], file


def _results(upload: Upload, meter: Meter) -> Iterator[FileResult]:
    mapped = [table for table in upload.tables or [] if table["columns"] != guess_roles(table["headers"])]
    apart = {index for table in mapped for index in table["files"]}
    by_headers = [index for index in range(len(upload.names)) if index not in apart]
    by_headers.sort(key=lambda index: not is_standoff(upload.names[index]))
    known = scheme_of(upload.member.project)
    groups: list[tuple[list[int], dict[str, str]]] = [
        (by_headers, {}),
        *((table["files"], table["columns"]) for table in mapped),
    ]
    for name, file in _opened(upload, list(range(len(upload.names)))):
        meter.add(name, file)
    for indices, columns in groups:
        options = Options.from_json({**upload.options, "columns": columns})
        yield from read_all(_opened(upload, indices), replace(options, known=known), meter)
