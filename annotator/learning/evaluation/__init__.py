"""Models against gold."""
