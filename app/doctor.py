"""Tries each part that this machine depends on, and says what to do about those that fail."""

import asyncio
import shutil
import time
from collections.abc import Iterator
from datetime import timedelta

from deskstream.app.connect import connect
from deskstream.app.vitals import take_vitals
from deskstream.infra.errors import Problem
from deskstream.infra.settings import Settings
from deskstream.schemas.answers import Check, SqlRequest, StoreStatus
from deskstream.schemas.fields import utc_now
from deskstream.streams.capture.control import Control
from deskstream.streams.capture.self_test import self_test

LEAST_FREE_BYTES = 1 << 30
MAX_SKEW = timedelta(seconds=30)
SPOOL_SECONDS = 120


def examine(settings: Settings) -> Iterator[Check]:
    free = shutil.disk_usage(settings.folder("state")).free
    yield Check("disk", free > LEAST_FREE_BYTES, f"{free / 1e9:.1f} GB free for {settings.home}")
    if not settings.server:
        yield from _capture(settings)
        yield from self_test(settings)
    try:
        with connect(settings) as operations:
            status = operations.status(settings.user)
            if settings.membership:
                yield from _team(settings, status)
            else:
                asking = take_vitals(
                    settings, lambda sql: operations.sql(settings.user, SqlRequest(sql))
                )
                yield from asyncio.run(asking).checks
    except Problem as problem:
        yield Check("team" if settings.membership else "store", False, str(problem))
    else:
        letters = f"{status.dead_letters:,} are kept"
        yield Check(
            "dead letters", True, letters + "; see `dead-letters list`" * bool(status.dead_letters)
        )
        if status.model:
            fault = status.model_error and f"the last call failed: {status.model_error}"
            yield Check(
                "model",
                not fault,
                fault or f"{status.model}, {status.awaiting_model} windows waiting",
            )
    if settings.kafka and not settings.server:
        yield asyncio.run(_upload(settings))


def _capture(settings: Settings) -> Iterator[Check]:
    control = Control(settings)
    state, waiting = control.state(), control.spool.waiting()
    fix = {
        "stopped": "start it with `deskstream up`",
        "paused": "end that with `deskstream resume`" if control.paused_since() else "see `hours`",
    }
    detail = "; ".join(filter(None, [state.state, state.detail, fix.get(state.state)]))
    yield Check("capture", state.state != "unavailable", detail)
    yield from (Check("capture", False, warning) for warning in state.warnings)
    waited = time.time() - control.spool.time_of(waiting[0]) if waiting else 0
    stuck = f", the oldest for {waited / 60:.0f} minutes" * (waited > SPOOL_SECONDS)
    yield Check("spool", not stuck, f"{len(waiting)} batches wait{stuck}")


def _team(settings: Settings, status: StoreStatus) -> Iterator[Check]:
    own = next(
        (
            f"summarised until {p.summarised_until.astimezone():%Y-%m-%d %H:%M}"
            for p in status.people
        ),
        "nothing summarised yet",
    )
    yield Check("team", True, f"knows this desktop as {settings.user}'s; {own}")
    skew = abs(utc_now() - status.now)
    wrong = "; set it, or time is counted in the wrong place" * (skew > MAX_SKEW)
    yield Check("clock", not wrong, f"{skew.total_seconds():.0f} s from the server's{wrong}")


async def _upload(settings: Settings) -> Check:
    from deskstream.streams.log import kafka_log

    try:
        async with kafka_log(settings) as event_log:
            await event_log.ping(settings.user)
    except Problem:
        return Check("upload", False, f"{settings.kafka} is unreachable, or refuses this desktop")
    return Check("upload", True, f"{settings.kafka} took a record")
