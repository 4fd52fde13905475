"""Models, suggestions, training and evaluation."""
