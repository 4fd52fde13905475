"""The file stays in the browser's form, and is sent again with each change and with the confirmation."""

import hashlib
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from annotator.annotation.blindness import glance
from annotator.core.errors import Refused
from annotator.core.web.languages import thousands
from annotator.core.web.pages import form_for, submit
from annotator.formats.checks import check_size
from annotator.formats.sources.encodings import sample
from annotator.formats.tables import metadata
from annotator.library.forms import TableForm
from annotator.library.joining import EXAMPLES, Join, apply_join, plan_join
from annotator.library.values import TYPES, shown
from annotator.projects.access import project_view
from annotator.projects.models import Member, Role


@project_view(Role.MANAGER)
def join_table(request: HttpRequest, member: Member) -> HttpResponse:
    form, sent = form_for(request, TableForm), request.POST
    warnings: list[str] = []
    context: dict[str, Any] = {"form": form, "warnings": warnings}

    def proceed(table: Any, key: str, encoding: str) -> Join | None:
        check_size(table.size)
        data = table.read()
        context["file"] = file = hashlib.sha256(data).hexdigest()
        context["asks_encoding"] = not data.startswith(b"PK") and bool(sample(data))
        read = metadata.read(table.name, data, warnings.append, encoding)
        same_file = sent.get("file") == file and sent.get("read_as") == encoding
        left_out = set(sent.getlist("offered")) - set(sent.getlist("taken")) if same_file else set()
        context["headers"] = list(read.types)
        join = plan_join(glance(member), read, key if same_file else "", left_out)
        if same_file and "confirm" in sent and sent["confirm"] == join.key:
            apply_join(member, join, table.name)
            return join
        if "HX-Request" not in request.headers:
            raise Refused(
                _("Nothing was joined, as the preview was of another table. Choose the file again.")
            )
        context.update(
            join=join,
            columns=[(column, TYPES[column.type]) for column in join.columns],
            left_out=[header for header in read.types if header in left_out and header != join.key],
            unmatched=join.unmatched[:EXAMPLES],
            examples=[one._replace(old=shown(one.old), new=shown(one.new)) for one in join.examples],
        )
        return None

    if joined := submit(form, proceed):
        count = len(joined.values)
        message = ngettext(
            "The table is joined to {number} document.", "The table is joined to {number} documents.", count
        )
        messages.success(request, message.format(number=thousands(count)))
        return redirect("documents", member.project_id)
    return render(
        request, f"library/{'join_preview' if 'HX-Request' in request.headers else 'join'}.html", context
    )
