"""The 2-minute, 10-minute and 1-hour summaries."""
