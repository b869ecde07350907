"""Asks a model about provisional rows, apart from windowing, and records what it says as events.

Each person has a task of their own, so a slow call delays nobody else.
"""

import asyncio
import logging
from collections.abc import Callable, Iterable
from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from deskstream.agents.summaries import evidence
from deskstream.agents.summaries.classify import classifier_of
from deskstream.infra.errors import Problem
from deskstream.schemas.directory import Directory
from deskstream.schemas.events import Description, Submit
from deskstream.schemas.fields import LEVELS, TICK, Level, utc_now
from deskstream.schemas.replies import REPLY_TYPES
from deskstream.schemas.results import SUMMARY_TYPES, Summary, Summary2min
from deskstream.streams.archive import Archive
from deskstream.streams.sink import Sink

if TYPE_CHECKING:
    from deskstream.infra.model import Model

MAX_CALLS_AT_ONCE = 64
RETRY_SECONDS = 5

log = logging.getLogger(__name__)


class _Waiting(NamedTuple):
    end: datetime
    rank: int
    start: datetime
    evidence: str


class Reviser:
    """With no model, it settles the rows that were waiting for one."""

    def __init__(self, model: str, archive: Archive, sink: Sink, submit: Submit) -> None:
        self._archive, self._sink, self._submit = archive, sink, submit
        self._waiting: dict[str, dict[tuple[Level, datetime], _Waiting]] = {}
        self._asked: set[tuple[str, _Waiting]] = set()
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._calls = asyncio.Semaphore(MAX_CALLS_AT_ONCE)
        self._model: Model | None = None
        if model:
            from deskstream.infra import model as client

            self._model = client.Model(model)

    @property
    def busy(self) -> bool:
        return bool(self._tasks)

    async def resume(self, owns: Callable[[str], bool]) -> None:
        """Finds the work that an earlier process left."""
        for user in filter(owns, list(self._waiting)):
            del self._waiting[user]
        for kind in SUMMARY_TYPES.values():
            for row in await asyncio.to_thread(self._sink.provisional, kind):
                if owns(row.user):
                    self._wait_for(row.user, kind.level, row.start, row.end, row.evidence)
        self._wake(list(self._waiting))

    def notice(self, rows: Iterable[Summary]) -> None:
        """Takes each row that was just written."""
        users = set()
        for row in rows:
            if old := self._waiting.get(row.user, {}).pop((row.level, row.window_start), None):
                users.add(row.user)
                if not row.provisional or row.evidence != old.evidence:
                    self._asked.discard((row.user, old))
            if row.provisional:
                users.add(row.user)
                self._wait_for(row.user, row.level, row.window_start, row.window_end, row.evidence)
        self._wake(users)

    def keep_only(self, owns: Callable[[str], bool]) -> None:
        for user in [user for user in self._waiting if not owns(user)]:
            self._asked -= {(user, waiting) for waiting in self._waiting.pop(user).values()}

    async def close(self) -> None:
        for task in (tasks := list(self._tasks.values())):
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        if self._model:
            await self._model.close()

    def _wait_for(self, user: str, level: Level, start: datetime, end: datetime, of: str) -> None:
        waiting = _Waiting(end, LEVELS.index(level), start, of)
        self._waiting.setdefault(user, {})[level, start] = waiting

    def _wake(self, users: Iterable[str]) -> None:
        for user in users:
            if user not in self._tasks and self._next(user):
                self._tasks[user] = asyncio.create_task(self._work_for(user))

    def _next(self, user: str) -> _Waiting | None:
        """The oldest that has not been asked about, and whose children are settled."""
        unsettled: list[_Waiting] = []
        for waiting in sorted(self._waiting.get(user, {}).values()):
            blocked = any(c.rank < waiting.rank and c.start >= waiting.start for c in unsettled)
            if not blocked and (user, waiting) not in self._asked:
                return waiting
            unsettled.append(waiting)
        return None

    async def _work_for(self, user: str) -> None:
        try:
            while waiting := self._next(user):
                self._asked.add((user, waiting))
                async with self._calls:
                    await self._revise(user, waiting)
        finally:
            del self._tasks[user]

    async def _revise(self, user: str, waiting: _Waiting) -> None:
        event: Description | None = None
        while True:
            try:
                event = event or await self._describe(user, waiting)
                return await self._submit([event]) if event else None
            except Problem as problem:
                log.warning("%s", problem)
                await asyncio.sleep(RETRY_SECONDS)

    async def _describe(self, user: str, waiting: _Waiting) -> Description | None:
        level = LEVELS[waiting.rank]
        event = Description(
            user=user,
            level=level,
            start=waiting.start,
            end=waiting.end,
            at=utc_now(),
            evidence=waiting.evidence,
            model="",
            prompt_version="",
        )
        if self._model is None:
            return event
        from deskstream.agents.summaries import prompt
        from deskstream.infra.model import ModelFailure

        found = await asyncio.to_thread(self._read, user, waiting)
        if found is None:
            return None
        event.model, event.prompt_version = self._model.name, prompt.VERSION
        try:
            words = prompt.system_prompt(), prompt.window_prompt(*found)
            event.reply = msgspec.to_builtins(await self._model.ask(*words, REPLY_TYPES[level]))
        except ModelFailure as failure:
            event.error = str(failure)
            log.warning("The model failed, so the rules' summary stands: %s", failure)
        return event

    def _read(
        self, user: str, waiting: _Waiting
    ) -> tuple[Summary, evidence.Evidence, Directory] | None:
        """None if the row has been revised meanwhile; its new revision is noticed in turn."""
        rows = self._current(user, waiting.rank, waiting.start, waiting.start + TICK)
        if not rows or not rows[0].provisional or rows[0].evidence != waiting.evidence:
            return None
        row = rows[0]
        if isinstance(row, Summary2min):
            versions = (event.directory for event in self._archive.directories(user))
            own = (d for d in versions if classifier_of(d).version == row.directory_version)
            return row, evidence.of_window(row), next(own, Directory())
        children = self._current(user, waiting.rank - 1, waiting.start, waiting.end)
        return row, evidence.of_parent(row, children), Directory()

    def _current(self, user: str, rank: int, start: datetime, end: datetime) -> list[Summary]:
        return self._sink.current(SUMMARY_TYPES[LEVELS[rank]], user, start, end)
