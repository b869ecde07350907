"""Plays a script as the events that a desktop would send. The same day gives the same events."""

import random
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from itertools import pairwise

from deskstream.app.demo.people import Block, Script, View
from deskstream.infra.zones import zone_named
from deskstream.schemas.events import Focus, Idle, Screen
from deskstream.streams.capture.tracker import Source

INTERRUPTED = 0.14


def varied(script: Script, day: date) -> Script:
    """Another day of the same work, in another order and with other hours."""
    chance, blocks = random.Random(f"{script.user}{day}"), script.blocks
    work = [block.views for block in blocks if block.views]
    kept = [*blocks[chance.randrange(3) : -1 - chance.randrange(3)]]
    mixed = [b._replace(views=chance.choice(work)) if b.views else b for b in kept]
    end = blocks[blocks.index(kept[-1]) + 1]._replace(views=(), device="")
    return script._replace(blocks=(*mixed, end))


def events_of(script: Script, day: date, seed: str = "") -> Iterator[Focus | Idle | Screen]:
    chance = random.Random(script.user + seed)
    shown: defaultdict[str, list[str]] = defaultdict(list)
    zone = zone_named(script.timezone)
    for block, following in pairwise(script.blocks):
        start, end = (
            datetime.combine(day, time.fromisoformat(b.start), zone) for b in (block, following)
        )
        source = Source(user=script.user, device=block.device, timezone=script.timezone)
        if block.device and not block.views:
            yield Idle(**source, language=script.language, start=start, end=end)
        visits = list(_visits(script, block, start, end, chance)) if block.views else []
        for number, (view, begin, finish) in enumerate(visits):
            app, title = view.app, view.title
            yield Focus(
                **source, language=script.language, start=begin, end=finish, app=app, title=title
            )
            # A view's lines come out over its visits, so that the last visit has them all.
            own = [n for n, visit in enumerate(visits) if visit[0] is view]
            count = len(view.lines)
            due = view.lines[
                count * own.index(number) // len(own) : count * (own.index(number) + 1) // len(own)
            ]
            for at, lines in ((begin, ()), (begin + (finish - begin) / 2, due)) if due else ():
                shown[title] += lines
                text = "\n".join([title, *shown[title][-4:]])
                yield Screen(**source, at=at, app=app, title=title, text=text)


def _visits(
    script: Script, block: Block, start: datetime, end: datetime, chance: random.Random
) -> Iterator[tuple[View, datetime, datetime]]:
    turn = 0
    while start < end:
        if turn and chance.random() < INTERRUPTED:
            view, seconds = chance.choice(script.interruptions), chance.randint(8, 70)
        else:
            rank = turn % len(block.views)
            view, seconds = block.views[rank], chance.randint(90, 420) // (1 + 2 * rank)
            turn += 1
        finish = min(end, start + timedelta(seconds=seconds))
        yield view, start, finish
        start = finish
