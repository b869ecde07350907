"""Words, in languages with and without spaces."""

import re
import unicodedata

_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_IDEOGRAPHS = r"\u2e80-\ud7ff\uf900-\ufaff"
_WORD = re.compile(rf"[{_IDEOGRAPHS}]|\d+|[^\W\d_{_IDEOGRAPHS}]+[+#]*")
_IDEOGRAPH = re.compile(r"[\u4e00-\u9fff]")
_NOT_LETTER = re.compile(r"[\W_]+")
_FILLERS = frozenset({"the", "of", "for", "on", "and", "to", "work", "task", "project", "的"})


def words_of(text: str) -> tuple[str, ...]:
    """Lower case and singular. Chinese has no spaces, so each character is a word."""
    found = _WORD.findall(text.casefold())
    return tuple(word.removesuffix("s") if len(word) > 3 else word for word in found)


def letters_of(text: str) -> str:
    """Without spaces, marks, case or width, on which two readings of one text differ."""
    return _NOT_LETTER.sub("", unicodedata.normalize("NFKC", text).casefold())


def has_ideographs(text: str) -> bool:
    return _IDEOGRAPH.search(text) is not None


def without_humps(text: str) -> str:
    return _CAMEL_HUMP.sub(" ", text)


def is_ideograph(word: str) -> bool:
    return len(word) == 1 and word >= "\u2e80"


def nearly_same(one: str, other: str) -> bool:
    """`PDF exports` and `Exporting the PDF` are. With any word swapped for another, they differ."""
    shorter, longer = sorted((_gist(one), _gist(other)), key=len)
    if not shorter:
        return one.casefold() == other.casefold()
    if list(filter(str.isdigit, shorter)) != list(filter(str.isdigit, longer)):
        return False
    if "".join(shorter) == "".join(longer):
        return True
    similar_length = len(shorter) == len(longer) or len(shorter) >= max(2, 0.6 * len(longer))
    return similar_length and set(shorter) <= set(longer)


def _gist(text: str) -> list[str]:
    return [re.sub(r"(?<=\w{3})(?:ing|ed|e)$", "", w) for w in words_of(text) if w not in _FILLERS]
