"""Where the secrets of one line are, by all the rules, and that line without them."""

import re
import string
from collections.abc import Iterable

from deskstream.streams.redaction import MARK, labels, library, numbers, tokens
from deskstream.streams.redaction.slips import narrowed

_MARKS = re.compile(re.escape(MARK))
# Each letter as `a` or `A`, and each digit as `0`.
_SHAPES = bytes.maketrans(
    (string.ascii_lowercase + string.ascii_uppercase + string.digits).encode(),
    b"a" * 26 + b"A" * 26 + b"0" * 10,
)
_ALNUM = bytes.maketrans(b"A0", b"aa")


def find(line: str, strict: bool = False) -> list[tuple[int, int]]:
    return examine(line, strict)[0]


def examine(line: str, strict: bool = False) -> tuple[list[tuple[int, int]], bool]:
    """Also says whether a secret may go on in the next line. Cheap signs rule most lines out."""
    line = narrowed(line)
    raw = line.encode("ascii", "replace")
    shape = raw.translate(_SHAPES)
    spans: list[tuple[int, int]] = []
    is_open = False
    if labels.may_hold(line):
        spans += labels.find(line, strict)
        is_open = labels.may_go_on(line)
    if has_digits := b"0" in shape:
        if numbers.may_hold(raw):
            spans += numbers.find(line)
        is_open = is_open or numbers.may_wrap(line[-9:])
    mixed = has_digits or b"aA" in shape or b"A" * 8 in shape or b"a" * 20 in shape
    if mixed and b"a" * 8 in shape.translate(_ALNUM) and tokens.may_hold(line):
        spans += list(tokens.find(line)) or library.find(line)
    last = line[-60:].rstrip().rpartition(" ")[2]
    is_open = is_open or tokens.may_go_on(last)
    if MARK in line:
        limit = 0
        for mark in _MARKS.finditer(line):
            start = tokens.rest_before(line, mark.start(), limit)
            limit = tokens.rest_after(line, mark.end())
            spans.append((start, limit))
    return spans, is_open


def without(line: str, spans: Iterable[tuple[int, int]]) -> str:
    kept: list[str] = []
    at = 0
    for start, end in sorted(spans):
        if start > at or not kept:
            kept += [line[at:start], MARK]
        at = max(at, end)
    return "".join([*kept, line[at:]])
