"""The table of a project's documents, and what a manager does to them."""
