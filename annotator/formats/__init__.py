"""File formats: pure functions between bytes and `Record`, one module a format."""
