"""All that a person can ask for. The CLI calls these directly, or through the HTTP API."""

import csv
import io
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

import msgspec

from deskstream.agents.actions.inbox import Inbox
from deskstream.agents.actions.kinds.calendar import feed
from deskstream.agents.directory import History
from deskstream.app import report as reports
from deskstream.app import timesheet as timesheets
from deskstream.app.replays import Replays
from deskstream.app.times import DAY, days_of
from deskstream.infra.clickhouse import ClickHouse
from deskstream.infra.settings import Settings
from deskstream.infra.zones import start_of_day, today
from deskstream.schemas.answers import (
    Card,
    Difference,
    Estimate,
    Person,
    ReplayProgress,
    ReplayRequest,
    Report,
    SqlFormat,
    StoreStatus,
)
from deskstream.schemas.directory import Directory
from deskstream.schemas.events import Call, Event, Manual, Replay
from deskstream.schemas.fields import Span
from deskstream.schemas.results import Summary1h, Summary2min
from deskstream.streams.archive import Archive
from deskstream.streams.sink import S, Sink
from deskstream.streams.topics import result_type

_FORMATS = {
    "table": "PrettyCompactNoEscapesMonoBlock",
    "jsonl": "JSONEachRow",
    "csv": "JSONCompactEachRowWithNames",
}
_PEOPLE = """
    SELECT user, argMax(timezone, window_start) AS timezone, max(window_end) AS summarised_until,
        max(local_date) AS last_day
    FROM summaries_2min WHERE {user:String} IN ('', user) GROUP BY user ORDER BY user"""
_COUNTS = """
    SELECT (SELECT count() FROM events FINAL), (SELECT count() FROM dead_letters),
        (SELECT count() FROM merge('^summaries_') WHERE provisional)"""
_LAST_CALL = "SELECT * FROM model_calls WHERE replay = '' ORDER BY at DESC LIMIT 1"
_USERS = "SELECT DISTINCT toJSONString(user) FROM events WHERE {user:String} IN ('', user)"


@dataclass
class Operations:
    """`asker` is the person who asks. They own the store, and so see everyone in it."""

    settings: Settings
    store: ClickHouse
    append: Callable[[Sequence[Event]], None]
    wait_for_summaries: Callable[[], None]
    running: bool = False
    model_busy: Callable[[], bool] = bool

    def submit(self, asker: str, events: Sequence[Event]) -> None:
        """Returns once the log has them."""
        self.append(events)

    def settle(self, asker: str) -> None:
        """Embedded, returns once all that was submitted is summarised."""
        self.wait_for_summaries()

    def report(self, asker: str, user: str | None, day: str | None, week: bool) -> Report:
        user = user or asker
        zone = self._zone(user)
        first, last = days_of(day, week, zone)
        report = Report(user=user, first_day=first, last_day=last, timezone=zone)
        windows = self._rows(Summary2min, user, first, last)
        reports.fill(report, windows, self._rows(Summary1h, user, first, last))
        reports.add_manual(report, self._timesheet(user, windows, first, last))
        return report

    def timesheet(self, asker: str, user: str | None, week: str | None, step: int) -> bytes:
        """CSV. With no user, everyone's."""
        rows: list[Sequence[object]] = [timesheets.HEADER]
        for person in sorted(self.store.documents(str, _USERS, {"user": user or ""})):
            first, last = days_of(week, True, self._zone(person))
            times = self._timesheet(
                person, self._rows(Summary2min, person, first, last), first, last
            )
            rows += timesheets.rows(person, times, step)
        return _csv(rows)

    def directory(self, asker: str, user: str) -> Directory:
        return History(Archive(self.store).directory_events(user)).latest

    def cards(self, asker: str, user: str, statuses: Sequence[str], key: str = "") -> list[Card]:
        return Inbox(self.store).cards(user, statuses, key)

    def calendar(self, asker: str, user: str) -> bytes:
        """The confirmed events, as iCalendar."""
        return feed(self.cards(asker, user, ("confirmed", "done")))

    def plan_replay(self, asker: str, request: ReplayRequest) -> list[Replay]:
        return self._replays().plan(request)

    def estimate_replay(self, asker: str, plan: list[Replay]) -> Estimate:
        return self._replays().estimate(plan)

    def compare_replay(self, asker: str, plan: list[Replay]) -> list[Difference]:
        differences, calls = self._replays().differences(plan)
        self.append(calls)
        return differences

    def replay_progress(self, asker: str, replay: str) -> ReplayProgress:
        return self._replays().progress(replay)

    def sql(self, asker: str, query: str, format: SqlFormat) -> bytes:
        answer = self.store.read_only(query, _FORMATS[format])
        if format != "csv":
            return answer
        return _csv(
            msgspec.json.Decoder(list[object]).decode_lines(answer.decode(errors="replace"))
        )

    def results(self, asker: str, topic: str, after: int) -> bytes:
        """A page of the results above a revision, oldest first, as JSON Lines."""
        page = Sink(self.store).revised_after(result_type(topic), after, None)
        return msgspec.json.Encoder().encode_lines(page)

    def status(self, asker: str) -> StoreStatus:
        busy = self.model_busy()
        events, dead, awaiting = map(int, self.store.raw(_COUNTS, None, "TSV").split())
        calls = self.store.rows(Call, _LAST_CALL)
        midnight = start_of_day(today(zone := self.settings.zone()), zone)
        return StoreStatus(
            runner=f"Kafka at {self.settings.kafka}" if self.settings.kafka else "embedded",
            store=self.store.place,
            running=self.running,
            events=events,
            dead_letters=dead,
            awaiting_model=awaiting,
            model=self.settings.model,
            model_error=calls[0].detail if calls else "",
            model_busy=busy,
            tokens_today=Archive(self.store).tokens_spent(asker, "", midnight),
            daily_tokens=self.settings.daily_tokens,
            people=self.store.rows(Person, _PEOPLE, {"user": ""}),
        )

    def _replays(self) -> Replays:
        return Replays(self.settings, self.store)

    def _zone(self, user: str) -> str:
        known = self.store.rows(Person, _PEOPLE, {"user": user})
        return known[0].timezone if known else self.settings.zone()

    def _rows(self, kind: type[S], user: str, first: date, last: date) -> list[S]:
        rows = Sink(self.store).current(kind, user, *_around(first, last))
        return [row for row in rows if first <= row.local_date <= last]

    def _timesheet(
        self, user: str, windows: Sequence[Summary2min], first: date, last: date
    ) -> dict[timesheets.Key, timedelta]:
        manual = Archive(self.store).of(user, _around(first, last), Manual)
        return timesheets.entries(windows, manual, first, last)


def _around(first: date, last: date) -> Span:
    """Holds these days in any zone."""
    return start_of_day(first - DAY, "UTC"), start_of_day(last + 2 * DAY, "UTC")


def _csv(rows: Iterable[Sequence[object]]) -> bytes:
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows(map(_cell, row) for row in rows)
    return out.getvalue().encode()


def _cell(value: object) -> str:
    if not isinstance(value, str):
        return "" if value is None else msgspec.json.encode(value).decode()
    # A spreadsheet would run a window title that starts like a formula.
    return f"'{value}" if value.lstrip(" ").startswith(tuple("=+-@\t\r")) else value
