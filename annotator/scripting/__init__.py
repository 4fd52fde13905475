"""Personal tokens, and the API routes with which a script runs a study."""
