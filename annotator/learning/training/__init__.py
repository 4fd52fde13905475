"""Training on gold, and a manager's own rules."""
