"""All that a person can ask for. The CLI calls these directly, or through the HTTP API."""

import csv
import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta

import msgspec

from deskstream.app import report as reports
from deskstream.infra.clickhouse import ClickHouse
from deskstream.infra.settings import Settings
from deskstream.infra.zones import zone_named
from deskstream.schemas.answers import Person, Report, SqlFormat, StoreStatus
from deskstream.schemas.events import Description, Event
from deskstream.schemas.results import Summary1h, Summary2min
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
_LAST_CALL = """
    SELECT body FROM events
    WHERE type = 'description' AND slot >= intDiv(toUnixTimestamp(now()) - 172800, 600)
    ORDER BY arrived DESC LIMIT 1"""


@dataclass
class Operations:
    """`asker` is the person who asks. They own the store, and so see everyone in it."""

    settings: Settings
    store: ClickHouse
    append: Callable[[Sequence[Event]], None]
    wait_for_summaries: Callable[[], None]
    running: bool = False

    def submit(self, asker: str, events: Sequence[Event]) -> None:
        """Returns once the log has them."""
        self.append(events)

    def settle(self, asker: str) -> None:
        """Embedded, returns once all that was submitted is summarised."""
        self.wait_for_summaries()

    def report(self, asker: str, user: str | None, day: str | None, week: bool) -> Report:
        user = user or asker
        known = self.store.rows(Person, _PEOPLE, {"user": user})
        zone = known[0].timezone if known else self.settings.zone()
        first, last = reports.days_of(day, week, datetime.now(zone_named(zone)).date())
        report = Report(user=user, first_day=first, last_day=last, timezone=zone)
        reports.fill(report, self._rows(Summary2min, report), self._rows(Summary1h, report))
        return report

    def sql(self, asker: str, query: str, format: SqlFormat) -> bytes:
        answer = self.store.read_only(query, _FORMATS[format])
        return _csv(answer) if format == "csv" else answer

    def results(self, asker: str, topic: str, after: int) -> bytes:
        """A page of the results above a revision, oldest first, as JSON Lines."""
        page = Sink(self.store).revised_after(result_type(topic), after, None)
        return msgspec.json.Encoder().encode_lines(page)

    def status(self, asker: str) -> StoreStatus:
        events, dead, awaiting = map(int, self.store.raw(_COUNTS, None, "TSV").split())
        calls = self.store.documents(Description, _LAST_CALL)
        return StoreStatus(
            runner=f"Kafka at {self.settings.kafka}" if self.settings.kafka else "embedded",
            store=self.store.place,
            running=self.running,
            events=events,
            dead_letters=dead,
            awaiting_model=awaiting,
            model=self.settings.model,
            model_error=calls[0].error if calls else "",
            people=self.store.rows(Person, _PEOPLE, {"user": ""}),
        )

    def _rows(self, kind: type[S], report: Report) -> list[S]:
        day = timedelta(days=1)
        start = datetime.combine(report.first_day - day, time(), UTC)
        end = datetime.combine(report.last_day + 2 * day, time(), UTC)
        rows = Sink(self.store).current(kind, report.user, start, end)
        return [row for row in rows if report.first_day <= row.local_date <= report.last_day]


def _csv(rows: bytes) -> bytes:
    out = io.StringIO()
    decoded = msgspec.json.Decoder(list[object]).decode_lines(rows.decode(errors="replace"))
    csv.writer(out, lineterminator="\n").writerows(map(_cell, row) for row in decoded)
    return out.getvalue().encode()


def _cell(value: object) -> str:
    if not isinstance(value, str):
        return "" if value is None else msgspec.json.encode(value).decode()
    # A spreadsheet would run a window title that starts like a formula.
    return f"'{value}" if value.lstrip(" ").startswith(tuple("=+-@\t\r")) else value
