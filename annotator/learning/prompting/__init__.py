"""Language models as coders. They send nothing except in a run, which a manager starts with a budget."""
