"""Finds keys, tokens, passwords and card numbers in text, and takes them out."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise

MARK = "[redacted]"
MAX_CACHED_LINE = 400

_NAMES = (
    r"pass(?:word|wd|phrase|code)|pwd(?!=/)|secret|token|credentials?|session_?id|(?-i:_PASS|_KEY)"
    r"|(?:api|access|private|secret|account|auth)[ _-]?key|密码|口令|密钥|秘钥|验证码"
)
_ASSIGNED = r"""(?:_\w{1,30})?["']?(?:: ?\w{1,10}(?= =))?[ \t]{0,8}(?:=>|:=|[:=：是为])[ \t]{0,8}"""
# A quote may lack its end while it is typed. An & ends a value only before a URL's next name.
_VALUE = (
    r"""(?!\[redacted]|\w+ = \[redacted]|>)(?P<secret>"[^"]{1,200}"?|'[^']{1,200}'?"""
    r"""|(?:[^\s&"'，。]|&(?!\w{1,40}=)){3,})"""
)


def _passes_luhn(number: str) -> bool:
    digits = [int(digit) for digit in number if digit.isdigit()]
    doubled = sum(sum(divmod(2 * digit, 10)) for digit in digits[-2::-2])
    return 13 <= len(digits) <= 19 and (sum(digits[::-2]) + doubled) % 10 == 0


def _looks_random(text: str) -> bool:
    """Paths and camelCase names change between lower case, upper case and digits far less."""
    classes = [(c.islower(), c.isdigit()) for c in text if c.isalnum()]
    changes = sum(a != b for a, b in pairwise(classes))
    return len(set(classes)) == 3 and changes > 0.45 * len(classes)


# A rule is a cheap sign that it may apply, its pattern, and a check on what the pattern found.
# Patterns start at a word's edge or a literal, so that no line makes one run long.
_LONG_RUN, _DIGITS, _SAID = r"[!-~]{15}", r"[0-9][0-9]{3}", "[:=：是为]| is |--"
_RULES: list[tuple[str, str, Callable[[str], bool]]] = [
    (
        _LONG_RUN,
        r"(?<![A-Za-z0-9])(?P<secret>(?:AKIA|ASIA)[A-Z0-9]{12,}|AIza[\w-]{20,}"
        r"|(?:gh[pousr]|github_pat|[sr]k_live|[sr]k_test|whsec|npm|hf)[_ ](?=[a-z]{0,40}[A-Z\d])"
        r"\w{16,}|(?:sk|glpat|xox[abeprs]|pypi)-(?=[a-z-]{0,40}[A-Z\d])[\w-]{16,}"
        r"|eyJ[\w-]{8,}[\w.-]*)",
        bool,
    ),
    (_LONG_RUN, r"(?<![\w+/=-])(?P<secret>[\w+/=-]{32,})", _looks_random),
    (_LONG_RUN, r"(?i:\b(?:bearer|authorization: *basic)) +(?P<secret>[\w+/=.~-]{15,})", bool),
    ("://", r"://[^\s/:@]{0,200}:(?P<secret>[^\s/]{1,200})@", bool),
    ("=", r"(?i:[?&#](?:key|code|sig|signature|auth|session|sid)=)(?P<secret>[^\s&]{6,})", bool),
    (
        _SAID,
        rf"(?i:(?:{_NAMES}){_ASSIGNED}|--(?:{_NAMES}) |\bpass(?:word|code) is:? ){_VALUE}",
        bool,
    ),
    (_SAID, r" (?:-u|--user) [\w.@-]{1,80}:(?P<secret>\S{3,})", bool),
    ("</", rf"(?i:<\w{{0,30}}(?:{_NAMES})>)(?P<secret>[^<]{{1,200}})</", bool),
    (
        _DIGITS,
        # Looking ahead, since the digits before a card may make a number that is none.
        r"(?<![\d.])(?=(?P<secret>[2-6]\d{3}(?:[ -]?\d{4}){3}|3\d{3}[ -]?\d{6}[ -]?\d{4,5})(?!\d))",
        _passes_luhn,
    ),
    (_DIGITS, r"(?<![\d.])(?P<secret>62\d{2}(?: ?\d{4}){3} ?\d{3})(?!\d)", _passes_luhn),
    (_DIGITS, r"(?<![\d-])(?P<secret>\d{3}-\d{2}-\d{4})(?![\d-])", bool),
    (_DIGITS, r"(?<!\d)(?P<secret>\d{6}(?:19|20)\d\d[01]\d[0-3]\d{4}[\dXx])(?!\d)", bool),
    (_DIGITS, r"\b(?P<secret>[A-Z]{2}\d{2}(?: ?[A-Z0-9]{4})(?: ?\d{4}){2,6}(?: ?\d{1,3})?)", bool),
]
_BY_SIGN = [
    (re.compile(sign), [(re.compile(p, re.ASCII), check) for s, p, check in _RULES if s == sign])
    for sign in dict.fromkeys(sign for sign, _, _ in _RULES)
]
_KEY_BLOCK = re.compile(
    r"(?<=PRIVATE KEY-----)(?:\s{1,4}(?:[A-Za-z0-9+/=]{16,}|[A-Za-z0-9+/=]{1,15}(?=\s-----)))+"
)


def redact(text: str) -> str:
    """Keeps the number of lines, since a screen has a box for each."""
    if "PRIVATE KEY" in text:
        text = _KEY_BLOCK.sub(lambda block: re.sub(r"\S+", MARK, block[0]), text)
    return "\n".join(
        [
            _known_line(line) if len(line) <= MAX_CACHED_LINE else _line(line)
            for line in text.split("\n")
        ]
    )


def _line(line: str) -> str:
    for sign, rules in _BY_SIGN:
        if sign.search(line):
            for pattern, check in rules:
                kept, at = [], 0
                for found in pattern.finditer(line):
                    if check(found["secret"]):
                        start, end = found.span("secret")
                        kept += [line[at:start], MARK] if start >= at else []
                        at = max(at, end)
                line = "".join([*kept, line[at:]])
    return line


# One screen is mostly the lines of the screen before it.
_known_line = lru_cache(maxsize=32768)(_line)
