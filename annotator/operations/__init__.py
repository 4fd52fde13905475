"""Running an installation: the server, its log and health, and backups."""
