"""The stages that turn events into results, and the two runners that drive them."""
