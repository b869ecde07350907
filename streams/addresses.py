"""Matches web addresses, whether a watcher reported them or OCR read them off an address bar."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple, Self
from urllib.parse import unquote

SHORTEST_WITH_SLIP = 8
"""In a shorter domain, one wrong character too often makes another real one."""

_ADDRESS = re.compile(r"(?:[a-z][a-z+-]*://)?(?:[^/@?#]*@)?([^/:?#]*)(?::\d*)?([^?#]*)")
_ALIKE = str.maketrans("01i|", "olll")
_PIECE = re.compile(r"[\w.:/@%~|-]+")
_ASCII_PIECE = re.compile(_PIECE.pattern, re.ASCII)
_SCHEME = re.compile(r"htt?ps?[:;]? ?/{1,2}")
_LOOSE_SIGN = re.compile(r" ?([./]) ?")


class Address(NamedTuple):
    host: str
    path: str

    @classmethod
    def of(cls, text: str) -> Self:
        parts = _ADDRESS.match(text.strip().lower())
        host, path = parts.groups() if parts else ("", "")
        host = host.strip("*.").removeprefix("www.")
        if "xn--" in host:
            with suppress(UnicodeError):
                host = host.encode().decode("idna")
        return cls(host, unquote(path).lower().rstrip("/*"))

    def covers(self, other: "Address") -> bool:
        within = f".{other.host}".endswith(f".{self.host}")
        return within and f"{other.path}/".startswith(f"{self.path}/")

    def may_cover(self, read: "Address") -> bool:
        """With look-alike characters as equal, and one more slip in the host or the path."""
        if len(read.host) < len(self.host) - 2:
            return False
        from rapidfuzz.distance import Levenshtein

        host, path, seen, seen_path = (_folded(part) for part in (*self, *read))
        slips = int(len(host) >= SHORTEST_WITH_SLIP)
        starts = [0, *(at + 1 for at, sign in enumerate(seen) if sign == ".")]
        wrong = min(Levenshtein.distance(host, seen[at:], score_cutoff=1) for at in starts)
        # The dot before the domain may be what was lost.
        if wrong > slips and seen != f"www{host}":
            return False
        ends = [at for at, sign in enumerate(f"{seen_path}/") if sign == "/"]
        spare = 0 if wrong else 1
        return any(Levenshtein.distance(path, seen_path[:at]) <= spare for at in ends)


def addresses_in(lines: Iterable[str]) -> Iterator[Address]:
    found: set[str] = set()
    for line in lines:
        line = unicodedata.normalize("NFKC", line[:300]).lower().replace("。", ".")
        line = _SCHEME.sub(" ", line)
        for text in (line, _LOOSE_SIGN.sub(r"\1", line.replace(",", "."))):
            found.update(_PIECE.findall(text), _ASCII_PIECE.findall(text))
        words = line.split()
        found.update(a + b for a, b in pairwise(words) if "." in a + b)
    # A mail address names a domain, but is no page of it.
    return (
        Address.of(piece) for piece in found if len(piece) > 3 and "@" not in piece.split("/")[0]
    )


def _folded(text: str) -> str:
    return text.translate(_ALIKE).replace("rn", "m")
