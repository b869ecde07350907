"""The navigator, and the guards around its browser."""
