"""Figures as pages, charts and files."""
