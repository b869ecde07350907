"""A synthetic working day."""
