"""What a person's labels teach about their later time."""
