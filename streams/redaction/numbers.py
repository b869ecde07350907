"""Numbers of cards, bank accounts and identity documents."""

import re
from collections.abc import Callable, Iterator


def _passes_luhn(number: str) -> bool:
    digits = [int(digit) for digit in number if digit.isdigit()]
    doubled = sum(sum(divmod(2 * digit, 10)) for digit in digits[-2::-2])
    return 13 <= len(digits) <= 19 and (sum(digits[::-2]) + doubled) % 10 == 0


def _is_spaced_card(number: str) -> bool:
    """Rows of small numbers pass the check one time in ten."""
    return len(number.split()) <= 5 and _passes_luhn(number)


_RULES: list[tuple[re.Pattern[str], Callable[[str], bool]]] = [
    (re.compile(pattern, re.ASCII), check)
    for pattern, check in [
        # Looking ahead, since the digits before a card may make a number that is none.
        (
            r"(?<![\dx.])(?<![\da-f]{2}[a-f])"
            r"(?=([2-6]\d{3}(?:[ -]?\d{4}){3}|3\d{3}[ -]?\d{6}[ -]?\d{4,5})(?!\d|-\d\d-))",
            _passes_luhn,
        ),
        (r"(?<![\d.])(62\d{2}(?: ?\d{4}){3} ?\d{3})(?!\d)", _passes_luhn),
        (r"(?<![\w.-])(?<!\d )([3-6](?: ?\d){14,18})(?![\w.:-])", _is_spaced_card),
        # After its name, a number with a digit misread is still most of a card's.
        (r"(?:[Cc]ard(?: ?[Nn]umber| [Nn]o\.?)?|卡号)[: ]{0,3}(\d(?:[ -]{0,2}\d){11,20})", bool),
        (r"(?<![\d-])(\d{3} ?- ?\d{2} ?- ?\d{4})(?![\d-])", bool),
        (
            r"(?<!\d)(?<![\da-f]{2}[a-f])"
            r"(\d{6} ?(?:19|20)\d\d[01]\d[0-3]\d ?\d{3}[\dXx])(?![\da-f])",
            bool,
        ),
        (r"身份证号?码?[: ]{0,3}(\d(?: ?\d){13,18}[Xx]?)", bool),
        (r"(?:\b|(?<=IBAN))([A-Z]{2}\d{2} ?[A-Z0-9]{4}(?: ?\d{4}){2,6}(?: ?\d{1,3})?)", bool),
        (r"IBAN[: ]{0,3}([A-Z]{2} ?\d ?\d(?: ?[A-Z]){0,4}(?: ?\d){8,30})", bool),
    ]
]
_DIGITS = bytes.maketrans(b"123456789OolI", b"0" * 13)
# Digits within a hash or a UUID need no closer look.
_OWN_WORD = re.compile(r"\d(?<![\da-f]{3}\d)(?<![\da-f]{4}-\d)(?<!\d\d)(?:[ -]{0,2}[\dOolI]){8}")
_AMONG_DIGITS = re.compile(r"(?<=\d)[OolI](?![A-Za-z]{2})|(?<![A-Za-z])[OolI](?=\d)")


def may_hold(raw: bytes) -> bool:
    digits = raw.translate(_DIGITS, b" ")
    return (
        b"0" * 12 in digits
        or b"00-00-0000" in digits
        or b"0000-0000-0000-" in digits
        or b"-000000-0" in digits
    )


def may_wrap(edge: str) -> bool:
    """Whether the nine characters at one end of a line could be a part of a card's number."""
    return edge[4:5] == " " and edge[:4].isdigit() and edge[5:].isdigit() and len(edge) == 9


def find(line: str) -> Iterator[tuple[int, int]]:
    if not _OWN_WORD.search(line):
        return
    line = _AMONG_DIGITS.sub(lambda slip: "0" if slip[0] in "Oo" else "1", line)
    for pattern, check in _RULES:
        for found in pattern.finditer(line):
            if check(found[1]):
                yield found.span(1)
