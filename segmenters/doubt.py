"""Which places the editor asks a person to look at."""

LOW, HIGH = 0.02, 0.98


def is_doubtful(probability: float) -> bool:
    """Whether a model's probability of a boundary is too far from both yes and no to be trusted."""
    return LOW < probability < HIGH
