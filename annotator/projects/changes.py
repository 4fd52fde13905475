"""What differs between two versions of the guidelines."""

from difflib import SequenceMatcher


def changed_paragraphs(old: str, new: str) -> list[tuple[list[str], list[str]]]:
    """For each place that changed, the lines that went and the lines that came."""
    before, after = ([line for line in text.split("\n") if line.strip()] for text in (old, new))
    return [
        (before[old_start:old_end], after[new_start:new_end])
        for tag, old_start, old_end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes()
        if tag != "equal"
    ]
