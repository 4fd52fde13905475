"""Accounts, members, roles, invitations, layers and guidelines."""
