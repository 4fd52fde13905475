"""Texts without annotation, as courts and offices write them."""
