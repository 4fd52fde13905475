"""How a service says no."""

from segmenters.errors import SatzwerkError


class Refused(SatzwerkError):
    """The request cannot be carried out as it is. Nothing was changed."""

    status = 400

    def __init__(self, message: str, code: str = "invalid", **details: object) -> None:
        super().__init__(message)
        self.code = code
        self.details = details


class Conflict(Refused):
    """The request is sound, but the state has moved on or does not allow it yet."""

    status = 409
