"""How well each annotator works, and what the manager can do about it."""
