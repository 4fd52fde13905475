"""Methods that look phrases up: those that people write, and those that gold has."""
