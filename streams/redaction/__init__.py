"""Finds keys, tokens, passwords and card numbers in text, and takes them out."""

from collections.abc import Callable
from functools import cache

MARK = "[redacted]"
MAX_CACHED_LINE = 400


def redact(text: str) -> str:
    """Keeps the number of lines, since a screen has a box for each. Idempotent."""
    return _rules()(text)


@cache
def _rules() -> Callable[[str], str]:
    """Compiled on first use: every command imports this package, and few of them redact."""
    from deskstream.streams.redaction.lines import redacted

    return redacted
