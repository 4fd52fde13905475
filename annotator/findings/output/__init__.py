"""An answer as a plot, a table and words."""
