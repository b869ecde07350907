"""Words, in languages with and without spaces."""

import re
from difflib import SequenceMatcher

_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_IDEOGRAPHS = r"\u2e80-\ud7ff\uf900-\ufaff"
_WORD = re.compile(rf"[{_IDEOGRAPHS}]|\d+|[^\W\d_{_IDEOGRAPHS}]+[+#]*")
_FILLERS = frozenset(
    {"the", "a", "an", "of", "for", "on", "and", "to", "work", "task", "project", "的"}
)


def words_of(text: str) -> tuple[str, ...]:
    """Lower case and singular. Chinese has no spaces, so each character is a word."""
    found = _WORD.findall(text.casefold())
    return tuple(word.removesuffix("s") if len(word) > 3 else word for word in found)


def without_humps(text: str) -> str:
    return _CAMEL_HUMP.sub(" ", text)


def is_ideograph(word: str) -> bool:
    return len(word) == 1 and word >= "\u2e80"


def nearly_same(one: str, other: str) -> bool:
    """`PDF exports` and `Exporting the PDF` are; `Sprint 12` and `Sprint 13` are not."""
    a, b = _gist(one), _gist(other)
    if not (a and b):
        return one.casefold() == other.casefold()
    if [word for word in a if word.isdigit()] != [word for word in b if word.isdigit()]:
        return False
    shared = len(set(a) & set(b))
    contained = shared == min(len(a), len(b)) and shared >= max(2, 0.6 * max(len(a), len(b)))
    return a == b or contained or SequenceMatcher(None, "".join(a), "".join(b)).ratio() >= 0.9


def _gist(text: str) -> list[str]:
    stems = (re.sub(r"(?<=\w{3})(?:ing|ed|e)$", "", w) for w in words_of(text) if w not in _FILLERS)
    return sorted(set(stems))
