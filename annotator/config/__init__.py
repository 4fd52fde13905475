"""Where the installation's settings and files come from."""
