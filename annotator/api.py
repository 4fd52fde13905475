"""What all API routes share: one shape for errors, and checked input."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import Http404
from rest_framework import exceptions, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.errors import Refused
from segmenters.errors import SatzwerkError


def _error(status: int, code: str, message: str, details: object = None) -> Response:
    return Response({"error": {"code": code, "message": message, "details": details or {}}}, status=status)


def error_response(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, Refused):
        return _error(error.status, error.code, str(error), error.details)
    if isinstance(error, SatzwerkError):
        return _error(400, "invalid", str(error))
    if isinstance(error, Http404):
        return _error(404, "not_found", "There is no such thing, or it is not yours to see.")
    if isinstance(error, PermissionDenied):
        return _error(403, "permission_denied", str(error))
    if isinstance(error, exceptions.ValidationError):
        return _error(400, "invalid", "The request is not valid.", error.detail)
    if isinstance(error, exceptions.APIException):
        return _error(error.status_code, error.default_code, str(error.detail))
    return None


def validated(serializer: type[serializers.Serializer], request: Request) -> dict[str, Any]:
    instance = serializer(data=request.data)
    instance.is_valid(raise_exception=True)
    return instance.validated_data
