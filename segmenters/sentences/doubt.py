"""Which places the editor asks a person to look at."""

# Chosen for the shipped model on held-out training documents: most of its errors in a tenth of the places.
LOW, HIGH = 0.03, 0.97


def is_doubtful(probability: float) -> bool:
    """Whether a model's probability of a boundary is too far from both yes and no to be trusted."""
    return LOW < probability < HIGH
