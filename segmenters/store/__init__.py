"""The registry of methods, and model folders."""
