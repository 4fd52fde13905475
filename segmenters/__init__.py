"""Sentence segmenters for legal text. Nothing here imports Django."""
