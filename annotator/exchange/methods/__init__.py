"""The paragraph on methods for a paper, from the record of a project."""
