"""What a replay would cover, cost and change, and how far a running one has got."""

import asyncio
import secrets
from bisect import bisect_left
from collections.abc import Callable, Coroutine, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import datetime
from typing import Any, TypeVar

import msgspec

from deskstream.agents.directory import History
from deskstream.agents.learning.teacher import Teachers
from deskstream.agents.model.asker import Asker, subject_of
from deskstream.agents.model.frugality import Asked, Memory
from deskstream.agents.model.prompt import gist, question_about
from deskstream.agents.pipeline import BATCH_TIME
from deskstream.agents.summaries import evidence
from deskstream.agents.summaries.recompute import Progress, Sources, recompute
from deskstream.app.times import moment
from deskstream.infra.breaker import FAILURES_TO_TRIP
from deskstream.infra.clickhouse import ClickHouse
from deskstream.infra.errors import Problem, Unavailable
from deskstream.infra.settings import Settings
from deskstream.schemas.answers import Difference, Estimate, ReplayProgress, ReplayRequest
from deskstream.schemas.events import Call, Replay
from deskstream.schemas.fields import EPOCH, HOUR, PASSING, utc_now
from deskstream.schemas.replies import Reply2min
from deskstream.schemas.results import SUMMARY_TYPES, Summary, Summary2min
from deskstream.streams.archive import Archive
from deskstream.streams.sink import Sink
from deskstream.streams.windows.grid import floor
from deskstream.streams.windows.pending import Range

SAMPLE = 5
PARENT_TOKENS = 900
"""A parent's prompt is made of replies that do not exist yet."""

T = TypeVar("T")

_EXTENTS = """
    SELECT user, argMax(timezone, (hour, strength)) AS timezone,
        min(hour) AS first, max(hour) AS last
    FROM zone_claims WHERE {user:String} IN ('', user) GROUP BY user ORDER BY user"""
_OWN = "replay = {id:String} AND {user:String} IN ('', user)"
_UNTIL = f"SELECT * FROM replay_progress FINAL WHERE {_OWN}"
_COUNTS = f"""
    SELECT (SELECT count() FROM merge('^summaries_') WHERE {_OWN}),
        countIf(outcome != 'over_budget'), countIf(outcome NOT IN ('ok', 'over_budget')),
        sum(prompt_tokens + completion_tokens)
    FROM model_calls WHERE {_OWN}"""
_LAST_CALLS = f"""
    SELECT * FROM model_calls WHERE {_OWN}
    ORDER BY outcome = 'over_budget' DESC, at DESC LIMIT 4"""


class _Extent(msgspec.Struct):
    user: str
    timezone: str
    first: datetime
    last: datetime


@dataclass
class Replays:
    settings: Settings
    store: ClickHouse
    stopping: Callable[[], bool]

    def plan(self, request: ReplayRequest) -> list[Replay]:
        """An event for each person who has time in the range. Nothing is submitted."""
        name, now, plan = secrets.token_hex(6), utc_now(), []
        model = request.model or self.settings.model
        for own in self.store.rows(_Extent, _EXTENTS, {"user": request.user or ""}):
            start, end = own.first, min(own.last + HOUR, now)
            if request.start:
                start = max(start, moment("--from", request.start, own.timezone))
            if request.end:
                end = min(end, moment("--to", request.end, own.timezone, end=True))
            if start < end:
                plan.append(
                    Replay(user=own.user, start=start, end=end, at=now, replay=name, model=model)
                )
        if not plan:
            raise Problem("nothing was recorded for that person and time; see `deskstream status`")
        return plan

    def estimate(self, plan: Sequence[Replay]) -> Estimate:
        total = Estimate()
        for replay in plan:
            directory = History(Archive(self.store).directory_events(replay.user)).latest
            memory = Memory()
            asked: list[datetime] = []
            for old, row in self._supposed(replay):
                total.windows += 1
                total.changed_by_rules += old is None or _content(old) != _content(row)
                # A parent is asked again once any window in it has been.
                first = bisect_left(asked, row.window_start)
                holds_asked = first < len(asked) and asked[first] < row.window_end
                if isinstance(row, Summary2min) and row.replay == replay.replay:
                    asked.append(row.window_start)
                elif row.replay != replay.replay and not holds_asked:
                    continue
                if not isinstance(row, Summary2min):
                    total.calls, total.tokens = total.calls + 1, total.tokens + PARENT_TOKENS
                elif memory.needs_call(row):
                    shown = evidence.of_window(row)
                    memory.add([Asked.from_reply(row.window_start, shown, {})])
                    total.calls += 1
                    total.tokens += question_about(row, shown, directory, []).tokens()
        return total

    def differences(
        self, plan: Sequence[Replay], record: Callable[[Sequence[Call]], None]
    ) -> list[Difference]:
        """For a sample of 2-minute windows. Each call is recorded before the next is made."""
        changing = [
            (replay, old, row)
            for replay in plan
            for old, row in self._supposed(replay, enough=50 * SAMPLE)
            if isinstance(row, Summary2min) and old and (row.replay or gist(old) != gist(row))
        ]
        sample = changing[:: max(1, len(changing) // SAMPLE)][:SAMPLE]
        archive = Archive(self.store)
        asker, found, spent = Asker(self.settings, archive, Sink(self.store)), [], 0
        with asyncio.Runner() as loop, ExitStack() as stack:
            stack.callback(lambda: loop.run(asker.close()))
            for replay, old, row in sample:
                new = gist(row)
                if row.replay:
                    directory = History(archive.directory_events(row.user)).latest
                    question = asker.prepare(row, directory).question
                    if spent + question.tokens() > replay.budget:
                        break
                    asking = asker.ask(
                        subject_of(row), question, replay.model, replay.replay, replay.server
                    )
                    answer, call = loop.run(self._unless_stopping(asking))
                    record([call])
                    spent += call.prompt_tokens + call.completion_tokens
                    new = _gist_of(answer.reply) if answer.reply else f"({answer.detail})"
                found.append(Difference(row.user, row.window_start, row.timezone, gist(old), new))
                if row.replay and answer.outcome in PASSING:
                    break
        return found

    def progress(self, name: str, user: str) -> ReplayProgress:
        """With no user, everyone's."""
        parameters = {"id": name, "user": user}
        until = {p.user: p.until for p in self.store.rows(Progress, _UNTIL, parameters)}
        awaiting, calls, failed, tokens = map(
            int, self.store.raw(_COUNTS, parameters, "TSV").split()
        )
        last = self.store.rows(Call, _LAST_CALLS, parameters)
        outcomes = [call.outcome for call in last]
        down = sum(outcome in PASSING for outcome in outcomes[:2]) == FAILURES_TO_TRIP
        down = down or (len(last) == 4 and "ok" not in outcomes)
        stopped_by = last[0].detail if down or (last and last[0].outcome == "over_budget") else ""
        return ReplayProgress(until, awaiting, calls, failed, tokens, stopped_by)

    def _go_on(self) -> None:
        """This runs on a request's thread, which a process that stops has to wait for."""
        if self.stopping():
            raise Unavailable("the running deskstream is stopping; run this command again")

    async def _unless_stopping(self, work: Coroutine[Any, Any, T]) -> T:
        task = asyncio.create_task(work)
        try:
            while not task.done():
                self._go_on()
                await asyncio.wait([task], timeout=0.2)
            return task.result()
        finally:
            task.cancel()

    def _supposed(
        self, replay: Replay, enough: int = 0
    ) -> Iterator[tuple[Summary | None, Summary]]:
        """Each window as it is stored, and as rules and recorded replies would write it."""
        archive, sink, now = Archive(self.store), Sink(self.store), utc_now()
        sources = Sources(archive, sink, Teachers(archive), False, bool(self.settings.server))
        supposed = [msgspec.structs.replace(replay, arrived=now)]
        start, changed = replay.start, 0
        while start < replay.end and not 0 < enough <= changed:
            self._go_on()
            end = min(replay.end, floor(start + BATCH_TIME, HOUR))
            ranges = {replay.user: [Range(start, end, EPOCH, "replay")]}
            changes = recompute(sources, ranges, now, supposed).changes
            changed += len(changes)
            for kind in SUMMARY_TYPES.values():
                old = {row.window_start: row for row in sink.current(kind, replay.user, start, end)}
                new = {
                    r.window_start: r
                    for r in changes
                    if type(r) is kind and start <= r.window_start < end
                }
                yield from ((old.get(at), row) for at, row in sorted((old | new).items()))
            start = end


def _content(row: Summary) -> Summary:
    return msgspec.structs.replace(row, provisional=False, replay="", revision=0, cause="live")


def _gist_of(reply: dict[str, object]) -> str:
    said = msgspec.convert(reply, Reply2min)
    return (
        f"{', '.join(dict.fromkeys(a.category_name for a in said.assignments))}: {said.core_action}"
    )
