"""Spellings under which what OCR read equals what was shown."""

import re
import string
from collections.abc import Iterable
from itertools import groupby

_NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F) if chr(wide) != "，"}
_NARROW |= str.maketrans("\u3000\xa0“”‘’–—∶", "  \"\"''--:")
_WIDE = re.compile(f"[{re.escape(''.join(map(chr, _NARROW)))}]")
_ALIKE = bytes.maketrans(
    string.ascii_uppercase.encode() + b"i01|",
    string.ascii_lowercase.replace("i", "l").encode() + b"loll",
)


def narrowed(text: str) -> str:
    """With full-width signs as ASCII, each in its place. A Chinese comma still ends a value."""
    return text if text.isascii() or not _WIDE.search(text) else text.translate(_NARROW)


def folded(text: str) -> str:
    """In lower case, with O and 0 as `o`, and l, 1 and I as `l`, each in its place."""
    return text.encode(errors="surrogatepass").translate(_ALIKE).decode(errors="surrogatepass")


def misread(word: str, shortest: int) -> set[str]:
    """Folded: the word, and the word with any one character doubled or dropped."""
    word = folded(word)
    doubled = {word[: at + 1] + word[at:] for at in range(len(word))}
    dropped = {word[:at] + word[at + 1 :] for at in range(len(word)) if len(word) > shortest}
    return {word} | doubled | dropped


def any_of(words: Iterable[str]) -> str:
    """A pattern for the longest of these. Shared starts make it ten times faster than a list."""
    branches = []
    unique = sorted(set(words))
    for first, group in groupby(filter(None, unique), key=lambda word: word[0]):
        branches.append(re.escape(first) + any_of(word[1:] for word in group))
    if "" in unique:
        return f"(?:{'|'.join(branches)})?" if branches else ""
    return branches[0] if len(branches) == 1 else f"(?:{'|'.join(branches)})"
