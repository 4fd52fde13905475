"""The models that a project has."""
