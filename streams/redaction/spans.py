"""Where the secrets of one line are, by all the rules, and that line without them."""

import re
import string
from collections.abc import Iterable

from deskstream.streams.redaction import MARK, labels, library, numbers, tokens
from deskstream.streams.redaction.slips import ALIKE, narrowed

_MARKS = re.compile(re.escape(MARK))
# Each letter as `a` or `A`, and each digit as `0`.
_SHAPES = bytes.maketrans(
    (string.ascii_lowercase + string.ascii_uppercase + string.digits).encode(),
    b"a" * 26 + b"A" * 26 + b"0" * 10,
)
_DIGIT, _LONG_WORD, _KEY_ENDS = ord("0"), b"a" * 20, b"aA0-_+/ "
_MIXED = re.compile(rb"[A0](?:(?<=[aA0]{5})|(?<=[aA0]{2})[aA0]{4}|(?<=0)[aA0]{7})")
"""A digit, or a capital that starts no word, well within a run of letters and digits."""
_NOT_JUST_CHINESE = re.compile(
    r"[!-~０-ｚ密钥鑰令码碼](?:(?<=[密钥鑰令码碼])|(?<=[A-Za-z_-])$|[ -~０-ｚ－]{6})"
)
"""Most Chinese lines have no label, and too little else to hold a secret."""
_NOT_ASCII = re.compile(r"[^ -~]+")


def find(line: str, strict: bool = False) -> list[tuple[int, int]]:
    return examine(line, strict)[0]


def examine(line: str, strict: bool = False) -> tuple[list[tuple[int, int]], bool]:
    """Also says whether a secret may go on in the next line. Cheap signs rule most lines out."""
    if not (is_ascii := line.isascii()):
        if not _NOT_JUST_CHINESE.search(line):
            return [], False
        line = narrowed(line)
    raw = line.encode("utf-8", "replace")
    shape = raw.translate(_SHAPES)
    spans: list[tuple[int, int]] = []
    is_open = False
    if labels.SIGN.search(raw.translate(ALIKE)):
        spans += labels.find(line, strict)
        is_open = labels.may_go_on(line)
    digits = shape.count(_DIGIT)
    if digits > 7:
        if numbers.may_hold(raw):
            spans += numbers.find(line)
        is_open = is_open or numbers.may_wrap(line[-9:])
    if (_MIXED.search(shape) or shape.find(_LONG_WORD) >= 0) and tokens.may_hold(line):
        spans += list(tokens.find(line)) or library.find(line)
    if not is_open and shape and shape[-1] in _KEY_ENDS:
        # Chinese has no spaces, and OCR drops those beside it.
        tail = line[-60:] if is_ascii else _NOT_ASCII.split(line[-60:])[-1]
        is_open = tokens.may_go_on(tail.rstrip().rpartition(" ")[2])
    if MARK in line:
        limit = 0
        for mark in _MARKS.finditer(line):
            start = tokens.rest_before(line, mark.start(), limit)
            limit = tokens.rest_after(line, mark.end(), strict)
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
