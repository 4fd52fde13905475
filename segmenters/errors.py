class SatzwerkError(Exception):
    """A failure whose message tells the user what went wrong and what to do."""


class OutOfBudget(SatzwerkError):
    """A model may spend no more. Other failures cost one document; this one stops the work, which is kept."""
