"""Exports and releases as responses. Each states its length, so a download that breaks off fails."""

import tempfile
from collections.abc import Iterable
from typing import IO, Any

from django.http import FileResponse
from django.utils.text import slugify

from annotator.exchange.exports import records as exporting
from annotator.exchange.models import Release
from annotator.exchange.releases.services import open_release
from annotator.formats.checks import Warn
from annotator.formats.writing import FORMATS
from annotator.projects.models import Member


def _attachment(file: IO[bytes], name: str, suffix: str, media_type: str) -> FileResponse:
    file_name = (slugify(name.replace(".", "-"), allow_unicode=True) or "satzwerk") + suffix
    return FileResponse(file, as_attachment=True, filename=file_name, content_type=media_type)


def whole_file(chunks: Iterable[bytes], name: str, suffix: str, media_type: str) -> FileResponse:
    """Streamed to disk first: a failure halfway is then an error page, and never half a file."""
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    try:
        file.writelines(chunks)
    except BaseException:
        file.close()
        raise
    file.seek(0)
    return _attachment(file, name, suffix, media_type)


def export(
    member: Member, format: str, annotators: bool, real_names: bool, warn: Warn | None = None, **which: Any
) -> FileResponse:
    chunks = exporting.export(member, format, annotators, real_names, warn, **which)
    return whole_file(chunks, member.project.name, FORMATS[format].suffix, FORMATS[format].media_type)


def release(member: Member, chosen: Release) -> FileResponse:
    return _attachment(open_release(member, chosen), f"{member.project} {chosen}", ".zip", "application/zip")
