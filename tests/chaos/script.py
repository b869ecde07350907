"""What 50 desktops truly do, from a seed: three earlier days, two hours ago, and right now."""

import random
from datetime import timedelta
from typing import NamedTuple

from deskstream.streams.windows.grid import floor
from tests.support.events import focus, idle, screen

DESKTOPS, PEOPLE, DAYS = 50, 40, 4
ZONES = ("Europe/Berlin", "Asia/Shanghai", "America/New_York", "Asia/Kolkata")
WINDOWS = (
    ("Code", "invoice.py - billing"),
    ("Code", "search.py - index"),
    ("firefox", "Tax rules — Mozilla Firefox"),
    ("Thunderbird", "Inbox"),
)
TASKS = "tasks:\n- {name: Billing, match: [billing]}\n- {name: Search, match: [index]}\n"
INVITED = 10
"""So many people, each with two desktops, see a message that makes a card."""


class Script(NamedTuple):
    user: str
    batches: list[list[dict]]
    """One for each step of the run."""


def scripts(seed, steps, now):
    return [_script(random.Random(f"{seed}/{n}"), n % PEOPLE, steps, now) for n in range(DESKTOPS)]


def live_window_end(now):
    return floor(now, timedelta(minutes=2)) + timedelta(minutes=2)


def _script(chance, person, steps, now):
    who = {"user": f"person{person}", "timezone": ZONES[person % len(ZONES)]}
    events = []
    for day in range(DAYS):
        base = floor(now, timedelta(hours=1)) - timedelta(days=DAYS - 1 - day, hours=3)
        start = minute = 50 + chance.randrange(8)
        while minute < start + 12:
            end, (app, title) = minute + chance.randint(1, 12) / 10, chance.choice(WINDOWS)
            own = {"base": base, **who}
            events.append(focus(minute, end, app, title, **own))
            events.append(screen(minute, f"line {chance.random()}", app, title, **own))
            if chance.random() < 0.1:
                events.append(idle(minute, end + 1, **own))
            if person < INVITED and day == DAYS - 1 and chance.random() < 0.5:
                text = f"Design review on {now + timedelta(days=9):%B %d} at 3pm in Room 4"
                events.append(screen(minute, text, "Slack", "team - Slack", **own))
            minute = end + chance.choice([0, 0, 0, 0.5])
    size = -(-len(events) // steps)
    batches = [events[n * size : (n + 1) * size] for n in range(steps)]
    # Its window is open, and known only to the changelog, while the faults begin.
    batches[0].append(focus(-2, -chance.random(), base=live_window_end(now), **who))
    return Script(who["user"], batches)
