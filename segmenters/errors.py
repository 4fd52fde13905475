class SatzwerkError(Exception):
    """A failure whose message tells the user what went wrong and what to do."""


class DocumentFailed(SatzwerkError):
    """A model has no sheet for this document. Others may still work."""


class CannotGoOn(SatzwerkError):
    """A model cannot go on with any document, as at the end of its budget. What it has done is kept."""
