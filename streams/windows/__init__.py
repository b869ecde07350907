"""Event-time windows: who did what, in which second, in which zone."""
