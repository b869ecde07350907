"""Reads the text in pictures of a screen, and only the part that is new."""
