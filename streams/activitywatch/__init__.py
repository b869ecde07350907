"""ActivityWatch's exports and live watchers, read as events by one conversion."""
