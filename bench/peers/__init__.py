"""Other ways from the same records to the same sums. Each runs as a process of its own."""
