"""Finding words in texts through the index of the database."""
