"""Names a moment by its own title and text, and by what was done just before and after it."""

import math
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from deskstream.agents.learning.lessons import Lessons, Scores, title_of
from deskstream.schemas.events import Focus, Observation
from deskstream.schemas.fields import PRIVATE
from deskstream.streams.catalogue import MEDIA, SOCIAL, recognise
from deskstream.streams.windows.spans import Piece

CONTEXT = timedelta(minutes=20)
FADE_SECONDS = 900
TAKE_OVER_SECONDS = 40
"""After this long, a window mostly hides what was done before it."""
SURE = 0.6

# Somebody who labels all their time wants all of it named. One correction should reach only
# what plainly resembles it. Between the two, boldness grows with the labels.
BOLD_SECONDS = 8 * 3600
BOLD_NAMES = 4
SHY_THRESHOLD, BOLD_THRESHOLD = 0.35, 0.06
AGREEMENT, SURROUNDINGS, TEXT = 2.0, 1.0, 0.6


class Guess(NamedTuple):
    name: str
    sure: bool
    """This very title was labelled so, which outranks the directory and the model."""


def boldness(lessons: Lessons) -> float:
    names = (len(lessons.seconds) - 1) / (BOLD_NAMES - 1)
    return min(1.0, lessons.seconds.total() / BOLD_SECONDS) * min(1.0, names)


def guesses(
    lessons: Lessons,
    pieces: Sequence[Piece[Observation]],
    first: int,
    certain: Callable[[datetime, Focus], str | None],
    text: dict[str, dict[str, float]],
) -> list[Guess | None]:
    """For the pieces from `first` on. `certain` gives the name that a label or a rule fixes."""
    known: dict[int, Scores] = {}

    def scores_at(index: int) -> Scores:
        if index not in known:
            start, _, event = pieces[index]
            known[index] = {}
            if isinstance(event, Focus) and event.app != PRIVATE:
                name = certain(start, event)
                title = title_of(event.app, event.title, event.url)
                known[index] = {name: 0.9} if name else lessons.of_title(title)[0]
        return known[index]

    def around(indices: Iterable[int], time: datetime, weight: float, into: Scores) -> None:
        for index in indices:
            start, end, _ = pieces[index]
            away = min(abs(time - start), abs(time - end)).total_seconds()
            share = 1 - math.exp(-(end - start).total_seconds() / TAKE_OVER_SECONDS)
            scores = scores_at(index)
            best = max(scores.values(), default=0.0)
            for name, score in scores.items():
                gain = weight * share * score * math.sqrt(best) * math.exp(-away / FADE_SECONDS)
                into[name] = into.get(name, 0.0) + gain
            weight *= 1 - share * best
            if weight < 0.03:
                return

    bold = boldness(lessons)
    result: list[Guess | None] = []
    for index in range(first, len(pieces)):
        start, end, event = pieces[index]
        if not isinstance(event, Focus) or event.app == PRIVATE:
            result.append(None)
            continue
        own, exact = lessons.of_title(title_of(event.app, event.title, event.url))
        if sure := [name for name, score in exact.items() if score >= SURE]:
            result.append(Guess(sure[0], sure=True))
            continue
        by_text = lessons.of_text(text[event.app]) if event.app in text else {}
        context: Scores = {}
        around(range(index - 1, -1, -1), start, 1.0, context)
        around(range(index + 1, len(pieces)), end, 0.6, context)
        off_work = recognise(event.app, event.title, event.url).kind in (MEDIA, SOCIAL)
        daring = 0.0 if off_work else bold
        totals = {
            name: (own.get(name, 0.0) + TEXT * by_text.get(name, 0.0))
            * (1 + daring * AGREEMENT * context.get(name, 0.0))
            + daring * SURROUNDINGS * context.get(name, 0.0)
            for name in (*own, *by_text, *context)
        }
        name = max(totals, key=totals.__getitem__, default="")
        threshold = SHY_THRESHOLD + daring * (BOLD_THRESHOLD - SHY_THRESHOLD)
        enough = totals.get(name, 0.0) >= threshold
        result.append(Guess(name, sure=False) if enough else None)
    return result
