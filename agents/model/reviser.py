"""Has a model revise provisional rows, apart from windowing, and records what it says as events.

Each person has a lane for live work and one for each replay, so a slow call delays no other.
A further one has the model look at their action plans.
"""

import asyncio
from collections.abc import Callable, Iterable

from deskstream.agents.actions.second_look import SecondLook, provisional_plans
from deskstream.agents.model.asker import Asker
from deskstream.agents.model.caller import Shared
from deskstream.agents.model.lane import Lane
from deskstream.agents.model.queue import Waiting
from deskstream.infra.settings import Settings
from deskstream.schemas.events import Event, Forget, Planned, Submit
from deskstream.schemas.fields import EPOCH, utc_now
from deskstream.schemas.results import SUMMARY_TYPES, Result, Summary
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
        self._looks: dict[str, SecondLook] = {}
        self._tasks: dict[Lane | SecondLook, asyncio.Task[None]] = {}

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
        plans = await asyncio.to_thread(provisional_plans, self._shared.archive, owns)
        self.notice(plans)

    def notice(self, news: Iterable[Result | Event]) -> None:
        """Takes each row that was just written, and each event that was just accepted."""
        users = set()
        for row in news:
            if isinstance(row, Planned) and self._live:
                if row.user not in self._looks:
                    self._looks[row.user] = SecondLook(self._shared, row.user)
                self._looks[row.user].put(row)
                users.add(row.user)
            if isinstance(row, Forget) and row.user in self._looks:
                self._drop(self._looks.pop(row.user))
            if not isinstance(row, Summary):
                continue
            for replay, lane in self._lanes.get(row.user, {}).items():
                if not row.provisional or replay != row.replay:
                    lane.queue.drop(row.level, row.window_start)
            if row.provisional:
                waiting = Waiting(row.level, row.window_start, row.window_end, row.evidence)
                self._put(row.user, row.replay, waiting)
            users.add(row.user)
        self._wake(users)

    def keep_only(self, owns: Callable[[str], bool]) -> None:
        for user in [user for user in {*self._lanes, *self._looks} if not owns(user)]:
            for lane in self._lanes_of(user):
                self._drop(lane)
            for known in self._lanes, self._looks, self._shared.callers:
                known.pop(user, None)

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

    def _drop(self, lane: Lane | SecondLook) -> None:
        if task := self._tasks.pop(lane, None):
            task.cancel()

    def _lanes_of(self, user: str) -> list[Lane | SecondLook]:
        look = [self._looks[user]] if user in self._looks else []
        return [*self._lanes.get(user, {}).values(), *look]

    def _wake(self, users: Iterable[str]) -> None:
        for user in users:
            for lane in self._lanes_of(user):
                task = self._tasks.get(lane)
                if task is None or task.done():
                    if task:
                        task.result()  # a fault in a lane must not pass unseen
                    self._tasks[lane] = asyncio.create_task(lane.work())
