"""Events as people write them, with times as minutes after a base."""

import json
import random
from datetime import UTC, date, datetime, timedelta

import msgspec

from deskstream.app.demo.day import events_of
from deskstream.app.demo.people import SCRIPTS

MONDAY = datetime(2026, 3, 2, 9, tzinfo=UTC)
TASKS = """\
tasks:
  - name: Billing rewrite
    match: [billing, invoice]
    subtasks: [{name: PDF export, match: [pdf]}, {name: Tax rules, done: true}]
behaviors:
  - name: Email
    match: [Thunderbird]
"""


def at(minutes, base=MONDAY):
    return base + timedelta(minutes=minutes)


def _event(kind, base=MONDAY, **fields):
    for name in ("start", "end", "at"):
        if name in fields:
            fields[name] = at(fields[name], base).isoformat()
    return {"type": kind, "user": "me", "device": "laptop", "timezone": "UTC", **fields}


def focus(start, end, app="Code", title="invoice.py - billing", **more):
    return _event("focus", start=start, end=end, app=app, title=title, **more)


def idle(start, end, **more):
    return _event("idle", start=start, end=end, **more)


def screen(at, text, app="Code", title="invoice.py - billing", **more):
    return _event("screen", at=at, text=text, app=app, title=title, **more)


def chat(at, text, app="WeChat", title="Lab", **more):
    return screen(at, text, app, title, **{"timezone": "Asia/Shanghai", **more})


def label(start, end, name, **more):
    return _event("label", start=start, end=end, category_name=name, **more)


def recent_hour():
    """The start of a UTC hour that has ended, and is too recent to be history."""
    return datetime.now(UTC).replace(minute=0, second=0, microsecond=0) - timedelta(hours=2)


def demo_days(days, suffix=""):
    events = [
        json.loads(msgspec.json.encode(event))
        for day in range(days)
        for script in SCRIPTS
        for event in events_of(script, date(2026, 3, 26) + timedelta(days=day))
    ]
    return [event | {"user": event["user"] + suffix} for event in events]


def shuffled(events):
    return random.Random(1).sample(events, len(events))
