"""Results as they are written: by the page, or as server-sent events."""

import asyncio
import time
from collections.abc import AsyncIterator
from typing import Annotated

import msgspec
from litestar import get
from litestar.concurrency import sync_to_thread
from litestar.datastructures import State
from litestar.exceptions import NotAuthorizedException
from litestar.params import Parameter
from litestar.response import ServerSentEvent, ServerSentEventMessage

from deskstream.app.api.callers import By, Caller
from deskstream.app.api.views import JSON_LINES
from deskstream.infra.errors import Problem
from deskstream.streams.topics import result_topic

POLL_SECONDS = 1.5
TEAM_POLL_SECONDS = 5
OVERLAP = 120 * 10**6
"""Microseconds. A revision is given out before its row is written, by another machine's clock."""

Revision = Annotated[int, Parameter(ge=0, lt=2**62)]
Messages = list[ServerSentEventMessage]


@get("/results", sync_to_thread=True, media_type=JSON_LINES)
def results(by: By, topic: str, after: Revision = 0) -> bytes:
    """Up to 5,000 of a topic's results above a revision, oldest first."""
    return by.operations.results(by.user, topic, after)


@get("/revisions", sync_to_thread=True)
def revisions(by: By, user: str | None = None, after: Revision = 0) -> dict[str, int]:
    """For each topic, a person's latest revision, if it is above `after`."""
    return by.operations.revisions(by.user, user, after)


class _Changes:
    def __init__(self, by: Caller, user: str | None) -> None:
        self._by, self._user = by, user
        self._seen = self._look()

    def news(self) -> Messages:
        latest = self._look()
        changed = [topic for topic in latest if latest[topic] > self._seen.get(topic, 0)]
        self._seen |= latest
        data = msgspec.json.encode(changed).decode()
        return [ServerSentEventMessage(data, event="changed")] if changed else []

    def _look(self) -> dict[str, int]:
        after = time.time_ns() // 1000 - OVERLAP
        return self._by.operations.revisions(self._by.user, self._user, after)


class _Results:
    def __init__(self, by: Caller, topic: str, after: int | None) -> None:
        self._by, self._topic = by, result_topic(topic)
        self._after = time.time_ns() // 1000 if after is None else after

    def news(self) -> Messages:
        messages = []
        for line in self._by.operations.results(
            self._by.user, self._topic, self._after
        ).splitlines():
            self._after = msgspec.json.decode(line)["revision"]
            messages.append(ServerSentEventMessage(line.decode(), self._topic, self._after))
        return messages


@get("/stream", media_type="text/event-stream")
async def stream(
    by: By,
    state: State,
    authorization: Annotated[str, Parameter(header="Authorization")],
    topic: str | None = None,
    user: str | None = None,
    after: Annotated[int | None, Parameter(ge=0, lt=2**62)] = None,
    resumed: Annotated[int | None, Parameter(header="Last-Event-ID", ge=0, lt=2**62)] = None,
) -> ServerSentEvent:
    """A `topic`'s results, from now or `after` a revision. With none, which topics have changed."""
    state.streams.check(by)
    source = (
        _Results(by, topic, resumed or after) if topic else await sync_to_thread(_Changes, by, user)
    )
    pause = TEAM_POLL_SECONDS if by.meter or by.settings.membership else POLL_SECONDS

    def news() -> Messages:
        state.callers.holder_of(authorization.removeprefix("Bearer "))  # it may have been revoked
        return source.news()

    async def messages() -> AsyncIterator[ServerSentEventMessage]:
        try:
            with state.streams.of(by):
                yield ServerSentEventMessage("{}", event="ready")
                while not state.stopping.is_set():
                    for message in (found := await sync_to_thread(news)):
                        yield message
                    if not (found and topic):
                        await asyncio.sleep(pause)
        except (Problem, NotAuthorizedException) as error:
            yield ServerSentEventMessage(
                msgspec.json.encode({"error": str(error)}).decode(), "error"
            )

    return ServerSentEvent(messages())


ROUTES = [results, revisions, stream]
