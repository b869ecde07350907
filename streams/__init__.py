"""Events on their way from a desktop to the store."""
