"""Reading what is marked across the corpus."""
