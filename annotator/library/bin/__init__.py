"""Deleted documents, which can be brought back with all the work on them."""
