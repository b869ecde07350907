"""The stages, as both runners drive them. Takes events and the time; knows nothing of Kafka.

A runner calls `mark` and saves the state, calls `accept`, and only then acknowledges the events.
Now and then it calls `close`, publishes the results, and only then saves the new state. Likewise
it calls `plan`, appends those events to the log and accepts them, and only then saves. `see` and
`tidy` go as `close` does. Every step can be repeated, so a crash between any two does no harm.
"""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from msgspec.structs import replace

from deskstream.agents.actions import sightings
from deskstream.agents.actions.inbox import Inbox
from deskstream.agents.actions.planner import Planner
from deskstream.agents.choices import allows_model
from deskstream.agents.chores import Chores
from deskstream.agents.learning.teacher import Teachers
from deskstream.agents.scenes.ranges import ranges_of as scene_ranges
from deskstream.agents.summaries.recompute import Progress, Recomputed, Sources, recompute
from deskstream.agents.team_hours import changed_team_hours
from deskstream.infra.clickhouse import ClickHouse
from deskstream.infra.errors import Problem
from deskstream.schemas.events import Choices, Event, Forget, Refused, Replay
from deskstream.schemas.fields import EPOCH, HOUR
from deskstream.schemas.results import DeadLetter, Result, Summary1h
from deskstream.streams.archive import Archive, stamp
from deskstream.streams.forgotten import Forgotten
from deskstream.streams.sink import Sink
from deskstream.streams.windows.grid import floor
from deskstream.streams.windows.pending import Pending, Range, ranges_of

BATCH_TIME = timedelta(hours=48)
"""The person-time that one call to `close` summarises, which bounds its memory."""
LEAST_COST = timedelta(minutes=15)

log = logging.getLogger(__name__)

State = Mapping[str, Pending]


class Closed(NamedTuple):
    results: Sequence[Result]
    state: dict[str, Pending]
    """For the people whose state changed. An empty one can be dropped."""


class Plans(NamedTuple):
    events: Sequence[Event]
    state: dict[str, Pending]


class Pipeline:
    def __init__(
        self, store: ClickHouse, model_expected: bool, needs_consent: bool = False
    ) -> None:
        self.archive = Archive(store)
        self.sink = Sink(store)
        self.sources = Sources(
            self.archive, self.sink, Teachers(self.archive), model_expected, needs_consent
        )
        self._chores = Chores(store, self.sources)
        self._forgotten: Forgotten | None = None
        self.inbox = Inbox(store)
        self._planner = Planner(self.archive, self.sink, model_expected)
        self._store = store

    def start_afresh(self) -> None:
        """When somebody else may have taken events for the same people."""
        self.sources.teachers.forget()
        self._forgotten = None

    def mark(self, events: Sequence[Event], state: State) -> dict[str, Pending]:
        """The new state of the people whose windows these events touch."""
        by_user: defaultdict[str, list[Event]] = defaultdict(list)
        for event in events:
            by_user[event.user].append(event)
        marked = {}
        for user, own in by_user.items():
            new = self._chores.asked_by(own)
            new.ranges += ranges_of(own)
            new.unplanned += sightings.ranges_of(own)
            new.unseen += scene_ranges(own)
            if new:
                old = state.get(user) or Pending(published=self.sink.next_revision())
                marked[user] = old.plus(new)
        return marked

    def accept(self, events: Sequence[Event]) -> list[Result]:
        """Stores stamped events for good, and the results that need no window."""
        self._markers().add(event for event in events if isinstance(event, Forget))
        events = self._markers().kept(events)
        self.archive.add([event for event in events if not isinstance(event, Refused)])
        letters = [_dead_letter(event) for event in events if isinstance(event, Refused)]
        self.sink.write(letters)
        return [*letters, *self.inbox.update(events)]

    def close(self, state: State, now: datetime) -> Closed | None:
        """Summarises and stores one batch of what is due. None if nothing is."""
        taken, left = _next_batch({user: pending.ranges for user, pending in state.items()}, now)
        if not taken:
            return None
        letters: list[DeadLetter] = []
        changes, still_open, progress = self._recompute(taken, now, letters)
        hours = [row for row in changes if isinstance(row, Summary1h)]
        results = [*changes, *changed_team_hours(self.archive, self.sink, hours), *letters]
        self.sink.write(results, above=max(state[user].published for user in taken))
        self._store.insert("replay_progress", progress)
        published = self.sink.next_revision()
        unplanned = sightings.ranges_of_hours(hours, now)
        new_state = {
            user: replace(state[user], ranges=left[user], published=published).plus(
                Pending(still_open[user], unplanned=unplanned[user])
            )
            for user in taken
        }
        return Closed(results, new_state)

    def tidy(self, state: State, now: datetime) -> Closed | None:
        """Does one of the chores that can be done. The log must have been read to its end."""
        results, new_state = self._chores.do_some(state, now)
        return Closed(results, new_state) if new_state else None

    def plan(self, state: State, now: datetime) -> Plans | None:
        """Finds the new cards in one batch of what is due. None if nothing is.

        The log must have been read to its end, since it may hold those cards already.
        """
        taken, left = _next_batch({user: p.unplanned for user, p in state.items()}, now)
        if not taken:
            return None
        spans = {user: [(r.start, r.end) for r in own] for user, own in taken.items()}
        events = self._planner.plan(spans, now)
        if events:
            standing = self.archive.standing({event.user for event in events}, Choices, Forget)
            for event in events:
                event.provisional &= allows_model(standing[event.user], self.sources.needs_consent)
            markers = (e for own in standing.values() for e in own if isinstance(e, Forget))
            events = [e for e in Forgotten(markers).kept(events) if e.offers or e.provisional]
        return Plans(events, {user: replace(state[user], unplanned=left[user]) for user in taken})

    def see(self, state: State, now: datetime) -> Closed | None:
        """Analyses and stores one batch of frames. Their cards come first, as rows name them."""
        ready = {
            u: p.unseen for u, p in state.items() if not any(r.is_due(now) for r in p.unplanned)
        }
        taken, left = _next_batch(ready, now)
        if not taken:
            return None
        rows = self._scenes(taken, now)
        self.sink.write(rows, above=max(state[user].published for user in taken))
        published = self.sink.next_revision()
        return Closed(
            rows, {u: replace(state[u], unseen=left[u], published=published) for u in taken}
        )

    def _scenes(self, ranges: dict[str, list[Range]], now: datetime) -> Sequence[Result]:
        from deskstream.agents.scenes.agent import changed_scenes  # NumPy is slow to import

        try:
            return changed_scenes(self._store, ranges, self._markers(), now)
        except (Problem, OSError, MemoryError):
            raise
        except Exception:  # as for summaries, below
            if len(ranges) == 1:
                log.exception("Frames of %s could not be analysed; `replay` tries again", *ranges)
                return []
        return [row for user, own in ranges.items() for row in self._scenes({user: own}, now)]

    def _markers(self) -> Forgotten:
        if self._forgotten is None:
            self._forgotten = Forgotten(self.archive.rulings(Forget))
        return self._forgotten

    def _recompute(
        self, ranges: dict[str, list[Range]], now: datetime, letters: list[DeadLetter]
    ) -> Recomputed:
        """A fault that one person's events set off must not stop everybody, again and again."""
        try:
            return recompute(self.sources, ranges, now)
        except (Problem, OSError, MemoryError):
            raise
        except Exception as fault:
            reason = f"could not be summarised ({fault!r:.200}); `replay` tries again"
        whole = Recomputed([], {user: [] for user in ranges}, [])
        for user, own in ranges.items():
            if len(ranges) > 1:
                part = self._recompute({user: own}, now, letters)
                whole.changes.extend(part.changes)
                whole.still_open.update(part.still_open)
                whole.progress.extend(part.progress)
                continue
            log.error("Events of %s %s", user, reason)
            for r in own:
                refused = Refused(
                    user=user, reason=reason, source=f"{r.start} to {r.end}", excerpt=""
                )
                stamp([refused], now)
                letters.append(_dead_letter(refused))
                # Or whoever follows the replay would wait for ever.
                replays = self.archive.of(user, (r.start, r.end), Replay) * (r.cause == "replay")
                whole.progress.extend(
                    Progress(name, user, min(r.end, e.end))
                    for e in replays
                    for name in (e.replay, f"{e.replay}-failed")
                )
        return whole


def _next_batch(
    ranges: Mapping[str, list[Range]], now: datetime
) -> tuple[dict[str, list[Range]], dict[str, list[Range]]]:
    """The ranges to take and to leave. Live desktops go before anybody's backlog."""
    costs = {
        user: (
            sum((r.end - r.start for r in due), timedelta()) // LEAST_COST,
            all(r.only_parents_due() for r in due),
            user,  # neighbours in the store's order are read together
        )
        for user, own in ranges.items()
        if (due := [r for r in own if r.is_due(now)])
    }
    taken: dict[str, list[Range]] = {}
    left: dict[str, list[Range]] = {}
    room = BATCH_TIME
    for user in sorted(costs, key=costs.__getitem__):
        if room <= timedelta():
            break
        taken[user], left[user] = [], []
        for range_ in ranges[user]:
            if room <= timedelta() or not range_.is_due(now):
                left[user].append(range_)
                continue
            if range_.end - range_.start > BATCH_TIME:
                cut = floor(range_.start + BATCH_TIME, HOUR)
                left[user].append(Range(cut, range_.end, EPOCH, range_.cause))
                range_ = replace(range_, end=cut)
            taken[user].append(range_)
            room -= max(range_.end - range_.start, LEAST_COST)
    return taken, left


def _dead_letter(event: Refused) -> DeadLetter:
    return DeadLetter(
        dedup_key=f"{event.id:016x}",
        user=event.user,
        at=event.arrived,
        reason=event.reason,
        source=event.source,
        excerpt=event.excerpt,
    )
