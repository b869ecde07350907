"""One search: exact words first, and then meaning."""

import re
from itertools import chain, zip_longest

from deskstream.app.search.hits import Lead, distinct, lead_to
from deskstream.app.search.looks import by_frame, by_region
from deskstream.app.search.nearest import nearest
from deskstream.app.search.passages import catch_up, embedder
from deskstream.app.search.scope import Scope
from deskstream.app.search.terms import by_script, has_phrase, terms_of
from deskstream.app.search.words import MAX_TERMS, TOGETHER, by_words
from deskstream.infra.embedding import is_installed
from deskstream.infra.errors import Problem
from deskstream.infra.settings import Settings
from deskstream.schemas.search import MAX_QUERY, Found, SearchRequest

LEAST_MEANING = 0.2
SHARED_WORDS = 0.3
"""What a passage gains by having all of the query's words, since the model blurs names."""
LEAST_TAKEN = 60
PER_HIT = 3
"""Several vectors often belong to one hit."""

_WORDS = re.compile(r"(?=([\u4e00-\u9fff]{2}))|([^\W\u4e00-\u9fff]{3,})")


def find(settings: Settings, scope: Scope, request: SearchRequest, patience: float) -> Found:
    """`patience` is the seconds that it may spend on text that has no vectors yet."""
    query, limit = request.query.strip(), request.limit
    if bool(query) == bool(request.frame_vector or request.region_vector):
        raise Problem("give words to look for, or an image, but not both")
    if not query:
        frames = (
            by_frame(scope, request.frame_vector, PER_HIT * limit) if request.frame_vector else ()
        )
        regions = (
            by_region(scope, request.region_vector, PER_HIT * limit)
            if request.region_vector
            else ()
        )
        return Found(distinct(sorted([*frames, *regions], key=lambda lead: -lead.hit.score), limit))
    if len(query) > MAX_QUERY:
        raise Problem(f"the query is over the limit of {MAX_QUERY} characters")
    exact = _by_words(scope, query, limit) if request.mode != "meaning" else []
    if request.mode == "words" or (request.mode == "both" and has_phrase(query)):
        return Found(distinct(exact, limit))
    if not is_installed():
        return Found(distinct(exact, limit), "no model")
    try:
        embedder()
    except Problem:
        return Found(distinct(exact, limit), "damaged model")
    caught_up = catch_up(settings, scope.store, patience)
    # Words that are scattered over a screen are no better a sign than a near meaning.
    together = [lead for lead in exact if lead.hit.score >= TOGETHER]
    in_turn = zip_longest(exact[len(together) :], _by_meaning(scope, query, PER_HIT * limit))
    leads = [*together, *filter(None, chain.from_iterable(in_turn))]
    return Found(distinct(leads, limit), "on" if caught_up else "catching up")


def _by_words(scope: Scope, query: str, limit: int) -> list[Lead]:
    leads = by_words(scope, terms := terms_of(query), limit)
    if (
        not (leads or has_phrase(query))
        and len(terms) < len(parts := by_script(terms)) <= MAX_TERMS
    ):
        return by_words(scope, parts, limit)
    return leads


def _by_meaning(scope: Scope, query: str, count: int) -> list[Lead]:
    vector, words = embedder().embed([query])[0].tolist(), {*_WORDS.findall(query.lower())}
    found = nearest(scope, "passage_vectors", vector, max(count, LEAST_TAKEN), ", lines")
    found = [n for n in found if 1 - n.distance >= LEAST_MEANING and scope.holds(n.timestamp)]
    texts, leads = scope.texts(near.timestamp for near in found), []
    for near in found:
        if frame := texts.get(near.id):
            lines = frame.text.split("\n")
            snippet = " ".join(marks := [lines[number] for number in near.lines])
            shared = words.intersection(_WORDS.findall(f"{frame.window_title} {snippet}".lower()))
            score = 1 - near.distance + SHARED_WORDS * len(shared) / (len(words) or 1)
            leads.append(lead_to(frame, "meaning", min(1, score), snippet, marks))
    return sorted(leads, key=lambda lead: -lead.hit.score)
