"""What the peers share: their arguments, the decoder, and their two lines of output.

It imports nothing of deskstream, which Quix Streams' environment lacks.
"""

import asyncio
import signal
import sys
import time
from datetime import datetime
from functools import cache

import msgspec

WINDOW_SECONDS = 120
BROKER, TOPIC, GROUP, FOLDER, STYLE = sys.argv[1:]
FOLDED = STYLE == "folded"
"""Whether a record is summed by window first, so that it touches the state less often."""


class Focus(msgspec.Struct, gc=False):
    app: str
    start: datetime
    end: datetime


_decode = msgspec.json.Decoder(Focus).decode_lines


def spans(record):
    """(start, app, seconds) for each event."""
    return [
        (e.start.timestamp(), e.app, (e.end - e.start).total_seconds()) for e in _decode(record)
    ]


def fold(record, windows):
    """Adds to `windows`, which has seconds by app for each window's start."""
    for start, app, seconds in spans(record):
        apps = windows.setdefault(start - start % WINDOW_SECONDS, {})
        apps[app] = apps.get(app, 0) + seconds
    return windows


def merged(total, more):
    return total | {app: total.get(app, 0) + seconds for app, seconds in more.items()}


@cache
def begin():
    """Says, once, how much CPU the start-up took."""
    print(time.process_time(), flush=True)


async def terminated():
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, (asked := asyncio.Event()).set)
    await asked.wait()


def report(windows):
    """Takes (user, window's start, seconds by app)."""
    rows = [(user, int(start), *own) for user, start, apps in windows for own in apps.items()]
    print(msgspec.json.encode(rows).decode(), flush=True)
