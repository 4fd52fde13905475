"""What spans the steps of a study."""
