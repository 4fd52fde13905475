"""Annotated corpora, ours and other tools'."""
