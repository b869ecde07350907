"""Watches one desktop and writes events to the spool."""
