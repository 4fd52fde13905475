"""Administering accounts, and the ways to sign in: password, reset link, OpenID Connect."""
