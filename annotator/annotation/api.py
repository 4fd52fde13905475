"""The routes through which the editor reads and changes a sheet."""

from typing import Any

import msgspec
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.annotation import sheets, worktime
from annotator.annotation.access import own_sheet
from annotator.annotation.state import sheet_state
from annotator.core.web.api import described, validated
from annotator.kinds.marks import Detail

MAX_CHANGES = 200
MAX_NOTE = 5000
MAX_DETAILS = 200


class DetailField(serializers.ListField):
    """What else a kind needs to say about a mark. The kind checks what it means."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**{"max_length": MAX_DETAILS, "required": False, **options})

    def to_internal_value(self, data: Any) -> Any:
        try:
            return msgspec.convert(super().to_internal_value(data), Detail)
        except msgspec.ValidationError as error:
            raise serializers.ValidationError(str(error)) from None


class ChangeInput(serializers.Serializer):
    id = serializers.RegexField(r"^[\w-]+$", max_length=64)
    kind = serializers.ChoiceField(sheets.CHANGE_KINDS)
    start = serializers.IntegerField(min_value=0, required=False)
    end = serializers.IntegerField(min_value=0)
    on = serializers.BooleanField(default=True)
    label = serializers.IntegerField(required=False)  # type: ignore[assignment]
    detail = DetailField()
    text = serializers.CharField(max_length=MAX_NOTE, allow_blank=True, required=False)
    wrong_split = serializers.BooleanField(required=False)
    text_version = serializers.IntegerField(
        min_value=0,
        required=False,
        help_text="The sheet's, when you made the change. It then follows a correction.",
    )

    def validate(self, change: dict[str, Any]) -> dict[str, Any]:
        if change["kind"] != "boundary" and "start" not in change:
            raise serializers.ValidationError({"start": "A label or a note needs a start."})
        return {"start": change["end"], **change}


class ChangesInput(serializers.Serializer):
    changes = serializers.ListField(child=ChangeInput(), max_length=MAX_CHANGES)


class SheetRevision(serializers.Serializer):
    revision = serializers.IntegerField()
    text_version = serializers.IntegerField(
        required=False, help_text="How often the text has been corrected."
    )


class SheetState(SheetRevision):
    id = serializers.IntegerField()
    state = serializers.CharField(help_text="waiting, begun, finished or withdrawn")
    closed = serializers.CharField(allow_null=True, help_text="Why it cannot be changed.")
    can_reopen = serializers.BooleanField()
    marks = serializers.ListField(help_text="[start, end, label id]. A boundary is [offset, offset, 0].")
    suggestions = serializers.ListField(help_text="[start, end, label id, confidence]")
    notes = serializers.ListField(child=serializers.DictField())


@described("sheets_read", {200: SheetState})
@api_view(["GET"])
def sheet(request: Request, sheet_id: int) -> Response:
    """One of your own sheets. The first reading puts the suggestions on it."""
    found = own_sheet(request, sheet_id)
    return Response(sheet_state(found.member, found))


@described("sheets_change", {200: SheetRevision}, ChangesInput)
@api_view(["POST"])
def changes(request: Request, sheet_id: int) -> Response:
    """Apply changes in order, all or none. A change whose `id` arrived before is skipped."""
    found = own_sheet(request, sheet_id, saving=True)
    revision = sheets.apply_changes(found.member, found, validated(ChangesInput, request)["changes"])
    version = found.document.text_version
    return Response({"revision": revision, **({"text_version": version} if version else {})})


class TimeInput(serializers.Serializer):
    seconds = serializers.FloatField(min_value=0, max_value=worktime.MAX_REPORT)


class CountedTime(serializers.Serializer):
    seconds = serializers.FloatField(help_text="Never more than have passed since your last report.")


@described("sheets_add_time", {200: CountedTime}, TimeInput)
@api_view(["POST"])
def time(request: Request, sheet_id: int) -> Response:
    """Report active time on your sheet, as the editor does."""
    found = own_sheet(request, sheet_id, saving=True)
    return Response({"seconds": worktime.add_time(found, **validated(TimeInput, request))})
