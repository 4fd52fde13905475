"""Rounds, sheets, history and the editor."""
