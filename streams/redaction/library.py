"""The key formats that bc-detect-secrets maintains. Only its patterns run: it verifies nothing."""

import re
from collections.abc import Iterator
from functools import cache

from deskstream.streams.redaction.randomness import is_hex, oddness

# Its patterns are written for files, and some take quadratic time, so each sees one short word.
_WORD = re.compile(r"(?<![!-~])[!-~]{13,200}(?![!-~])")
_RUN = re.compile(r"[A-Za-z0-9]{13,}")


@cache
def patterns() -> list[re.Pattern[str]]:
    """Loaded at the first word that could be a key, since that takes a fifth of a second."""
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class

    return [
        pattern
        for plugin in get_mapping_from_secret_type_to_class().values()
        if isinstance(listed := getattr(plugin, "denylist", None), list | tuple)
        for pattern in listed
        if r"\n" not in pattern.pattern and "PRIVATE KEY" not in pattern.pattern
    ]


def find(line: str) -> Iterator[tuple[int, int]]:
    for word in _WORD.finditer(line):
        if any(oddness(run) >= 0.3 and not is_hex(run) for run in _RUN.findall(word[0])):
            for pattern in patterns():
                for found in pattern.finditer(word[0]):
                    # A group is either the secret in its context or only a prefix.
                    start, end = found.span(found.lastindex or 0)
                    if end - start < 8:
                        start, end = found.span()
                    yield word.start() + start, word.start() + end
