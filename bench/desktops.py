"""Simulated desktops that send what capture would: signed records, at the workload's rate."""

import random
from datetime import timedelta
from itertools import pairwise

import msgspec
from confluent_kafka import Producer

from bench.workload import APPS, PROJECTS, WORDS
from deskstream.schemas.events import Focus, Screen
from deskstream.streams.signing import Sender, signer_for
from deskstream.streams.topics import EVENTS

STEP = timedelta(seconds=30)
"""A desktop sends its four spans at the end of each, and one screen somewhere in it."""

_chance = random.Random(0)
_LINES = [" ".join(_chance.choices(WORDS, k=_chance.randint(3, 9))) for _ in range(200_000)]
_encode_lines = msgspec.json.Encoder().encode_lines


class Desktop:
    def __init__(self, number, server, zone):
        self._chance = random.Random(number)
        self._who = {"user": f"user{number}", "device": "laptop", "timezone": zone}
        self._signer = signer_for(server, Sender(f"user{number}", "laptop"))
        self._windows = [self._new_window() for _ in range(5)]

    def screen(self, at):
        names, lines = self._chance.choice(self._windows)
        lines[:] = [*lines[3:], *self._chance.choices(_LINES, k=3)]
        return [Screen(**self._who, **names, at=at, text="\n".join(lines))]

    def spans(self, start):
        if self._chance.random() < 1 / 3:
            self._windows = [*self._windows[1:], self._new_window()]
        cuts = [0, *sorted(self._chance.sample(range(1, STEP.seconds), 3)), STEP.seconds]
        times = [start + timedelta(seconds=cut) for cut in cuts]
        return [
            Focus(**self._who, **self._chance.choice(self._windows)[0], start=start, end=end)
            for start, end in pairwise(times)
        ]

    def history(self, start, end):
        steps = (start + n * STEP for n in range((end - start) // STEP))
        return [event for at in steps for event in (*self.screen(at), *self.spans(at))]

    def send(self, producer, events):
        value = _encode_lines(events)
        producer.produce(EVENTS, value, self._who["user"], headers=self._signer.headers(value))
        producer.poll(0)

    def _new_window(self):
        app, title = self._chance.choice(APPS)
        title = title.format(*self._chance.choices(WORDS, k=2), self._chance.choice(PROJECTS))
        return {"app": app, "title": title}, self._chance.choices(_LINES, k=30)


def producer_for(login):
    """One connection stands for all of theirs."""
    options = {"partitioner": "murmur2", "compression.type": "zstd", "linger.ms": 20}
    return Producer(login | options | {"enable.idempotence": True, "batch.size": 256 << 10})
