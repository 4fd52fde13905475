"""Drawing documents so that each one's chance is known."""
