"""Frozen, citable copies of gold."""
