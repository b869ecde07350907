"""Action plans: from text to cards, and from a confirmed card to its effect."""
