"""Redacts a text line by line, and then across the line breaks that may cut a secret."""

import re
from functools import lru_cache
from itertools import compress, count
from typing import NamedTuple

from deskstream.streams.redaction import MARK, MAX_CACHED_LINE, labels, numbers, spans, tokens

MAX_CACHED_LINES = 16384
MAX_PASSES = 6
SEAM = 100
"""So many characters on each side of a line break are read together."""

_KEY_BLOCK = re.compile(
    r"(?<=PRIVATE KEY-----)(?:\s{1,4}(?:[A-Za-z0-9+/=]{16,}|[A-Za-z0-9+/=]{1,15}(?=\s-----)))+"
)


class _Notable(NamedTuple):
    text: str
    joins_above: bool
    joins_below: bool


def redacted(text: str) -> str:
    # A mark can show that its neighbour is the rest of a secret, so go on until nothing changes.
    for _ in range(MAX_PASSES):
        before, text = text, _once(text)
        if text == before:
            return text
    # Only contrived text gets here. Losing it is safer than keeping what is half done.
    return "\n".join(MARK if line else "" for line in text.split("\n"))


def _once(text: str) -> str:
    if "PRIVATE KEY" in text:
        text = _KEY_BLOCK.sub(lambda block: re.sub(r"\S+", MARK, block[0]), text)
    lines = text.split("\n")
    notes = list(map(_known.__getitem__, lines))
    if not any(notes):
        return text
    seams = {}
    for index in compress(count(), notes):
        if note := notes[index]:
            lines[index] = note.text
            if note.joins_above and index:
                seams[index] = True
            if note.joins_below and index + 1 < len(lines):
                seams[index + 1] = True
    changed = False
    for index in seams:
        changed |= _mend(lines, index)
    # What wraps over many lines may only be known by its end.
    for index in reversed(seams) if changed else ():
        _mend(lines, index)
    return "\n".join(lines)


def _mend(lines: list[str], index: int) -> bool:
    above, below = lines[index - 1], lines[index]
    if not (mended := _seam(above[-SEAM:], below[:SEAM])):
        return False
    lines[index - 1], lines[index] = above[:-SEAM] + mended[0], mended[1] + below[SEAM:]
    return True


@lru_cache(maxsize=2048)
def _seam(above: str, below: str) -> tuple[str, str] | None:
    """A line break is read as one more space that OCR put in, or as the gap after a label."""
    left, right = above.rstrip(), below.lstrip()
    if not left or not right:
        return None
    indent, edge = below[: -len(right)], len(left)
    if labels.is_form_password(left, right):
        return above, indent + MARK + right[len(right.rstrip()) :]
    found = spans.find(f"{left} {right}", strict=True)
    found = [(start, end) for start, end in found if start <= edge + 1 < end]
    upper = spans.without(left, [(start, edge) for start, _ in found if start < edge])
    lower = spans.without(right, [(0, end - edge - 1) for _, end in found])
    return None if (upper, lower) == (left, right) else (upper + above[edge:], indent + lower)


def _note(line: str) -> _Notable | None:
    """None for most lines: no secret, and no end that could be a part of one."""
    found, is_open = spans.examine(line)
    if not found:
        above = line[:1].isdigit() and numbers.may_wrap(line[:9])
        above = above or ("-us" in line and tokens.has_suffix(line))
        return _Notable(line, above, is_open) if above or is_open else None
    text = spans.without(line, found)
    text = spans.without(text, spans.find(text))
    return _Notable(text, MARK in text[:SEAM], is_open or text.rstrip().endswith(MARK))


class _Known(dict[str, _Notable | None]):
    """One screen is mostly the lines of the screen before it."""

    def __missing__(self, line: str) -> _Notable | None:
        note = _note(line)
        if len(line) <= MAX_CACHED_LINE:
            if len(self) >= MAX_CACHED_LINES:
                self.clear()
            self[line] = note
        return note


_known = _Known()
