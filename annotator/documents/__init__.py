"""Texts, metadata and search."""
