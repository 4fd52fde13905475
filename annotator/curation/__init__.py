"""Disputes, decisions, discussion and gold."""
