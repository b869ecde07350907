"""Tells characters that were drawn at random from words and names."""

import re
import string
from functools import lru_cache
from itertools import product
from operator import add

# The letters that commonly follow each letter in English and in code.
_FOLLOWERS = (
    "a:bcdfgiklmnprstuvwxy b:aceijlorsuy c:acehiklorstu d:adeilorsuy e:abcdefgilmnopqrstvwxy "
    "f:aefilorstuy g:aehilnorsu h:aeiort i:abcdefgklmnoprstvxz j:eo k:eilnsw l:adefilopstuy "
    "m:abeimopsu n:acdefgiklnopstuvy o:abcdefgiklmnoprstuvw p:aeiloprstuy q:u "
    "r:acdefgiklmnoprstuvwy s:acehiklmnopstuwy t:acdefhilmoprstuwy u:abcdefgilmnprst v:aeio "
    "w:aehinors x:aceipt y:inopst z:e "
)
_COMMON = {entry[0] + second for entry in _FOLLOWERS.split() for second in entry[2:]}
_HUMP = re.compile(r"[A-Z](?<=[a-z][A-Z])(?=([a-z]{2}))")
"""Where a word of a camelCase name starts, which is only a little odd."""
_USUAL, _ODD = 1, 2
_HEX = re.compile(r"(?:0x)?(?:[0-9a-fOlI]{6,}|[0-9A-F]{6,})")
_DATE = re.compile(r"\d{4}[-/]\d\d[-/]\d\d")
SAMPLE = 128
"""So many characters tell enough."""


def _weight(a: str, b: str) -> int:
    if a.isdigit() or b.isdigit():
        return _USUAL if (a + b).isdigit() else _ODD
    return _ODD if (a.islower() and b.isupper()) or (a + b).lower() not in _COMMON else _USUAL


_WEIGHTS = {
    a + b: _weight(a, b) for a, b in product(string.ascii_letters + string.digits, repeat=2)
}


def oddness(text: str) -> float:
    """The share of neighbouring characters that no word would have: 0.7 for a typical key."""
    return _oddness(text[:SAMPLE])


@lru_cache(maxsize=4096)
def _oddness(text: str) -> float:
    weights = [*filter(None, map(_WEIGHTS.get, map(add, text, text[1:])))]
    humps = sum(map(_COMMON.__contains__, _HUMP.findall(text)))
    return (weights.count(_ODD) - 0.6 * humps) / len(weights) if weights else 0


def is_hex(text: str) -> bool:
    return bool(_HEX.fullmatch(text)) and not text.isalpha()


def is_fragment(word: str) -> bool:
    """Whether this could be a part of a key. Too weak a sign unless something else says so."""
    if len(word) < 5:
        plain = word.isdigit() or (word.isalpha() and (word.islower() or word.isupper()))
        return not plain and oddness(word) >= 0.6
    return is_hex(word) or (oddness(word) >= 0.33 and not _DATE.match(word))
