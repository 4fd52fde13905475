"""What all API routes share: one shape for errors, checked input, pages of rows, and their description."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from django.conf import settings
from django.core.exceptions import PermissionDenied, SuspiciousOperation
from django.http import Http404
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import exceptions, parsers, serializers
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.pagination import PageNumberPagination
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.core.errors import Refused
from segmenters.errors import SatzwerkError

MAX_INTEGER = 2**31 - 1  # what every database can compare
PAGE_SIZE = 100

Shape = type[serializers.Serializer]


class Problem(serializers.Serializer):
    code = serializers.CharField()
    message = serializers.CharField()
    details = serializers.JSONField()


class Error(serializers.Serializer):
    error = Problem()


def error_body(code: str, message: str, details: object = None) -> dict[str, Any]:
    return {"error": {"code": code, "message": message, "details": details or {}}}


def not_found() -> dict[str, Any]:
    return error_body("not_found", _("There is no such thing, or it is not yours to see."))


def error_response(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, Refused):
        return Response(error_body(error.code, str(error), error.details), error.status)
    if isinstance(error, SatzwerkError | SuspiciousOperation):
        return Response(error_body("invalid", str(error)), 400)
    if isinstance(error, Http404):
        return Response(not_found(), 404)
    if isinstance(error, PermissionDenied):
        return Response(error_body("permission_denied", str(error)), 403)
    if isinstance(error, exceptions.ValidationError):
        return Response(error_body("invalid", _("The request is not valid."), error.detail), 400)
    if isinstance(error, exceptions.APIException):
        challenge = getattr(error, "auth_header", None)
        headers = {"WWW-Authenticate": challenge} if challenge else {}
        return Response(error_body(error.default_code, str(error.detail)), error.status_code, headers=headers)
    return None


class FirstRenderer(DefaultContentNegotiation):
    """Each route has one format, so the Accept header need not be parsed."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: Any = None) -> Any:
        return renderers[0], renderers[0].media_type


class TooLarge(Refused):
    status = 413


class BoundedJSONParser(parsers.JSONParser):
    def parse(self, stream: Any, media_type: str | None = None, parser_context: Any = None) -> Any:
        try:
            return super().parse(stream, media_type, parser_context)
        except RecursionError:
            raise exceptions.ParseError(_("The JSON is nested too deeply.")) from None


def validated(shape: Shape, request: Request) -> dict[str, Any]:
    length = request.META.get("CONTENT_LENGTH") or "0"
    if (
        not request.content_type.startswith("multipart/")
        and int(length) > settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    ):
        raise TooLarge(_("A request's JSON may have 2.5 MB at most."), "too_large")
    return _checked(shape, request.data)


def queried(shape: Shape, request: Request) -> dict[str, Any]:
    return _checked(shape, request.query_params.dict())


@cache
def _validator(shape: Shape) -> serializers.Serializer:
    """Made once: copying a serializer's fields is a tenth of a save, and `run_validation` keeps no state."""
    return shape()


def _checked(shape: Shape, data: Any) -> dict[str, Any]:
    return _validator(shape).run_validation(data)


def whole(**options: Any) -> serializers.IntegerField:
    """An id, an offset or a count."""
    return serializers.IntegerField(**{"min_value": 0, "max_value": MAX_INTEGER, **options})


class PageQuery(serializers.Serializer):
    page = whole(min_value=1, required=False)


def paged(request: Request, rows: Any, shape: Shape, **context: Any) -> Response:
    pages = PageNumberPagination()
    pages.page_size = PAGE_SIZE
    page: Any = pages.paginate_queryset(rows, request)
    return pages.get_paginated_response(shape(page, many=True, context=context).data)


@cache
def page_shape(shape: Shape) -> serializers.Serializer:
    links = {name: serializers.CharField(allow_null=True) for name in ("next", "previous")}
    fields: dict[str, Any] = {"count": serializers.IntegerField(), **links, "results": shape(many=True)}
    return inline_serializer(f"{shape.__name__}Page", fields)


def described(
    name: str, answers: Mapping[Any, Any], body: Any = None, query: type[serializers.Serializer] | None = None
) -> Any:
    """A route's entry in the OpenAPI schema. `name` is "topic_action", and the docstring explains it."""
    return extend_schema(
        operation_id=name,
        tags=[name.partition("_")[0]],
        request=body,
        responses={**answers, "4XX": Error},
        parameters=[query] if query else [],
    )
