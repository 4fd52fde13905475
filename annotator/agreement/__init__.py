"""Measures of agreement, the report, and statistics of gold."""
