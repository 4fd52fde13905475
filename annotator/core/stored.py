"""JSON columns that are read as typed values."""

from typing import Any

import msgspec
from django.db import models


class _TypedJSON(models.JSONField):
    shape: Any = Any

    def from_db_value(self, value: Any, expression: Any, connection: Any) -> Any:
        return None if value is None else msgspec.json.decode(value, type=self.shape)

    def deconstruct(self) -> Any:
        """To migrations it is plain JSON, so that a shape can change without them."""
        name, _path, arguments, options = super().deconstruct()
        return name, "django.db.models.JSONField", arguments, options


def stored(shape: Any, **options: Any) -> Any:
    """A JSON column whose content is checked against `shape` and comes back as such."""
    field = _TypedJSON(**options)
    field.shape = shape
    return field
