"""What every rule matches with. Rules read folded text, and quote the text as it was written."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property

from deskstream.agents.actions.rules.traditional import SIMPLIFIED

HAN = "[\u4e00-\u9fff]"
Found = re.Match[str]
Span = tuple[int, int]

_PLAIN = {chr(code): chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}
_PLAIN |= {"’": "'", "–": "-", "\u3000": " ", "\xa0": " ", "\u202f": " ", "\t": " ", "〜": "~"}
_PLAIN |= SIMPLIFIED
_ODD = re.compile(f"[{''.join(_PLAIN)}]")


class Pattern:
    """Compiled on first use. Word edges are ASCII's, so that 用Zoom开会 has the word zoom."""

    def __init__(self, source: str) -> None:
        self.source = source

    @cached_property
    def _compiled(self) -> re.Pattern[str]:
        return re.compile(self.source, re.ASCII)

    @cached_property
    def search(self) -> Callable[..., Found | None]:
        return self._compiled.search

    @cached_property
    def match(self) -> Callable[..., Found | None]:
        return self._compiled.match

    @cached_property
    def fullmatch(self) -> Callable[..., Found | None]:
        return self._compiled.fullmatch

    @cached_property
    def finditer(self) -> Callable[..., Iterator[Found]]:
        return self._compiled.finditer

    def before(self, text: str, at: int, reach: int = 24) -> Found | None:
        """For a pattern that ends in $: its match just before `at`."""
        return self.search(text, max(0, at - reach), at)


class Bilingual:
    """Whole English words, or Chinese. The English is tried only on text that has one of the
    words that its choices start with, which is several times faster than always searching."""

    def __init__(self, english: str, chinese: str) -> None:
        self._source = english
        self._english = Pattern(rf"\b(?:{english})(?![a-z])")
        self._chinese = Pattern(chinese)

    @cached_property
    def first_words(self) -> frozenset[str]:
        return frozenset(_first_words(self._source))

    def search(self, text: str, signs: set[str]) -> Found | None:
        """`signs` are those of `text`, or of a text that holds it."""
        if not text.isascii() and (found := self._chinese.search(text)):
            return found
        return None if self.first_words.isdisjoint(signs) else self._english.search(text)

    def every(self, text: str, signs: set[str]) -> list[Found]:
        found = [] if text.isascii() else list(self._chinese.finditer(text))
        if not self.first_words.isdisjoint(signs):
            found += self._english.finditer(text)
        return found


def _first_words(choices: str) -> Iterator[str]:
    """Each choice has to start with a plain word or a digit, so that its sign can be read off."""
    while (flat := re.sub(r"\([^()]*\)", "", choices)) != choices:
        choices = flat
    for choice in choices.split("|"):
        yield re.split("[^a-z]", choice)[0] or "0"


_HAN = Pattern(HAN)


def is_chinese(text: str) -> bool:
    return not text.isascii() and bool(_HAN.search(text))


def fold(text: str) -> str:
    """Lower case, simplified and with plain punctuation, every character in its old place."""
    if text.isascii():
        return text.lower().replace("\t", " ")
    # İ is the one letter that grows in lower case.
    return _ODD.sub(lambda odd: _PLAIN[odd[0]], text).replace("İ", "I").lower()


def blanked(text: str, spans: list[Span], fill: str = "\0") -> str:
    for start, end in spans:
        text = text[:start] + fill * (end - start) + text[end:]
    return text


_WORDS_ONLY = bytes(
    code if chr(code) in "abcdefghijklmnopqrstuvwxyz" else 32 for code in range(256)
)
_ASCII = re.compile("[ -~]+")
_BETWEEN_DIGITS = re.compile("[0-9]([-:/.])(?=[0-9])")
_DIGIT = re.compile("[0-9]")


def signs_in(folded: str, *, chinese: bool = True) -> set[str]:
    """Its English words and Chinese characters, 0 if it has a digit, and marks between digits."""
    signs = set(folded.encode("ascii", "replace").translate(_WORDS_ONLY).decode().split())
    if chinese and not folded.isascii():
        signs.update(_ASCII.sub("", folded))
    if _DIGIT.search(folded):
        signs.add("0")
        signs.update(_BETWEEN_DIGITS.findall(folded))
    return signs
