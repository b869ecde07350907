"""Files that people bring, read as events."""
