"""A model's marks as the start of a sheet."""
