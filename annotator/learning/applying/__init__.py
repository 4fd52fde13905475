"""Running a model on documents."""
