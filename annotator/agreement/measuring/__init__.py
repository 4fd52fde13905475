"""From finished sheets to figures."""
