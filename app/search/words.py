"""Exact search: the frames that hold every term, through the text indexes."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import pairwise
from typing import Any

from msgspec import Struct

from deskstream.app.search.hits import SAME_VISIT, Lead, lead_to
from deskstream.app.search.scope import Scope, Text
from deskstream.app.search.terms import HAN, UNSPACED, as_shown, folded
from deskstream.infra.errors import Problem

MAX_TERMS = 20
MAX_FRAMES = 2000
"""The newest that match, from which the hits are made."""
MAX_SCANNED = 20_000
"""The newest frames in which a part of a word is looked for, when no whole word matches."""
TOGETHER = 0.6
"""The least score of a hit whose terms are on one line."""

_ALL = (
    "replaceAll(normalizeUTF8NFC(replaceRegexpAll(normalizeUTF8NFKD(normalizeUTF8NFKCCasefold("
    r"concat(window_title, ' ', url, ' ', text))), '[\\x{300}-\\x{36f}]', '')), '’', '\'')"
)
"""As `folded` does it."""
_WORDS = f"translate({_ALL}, '_.:,;''', '      ')"
_PAIRS = (
    r"replaceRegexpAll(replaceAll(replaceAll(concat(window_title, '|', url, '|', text),"
    r" '\n', ''), ' ', ''), '[^\\p{Han}]+', ' ')"
)
_SURE_BY_INDEX = re.compile(rf"[a-z0-9]+|[{HAN}]{{1,2}}")


class _Frame(Struct, gc=False):
    timestamp: datetime
    id: str
    document: str


def by_words(scope: Scope, terms: Sequence[str], limit: int) -> list[Lead]:
    if len(terms) > MAX_TERMS:
        raise Problem(f"the query is over the limit of {MAX_TERMS} words")
    values: dict[str, Any] = scope.values | {f"term{n}": term for n, term in enumerate(terms)}
    checks = [_check(term, f"{{term{n}:String}}") for n, term in enumerate(terms)]
    frames = []
    if indexed := [*_indexed(terms, values)]:
        unsure = (c for c, t in zip(checks, terms, strict=True) if not _SURE_BY_INDEX.fullmatch(t))
        frames = _frames(scope, [*indexed, *unsure], values)
    if not frames and terms and (len(terms) <= 2 or not indexed):
        oldest = (
            "SELECT min(timestamp) FROM (SELECT timestamp FROM stored_scenes"
            f" WHERE {scope.where} ORDER BY timestamp DESC LIMIT {MAX_SCANNED})"
        )
        frames = _frames(scope, [f"timestamp >= ({oldest})", *checks], values)
    visits = _visits([frame for frame in frames if scope.holds(frame.timestamp)])
    leads: list[Lead] = []
    # Visits to one line become one hit, so the newest few may not be enough.
    for some in visits[: 2 * limit], visits[2 * limit :]:
        if len({(lead.document, lead.hit.snippet) for lead in leads}) < limit:
            texts = scope.texts(first.timestamp for first, _ in some)
            leads += (_lead(texts[f.id], until, terms) for f, until in some if f.id in texts)
    return sorted(leads, key=lambda lead: -lead.hit.score)


def _indexed(terms: Sequence[str], values: dict[str, Any]) -> Iterator[str]:
    runs = re.findall(rf"[{HAN}]{{2,}}", text := " ".join(terms))
    values["pairs"] = [run[n : n + 2] for run in runs for n in range(len(run) - 1)][:60]
    rest = re.sub(rf"[{HAN}]{{2,}}", " ", text)
    values["words"] = re.findall(r"[a-z0-9]+|[^\W\x00-\x7f]", rest)[:60]
    if values["pairs"]:
        yield f"hasAllTokens({_PAIRS}, {{pairs:Array(String)}})"
    if values["words"]:
        yield f"hasAllTokens({_WORDS}, {{words:Array(String)}})"


def _check(term: str, parameter: str) -> str:
    """A line may wrap inside a phrase, and OCR puts spaces into Chinese."""
    if " " not in term and not re.search(f"[{UNSPACED}]", term):
        return f"position({_ALL}, {parameter})"
    squeezed = f"replaceAll(replaceAll({_ALL}, '\\n', ''), ' ', '')"
    return f"position({squeezed}, replaceAll({parameter}, ' ', ''))"


def _frames(scope: Scope, clauses: list[str], values: dict[str, Any]) -> list[_Frame]:
    sql = (
        f"SELECT timestamp, id, document FROM stored_scenes WHERE {scope.where}"
        f" AND {' AND '.join(clauses)} ORDER BY timestamp DESC LIMIT {MAX_FRAMES}"
    )
    return scope.store.rows(_Frame, sql, values)


def _visits(frames: Sequence[_Frame]) -> list[tuple[_Frame, datetime]]:
    """The first frame and the last time of each, newest first. Other windows may come between."""
    visits: list[tuple[_Frame, datetime]] = []
    latest: dict[str, int] = {}
    for frame in frames:
        place = latest.get(frame.document)
        if place is not None and visits[place][0].timestamp - frame.timestamp <= SAME_VISIT:
            visits[place] = frame, visits[place][1]
        else:
            latest[frame.document] = len(visits)
            visits.append((frame, frame.timestamp))
    return visits


def _lead(frame: Text, until: datetime, terms: Sequence[str]) -> Lead:
    phrase = " ".join(terms)

    def score(line: str) -> float:
        plain = line.lower() if line.isascii() else folded(line)
        share = sum(term in plain or term in plain.replace(" ", "") for term in terms) / len(terms)
        return 1.0 if phrase in plain else 0.8 if share == 1 else 0.5 * share

    lines = [*frame.text.split("\n"), frame.window_title, frame.url]
    best = max(lines, key=score)
    if not score(best):
        best = max(map(" ".join, pairwise(lines)), key=score)
    # Marked one by one, short words such as "is" would light up every line.
    wanted, whole = [phrase] if score(best) == 1 else terms, "\n".join(lines)
    marks = [mark for term in wanted for text in (best, whole) for mark in as_shown(term, text)]
    lead = lead_to(frame, "words", score(best), best, [*dict.fromkeys(marks)])
    lead.hit.until = until
    return lead
