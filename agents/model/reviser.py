"""Has a model revise provisional rows, apart from windowing, and records what it says as events.

Each person has a lane for live work and one for each replay, so a slow call delays no other.
"""

import asyncio
from collections.abc import Callable, Iterable

from deskstream.agents.model.asker import Asker
from deskstream.agents.model.lane import Lane, Shared
from deskstream.agents.model.queue import Waiting
from deskstream.infra.settings import Settings
from deskstream.schemas.events import Submit
from deskstream.schemas.fields import EPOCH, utc_now
from deskstream.schemas.results import SUMMARY_TYPES, Summary
from deskstream.streams.archive import Archive
from deskstream.streams.sink import Sink


class Reviser:
    """With no model set, it settles the live rows that were waiting for one."""

    def __init__(
        self, settings: Settings, archive: Archive, sink: Sink, submit: Submit, live: bool = True
    ) -> None:
        self._shared = Shared(
            settings,
            archive,
            sink,
            submit,
            Asker(settings, archive, sink),
            EPOCH if live else utc_now(),
        )
        self._live = live
        self._lanes: dict[str, dict[str, Lane]] = {}
        self._tasks: dict[Lane, asyncio.Task[None]] = {}

    @property
    def busy(self) -> bool:
        return any(not (task.done() or lane.stalled) for lane, task in list(self._tasks.items()))

    async def resume(self, owns: Callable[[str], bool]) -> None:
        """Finds the work that an earlier process left."""
        self.keep_only(lambda user: not owns(user))
        found = [
            (kind.level, row)
            for kind in SUMMARY_TYPES.values()
            for row in await asyncio.to_thread(self._shared.sink.provisional, kind)
        ]
        for level, row in found:
            if owns(row.user):
                self._put(row.user, row.replay, Waiting(level, row.start, row.end, row.evidence))
        self._wake(list(self._lanes))

    def notice(self, rows: Iterable[Summary]) -> None:
        """Takes each row that was just written."""
        users = set()
        for row in rows:
            for replay, lane in self._lanes.get(row.user, {}).items():
                if not row.provisional or replay != row.replay:
                    lane.queue.drop(row.level, row.window_start)
            if row.provisional:
                waiting = Waiting(row.level, row.window_start, row.window_end, row.evidence)
                self._put(row.user, row.replay, waiting)
            users.add(row.user)
        self._wake(users)

    def keep_only(self, owns: Callable[[str], bool]) -> None:
        for user in [user for user in self._lanes if not owns(user)]:
            for lane in self._lanes.pop(user).values():
                if task := self._tasks.pop(lane, None):
                    task.cancel()

    async def close(self) -> None:
        tasks = list(self._tasks.values())
        self.keep_only(lambda user: False)
        await asyncio.gather(*tasks, return_exceptions=True)
        await self._shared.asker.close()

    def _put(self, user: str, replay: str, waiting: Waiting) -> None:
        if replay or self._live:
            lanes = self._lanes.setdefault(user, {})
            if replay not in lanes:
                lanes[replay] = Lane(self._shared, user, replay)
            lanes[replay].queue.put(waiting)

    def _wake(self, users: Iterable[str]) -> None:
        for user in users:
            for lane in self._lanes.get(user, {}).values():
                task = self._tasks.get(lane)
                if task is None or task.done():
                    if task:
                        task.result()  # a fault in a lane must not pass unseen
                    self._tasks[lane] = asyncio.create_task(lane.work())
