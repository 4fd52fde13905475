"""A question, the numbers that it rests on, and its answer."""
