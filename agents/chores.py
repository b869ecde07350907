"""Rare work on a person's whole history, which rulings and `rebuild` events ask for."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from itertools import islice

from msgspec.structs import replace

from deskstream.agents.eraser import Eraser
from deskstream.agents.summaries.recompute import Sources
from deskstream.agents.team_hours import changed_team_hours
from deskstream.infra.clickhouse import ClickHouse
from deskstream.schemas.events import Choices, Event, Forget, Rebuild, TeamTasks
from deskstream.schemas.fields import EPOCH, FOREVER
from deskstream.schemas.results import Result, Summary1h
from deskstream.streams.windows.pending import Pending, Range

RESHARE_AT_ONCE = 20


class Chores:
    def __init__(self, store: ClickHouse, sources: Sources) -> None:
        self._eraser, self._sources = Eraser(store), sources

    def asked_by(self, events: Iterable[Event]) -> Pending:
        """For one person's events."""
        asked = Pending()
        for event in events:
            if isinstance(event, Choices | TeamTasks):
                asked.reshare = True
            elif isinstance(event, Forget):
                asked.ranges += self._eraser.ranges(event)
                asked.unseen += self._eraser.scene_ranges(event)
                asked.retracting.append(event.id)
            elif isinstance(event, Rebuild):
                hours = self._sources.archive.hours(event.user, event.span())
                asked.ranges += (Range(start, end, EPOCH) for start, end in hours)
                asked.unseen += (Range(start, end, EPOCH) for start, end in hours)
        return asked

    def do_some(
        self, state: Mapping[str, Pending], now: datetime
    ) -> tuple[list[Result], dict[str, Pending]]:
        """The stored results to publish, and the new state of the people concerned."""
        archive, sink = self._sources.archive, self._sources.sink
        if users := list(islice((u for u, p in state.items() if p.reshare), RESHARE_AT_ONCE)):
            hours = sink.during(Summary1h, dict.fromkeys(users, ((EPOCH, FOREVER),)))
            rows = changed_team_hours(archive, sink, hours, "correction")
            sink.write(rows, above=max(state[user].published for user in users))
            return [*rows], {user: replace(state[user], reshare=False) for user in users}
        for user, pending in state.items():
            if pending.retracting:
                markers = self._markers(user, pending.retracting)
                erasing = [*pending.erasing, *pending.retracting]
                tombstones = [row for marker in markers for row in self._eraser.retract(marker)]
                return tombstones, {user: replace(pending, retracting=[], erasing=erasing)}
            # Old revisions are deleted only once new ones have replaced them.
            if pending.erasing and not pending.is_due(now):
                for marker in self._markers(user, pending.erasing):
                    self._eraser.erase(marker)
                self._sources.teachers.forget()
                return [], {user: replace(pending, erasing=[])}
        return [], {}

    def _markers(self, user: str, ids: list[int]) -> list[Forget]:
        return [m for m in self._sources.archive.standing([user], Forget)[user] if m.id in ids]
