"""Tokens that are derived from a person's own, and grant less."""

import hmac


def feed_token(token: str, user: str) -> str:
    """Calendar programs keep their addresses in the open, so this one reads one feed only."""
    return hmac.new(token.encode(), f"calendar:{user}".encode(), "sha256").hexdigest()[:32]
