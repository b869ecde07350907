"""Frames that match become hits: one for each time that a person would call the same moment."""

from collections.abc import Iterable
from datetime import timedelta
from typing import NamedTuple

from deskstream.app.search.scope import Text
from deskstream.schemas.search import Hit, Match

SAME_VISIT = timedelta(minutes=15)
SNIPPET = 200


class Lead(NamedTuple):
    document: str
    hit: Hit


def lead_to(frame: Text, match: Match, score: float, snippet: str, marks: list[str]) -> Lead:
    places = (snippet.lower().find(mark.lower()) for mark in marks)
    start = max(0, min((place for place in places if place >= 0), default=0) - SNIPPET // 3)
    if len(snippet) > SNIPPET:
        end = start + SNIPPET
        snippet = "…" * (start > 0) + snippet[start:end] + "…" * (end < len(snippet))
    hit = Hit(
        at=frame.timestamp,
        until=frame.timestamp,
        timezone=frame.timezone,
        app=frame.application_name,
        title=frame.window_title,
        snippet=snippet.strip(),
        match=match,
        score=round(score, 3),
        id=frame.id,
        marks=marks,
    )
    return Lead(frame.document, hit)


def distinct(leads: Iterable[Lead], limit: int) -> list[Hit]:
    """Best first. The same text in the same window is one hit, however long it stayed."""
    kept: list[Lead] = []
    for lead in leads:
        if same := next((other.hit for other in kept if _is_same(lead, other)), None):
            if lead.hit.match == same.match == "words" and lead.hit.snippet == same.snippet:
                same.until = max(same.until, lead.hit.until)
                if lead.hit.at < same.at:
                    same.at, same.id = lead.hit.at, lead.hit.id
        elif len(kept) < limit:
            kept.append(lead)
    return [lead.hit for lead in kept]


def _is_same(one: Lead, other: Lead) -> bool:
    a, b = one.hit, other.hit
    near = a.at - SAME_VISIT <= b.until and b.at - SAME_VISIT <= a.until
    return one.document == other.document and (near or a.snippet == b.snippet)
