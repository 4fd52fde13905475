"""Alignment, scores and cross-validation."""
