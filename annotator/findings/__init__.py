"""From a coded sample to a statement about the whole corpus."""
