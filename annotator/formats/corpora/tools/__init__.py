"""What brat, doccano, Label Studio, Prodigy and spaCy write."""
