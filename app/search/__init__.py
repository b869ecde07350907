"""Finds moments by words, by meaning, and by how a screen or a region looks."""
