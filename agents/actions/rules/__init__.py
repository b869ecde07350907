"""Finds actions in English and Chinese text, with no model."""
