"""Asking a model about windows: which ones, in what words, and at what cost."""
