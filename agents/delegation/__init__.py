"""Delegated tasks: an agent that works in steps, on the person's own machine."""
