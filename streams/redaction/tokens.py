"""Secrets known by their own look: random characters, perhaps after a service's prefix."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate

from deskstream.streams.redaction.randomness import is_fragment, is_hex, oddness
from deskstream.streams.redaction.slips import any_of, folded, misread

# A prefix matters where the rest could be a hash or an id. Other keys are found without one.
_PREFIXES = (
    "ghp gho ghu ghs ghr githubpat glpat gldt glrt sk sklive sktest rklive rktest whsec npm hf"
    " xoxa xoxb xoxe xoxp xoxr xoxs xapp pypi aiza akia ltai akid aklt dapi dopv1 doov1 shpat"
    " shpss shpca shppa gsk pplx xai r8 sbp linapi ntn pmak nrak dckrpat hvs gocspx tskey figd"
    " sq0csp sq0atp rubygems sntrys glsa xkeysib atatt ya29"
)
_MISREAD = {slip for prefix in _PREFIXES.split() for slip in misread(prefix, 4)}
_STARTS = re.compile(any_of(_MISREAD))
_LEADS = _MISREAD | {"key"}
_EXACT = re.compile(
    r"(?<![A-Za-z0-9])(?:(?:AA?KK?[Il1]{1,2}A|AS[Il1]A|A[KI]A|KIA|AKI)"
    r"(?=[A-Z]{0,15}\d|[A-Z]{15,18}\b)[A-Z0-9l]{14,}|AK[Il1]A(?: ?[A-Z0-9l]){15}[A-Z0-9l]*"
    r"|(?:AIza|AKID|LTAI)(?=[\w-]{0,20} ?[\w-]{0,20}[A-Z\d])(?: ?[\w-]){19}[\w-]*"
    r"|(?:gh[pousr]|github_pat|[sr]k_live|[sr]k_test|whsec|npm|hf)[_ ](?=[a-z]{0,40}[A-Z\d])"
    r"\w{16,}|(?:sk|glpat|sq0csp|GOCSPX|xox[abeprs]|pypi)-(?=[a-z-]{0,40}[A-Z\d])[\w-]{16,}"
    r"|eyJ[\w-]{8,}[\w.-]*|(?:[0-9a-fOl] ?){30,34}-us\d\d?\b"
    r"|(?:key-|SK|dapi|do[po].?v[1l].?)(?: ?[0-9a-fOl]){30,66}\b)",
    re.ASCII,
)
_PIECE = re.compile(r"[A-Za-z0-9]+")
_LONG_PIECE = re.compile(r"[A-Za-z0-9]{8,}")
_STRONG = re.compile(r"A[KS]?[Il1]A|AKI|KIA|AIza|LTAI|eyJ|SK|dapi|do[po].?v1")
_NAMED = re.compile(r"(?:gh[pousr]|github_pat|[sr]k|glpat|xox[a-z]|hf|npm)[_-][\w-]*[A-Z]")
_SUFFIX = re.compile(r" *[0-9a-f]*-us\d")
_GAP = re.compile(r"[ _+/.~|-]{1,3}")
_REST = re.compile(r"[\w+~-]*(?:==?(?![\w\"']))?", re.ASCII)
_START = re.compile(r"[\w+~-]{0,40}$", re.ASCII)
_LONG_HEX = re.compile(r"[0-9a-fOlI]{12,}|[0-9A-FOI]{12,}")
_HUMP = re.compile(r"[a-z]\d*[A-Z]")
_WORD = re.compile(r"[\w+/.~-]+(?:==?(?![\w\"'])|(?P<name>[=(]))?", re.ASCII)
MAX_SHORT_PIECES = 3


def may_hold(line: str) -> bool:
    for found in _LONG_PIECE.finditer(line):
        piece, start = found[0], found.start()
        if len(piece) < 20 and piece.isalpha() and piece[1:].islower():
            continue
        if _STRONG.match(piece) or "-us" in line[found.end() : found.end() + 12]:
            return True
        if (not is_hex(piece) and is_fragment(piece)) or _has_prefix(line, start):
            return True
    return False


def may_go_on(word: str) -> bool:
    """Whether a line's last word could be the start of a key."""
    if word.isalpha() and word.islower():
        return word in _LEADS or word.startswith("dapi")
    if not (word[-1:].isalnum() or word.endswith(("-", "_", "+", "/"))) or not word.isascii():
        return False
    if _STRONG.search(word):
        return True
    pieces = _PIECE.findall(word) or [""]
    if folded(pieces[0]) in _LEADS:
        return True
    last = pieces[-1]
    if is_hex(last):
        return len(pieces) > 1 and _ends_in_prefix(word[: -len(last)][-12:])
    last = last if len(last) > 7 else "".join(pieces[-2:])
    return len(last) > 4 and not last.islower() and is_fragment(last)


def has_suffix(line: str) -> bool:
    """Whether the line starts with the rest of a key that only its end gives away."""
    return bool(_SUFFIX.match(line))


def _has_prefix(line: str, start: int) -> bool:
    """Perhaps with a first piece of the key, which a space cut off."""
    if start < 2:
        return False
    if line[start - 1] == " " and may_go_on(
        line[max(start - 40, 0) : start - 1].rpartition(" ")[2]
    ):
        return True
    return _ends_in_prefix(line[max(start - 12, 0) : start])


@lru_cache(maxsize=1024)
def _ends_in_prefix(before: str) -> bool:
    pieces = _PIECE.findall(folded(before))
    return not _LEADS.isdisjoint(pieces[-3:]) or "".join(pieces[-2:]) in _LEADS


def find(line: str) -> Iterator[tuple[int, int]]:
    for found in _EXACT.finditer(line):
        if oddness(found[0]) > 0.1 or any(map(str.isdigit, found[0])):
            yield found.span()
    pieces, done = list(_PIECE.finditer(line)), 0
    for first, last in _runs(line, pieces):
        texts = [piece[0] for piece in pieces[first : last + 1]]
        start, end = pieces[first].start(), pieces[last].end()
        if end <= done or end - start < 14:
            continue
        prefix = _prefix_at(line, pieces, first, last)
        if prefix is not None or _is_random(texts):
            start = start if prefix is None else prefix
            before = _START.search(line, max(start - 40, 0), start)
            rest = _REST.match(line, end)
            done = rest.end() if rest else end
            yield before.start() if before else start, done


def rest_after(line: str, end: int) -> int:
    """Where a secret really ends, if OCR put spaces into it."""
    at, short = end, 0
    while short <= MAX_SHORT_PIECES and (word := _WORD.match(line, at + line.startswith(" ", at))):
        text, at = word[0].rstrip("."), word.end()
        if word["name"] or text.startswith("--"):
            break
        if is_fragment(text):
            end, short = word.start() + len(text), 0
        elif len(text) > 4:
            break
        else:
            short += 1
    return end


def rest_before(line: str, start: int, limit: int) -> int:
    """Where it really starts, looking no further back than `limit`."""
    for word in reversed(list(_WORD.finditer(line, max(start - 200, limit), start))):
        text = word[0]
        gap = line[word.end() : start]
        if gap not in ("", " ") or text.endswith(("=", "(")):
            break
        cut_by_slash = len(text) < 7 and not gap and not text.strip("/").islower()
        odd = len(text) > 4 and text[-1] != "/" and text[:2] != "--" and is_fragment(text)
        if not (cut_by_slash or odd or _NAMED.match(text)):
            break
        start = word.start()
    return start


def _runs(line: str, pieces: list[re.Match[str]]) -> Iterator[tuple[int, int]]:
    """The first and last of each row of odd pieces, with perhaps a few short ones among them."""
    first = last = -1
    for index, piece in enumerate(pieces):
        odd = is_fragment(piece[0])
        if first >= 0:
            joined = _GAP.fullmatch(line, pieces[index - 1].end(), piece.start())
            if not joined or not (odd or (len(piece[0]) < 7 and index - last <= MAX_SHORT_PIECES)):
                yield first, last
                first = -1
        if odd:
            first, last = index if first < 0 else first, index
    if first >= 0:
        yield first, last


def _prefix_at(line: str, pieces: list[re.Match[str]], first: int, last: int) -> int | None:
    for index in range(first, max(first - 4, -1), -1):
        if index < first and not _GAP.fullmatch(
            line, pieces[index].end(), pieces[index + 1].start()
        ):
            break
        texts = [piece[0] for piece in pieces[index : min(last + 1, first + 12)]]
        whole = folded("".join(texts))
        if len(whole) < 19 or max(map(len, texts)) < 8 or not _STARTS.match(whole):
            continue
        # `skipped 4f2a…` starts like `sk-4f2a…`, so a word must be the prefix and no more.
        if index == first or not _MISREAD.isdisjoint(accumulate(map(folded, texts[:3]))):
            return pieces[index].start()
    return None


def _is_random(texts: list[str]) -> bool:
    """Hashes and UUIDs are random too, but are seldom secret and often what the work is about."""
    texts = [_LONG_HEX.sub("", text) for text in texts if not is_hex(text)]
    whole = "".join(texts)
    longest = max(map(len, texts), default=0)
    if len(whole) < 20 or longest < 10:
        return False
    odd = oddness(" ".join(texts))
    if len(_HUMP.findall(whole)) >= 2:
        return odd >= (0.52 if len(whole) < 30 else 0.45)
    return len(whole) >= 30 and longest >= 16 and odd >= 0.5
