"""All that a person can ask for. The CLI calls these directly, or through the HTTP API."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from io import BytesIO
from itertools import islice

import msgspec
from msgspec.structs import replace

from deskstream.agents.actions.inbox import Inbox
from deskstream.agents.actions.kinds.calendar import feed
from deskstream.agents.choices import latest_choices
from deskstream.agents.directory import History, edited
from deskstream.agents.eraser import Eraser
from deskstream.agents.pipeline import Pipeline
from deskstream.app import timesheet as timesheets
from deskstream.app.replays import Replays
from deskstream.app.retention import sweep_prompts
from deskstream.app.search.find import find
from deskstream.app.search.opened import opened
from deskstream.app.search.scope import Scope
from deskstream.app.spreadsheet import to_csv
from deskstream.app.team.members import Members
from deskstream.app.team.report import team_report
from deskstream.app.team.rights import check_member_may_send
from deskstream.app.times import days_of
from deskstream.app.views.changes import latest_revisions
from deskstream.app.views.day import Days, frame, screens
from deskstream.app.views.own_time import latest
from deskstream.app.views.period import period
from deskstream.app.views.unsorted import unsorted
from deskstream.infra.access import Access
from deskstream.infra.clickhouse import ClickHouse
from deskstream.infra.errors import Forbidden, Problem
from deskstream.infra.settings import Settings
from deskstream.infra.zones import start_of_day, today
from deskstream.schemas.answers import (
    Card,
    Consent,
    Device,
    Difference,
    Estimate,
    Page,
    Person,
    ReplayProgress,
    ReplayRequest,
    Report,
    SqlRequest,
    StoreStatus,
    TeamReport,
)
from deskstream.schemas.directory import Directory
from deskstream.schemas.events import Call, Choices, DirectoryEdit, Event, Replay, TeamTasks
from deskstream.schemas.fields import TEAM, Span, utc_now
from deskstream.schemas.results import Summary1h, TeamHour
from deskstream.schemas.search import Found, Opened, SearchRequest
from deskstream.schemas.views import Length, Period, Screens, Timeline, Unsorted
from deskstream.streams.archive import Archive
from deskstream.streams.backup import page_of
from deskstream.streams.intake import checked
from deskstream.streams.signing import Sender
from deskstream.streams.sink import Sink
from deskstream.streams.topics import result_type

_FORMATS = {
    "table": "PrettyCompactNoEscapesMonoBlock",
    "jsonl": "JSONEachRow",
    "csv": "JSONCompactEachRowWithNames",
    "grid": "JSONCompactStringsEachRowWithNames",
}
_WHOSE = "({user:String} = '' OR user = {user:String})"
_PEOPLE = f"""
    SELECT user, argMax(timezone, window_start) AS timezone, max(window_end) AS summarised_until,
        max(local_date) AS last_day
    FROM summaries_2min WHERE {_WHOSE} GROUP BY user ORDER BY user"""
_COUNTS = f"""
    SELECT (SELECT count() FROM events FINAL WHERE {_WHOSE}),
        (SELECT count() FROM dead_letters WHERE {_WHOSE}),
        (SELECT count() FROM merge('^summaries_') WHERE provisional AND {_WHOSE})"""
_LAST_CALL = f"SELECT * FROM model_calls WHERE replay = '' AND {_WHOSE} ORDER BY at DESC LIMIT 1"
_USERS = f"SELECT DISTINCT toJSONString(user) FROM events WHERE {_WHOSE}"


@dataclass
class Operations:
    """`asker` is the person who asks. An operator sees everyone, and a member themselves."""

    settings: Settings
    store: ClickHouse
    append: Callable[[Sequence[Event]], None]
    wait_for_summaries: Callable[[], None]
    running: bool = False
    model_busy: Callable[[], bool] = bool
    stopping: Callable[[], bool] = bool
    device: str = ""
    """The device of a team's member who asks. Empty for the operator."""

    def submit(self, asker: str, events: Sequence[Event]) -> None:
        """Returns once the log has them."""
        self._check(asker, events)
        self.append(events)

    def settle(self, asker: str) -> None:
        """Embedded, returns once all that was submitted is summarised."""
        self.wait_for_summaries()

    def report(self, asker: str, user: str | None, day: str | None, week: bool) -> Report:
        user = self._whose(asker, user) or asker
        zone = self._zone(user)
        days = Days(self.store, user, *days_of(day, week, zone))
        return days.report(zone, days.rows(Summary1h))

    def timeline(self, asker: str, user: str | None, day: str | None) -> Timeline:
        known = latest(self.store, user := self._whose(asker, user) or asker)
        zone = known.timezone if known else self.settings.zone()
        return Days(self.store, user, *days_of(day, False, zone)).timeline(zone, known)

    def period(self, asker: str, user: str | None, day: str | None, length: Length) -> Period:
        known = latest(self.store, user := self._whose(asker, user) or asker)
        zone = known.timezone if known else self.settings.zone()
        return period(self.store, user, day, length, zone, known)

    def screens(self, asker: str, user: str | None, span: Span) -> Screens:
        return screens(self.store, self._whose(asker, user) or asker, span)

    def frame(self, asker: str, user: str | None, span: Span, picture: str) -> bytes:
        return frame(self.store, self._whose(asker, user) or asker, span, picture)

    def search(self, asker: str, request: SearchRequest) -> Found:
        user = self._whose(asker, request.user) or asker
        scope = Scope(
            self.store, user, request, self._zone(user) if request.start or request.end else "UTC"
        )
        return find(self.settings, scope, request, patience=1 if self.running else 10)

    def scene(self, asker: str, user: str | None, at: datetime, frame: str) -> Opened:
        return opened(self.store, self._whose(asker, user) or asker, at, frame)

    def unsorted(self, asker: str, user: str | None, days: int) -> list[Unsorted]:
        return unsorted(self.store, self._whose(asker, user) or asker, days)

    def revisions(self, asker: str, user: str | None, after: int) -> dict[str, int]:
        return latest_revisions(self.store, self._whose(asker, user) or asker, after)

    def people(self, asker: str) -> list[str]:
        return [asker] if self.device else Archive(self.store).users()

    def timesheet(self, asker: str, user: str | None, week: str | None, step: int) -> bytes:
        """CSV. With no user, everyone's."""
        rows: list[Sequence[object]] = [timesheets.HEADER]
        for person in sorted(self.store.documents(str, _USERS, {"user": self._whose(asker, user)})):
            first, last = days_of(week, True, self._zone(person))
            days = Days(self.store, person, first, last)
            times = timesheets.entries(days.windows, days.manual, first, last)
            rows += timesheets.rows(person, times, step)
        return to_csv(rows)

    def team_report(self, asker: str, day: str | None, week: bool) -> TeamReport:
        return team_report(self.store, *days_of(day, week, self._zone(asker)))

    def directory(self, asker: str, user: str) -> Directory:
        """A person's own, or else the team's."""
        if user == TEAM:
            return History(Archive(self.store).directory_events(TEAM)).team
        return History(Archive(self.store).directory_events(self._whose(asker, user))).own

    def edit_directory(self, asker: str, edit: DirectoryEdit) -> None:
        if edit.user == TEAM:
            raise Problem("a team's tasks are loaded whole, with `tasks import FILE --team`")
        self.settle(asker)
        edited(self.directory(asker, edit.user), checked(edit))
        self.submit(asker, [edit])
        self.settle(asker)

    def set_team_tasks(self, asker: str, directory: Directory) -> None:
        self._needs_operator("change the team's tasks")
        now, people = utc_now(), Archive(self.store).users()
        self.append([TeamTasks(user=user, at=now, directory=directory) for user in (TEAM, *people)])

    def consent(self, asker: str, user: str) -> Consent:
        user = self._whose(asker, user)
        choices = latest_choices(Archive(self.store).standing([user], Choices)[user])
        return (
            Consent(choices.model, choices.share) if choices else Consent(not self.settings.server)
        )

    def devices(self, asker: str, user: str | None) -> list[Device]:
        return self.members().devices(self._whose(asker, user))

    def revoke(self, asker: str, device: str) -> Device:
        return self.members().revoke(self._whose(asker, None), device)

    def members(self) -> Members:
        return Members(self.settings, self.store, self.append)

    def apps(self, asker: str, user: str, start: datetime, end: datetime) -> list[str]:
        return [*filter(None, Archive(self.store).apps(self._whose(asker, user), (start, end)))]

    def is_erased(self, asker: str, user: str, asked: datetime) -> bool:
        """Whether the forget marker made at that time has been carried out."""
        if done := Eraser(self.store).is_done(self._whose(asker, user), asked):
            sweep_prompts(self.settings, self.store)
        return done

    def events(self, asker: str, user: str | None, after: str) -> Page:
        """A page of the archive. With no user, of everyone's."""
        return page_of(self.store, self._whose(asker, user), after)

    def restore(self, asker: str, events: Sequence[Event]) -> None:
        """Archives events from a backup, with the times at which they first arrived."""
        self._needs_operator("restore a backup")
        Pipeline(self.store, model_expected=False).accept(events)

    def cards(self, asker: str, user: str, statuses: Sequence[str], key: str = "") -> list[Card]:
        return Inbox(self.store).cards(self._whose(asker, user), statuses, key)

    def calendar(self, asker: str, user: str) -> bytes:
        """The confirmed events, as iCalendar."""
        return feed(self.cards(asker, user, ("confirmed", "done")))

    def plan_replay(self, asker: str, request: ReplayRequest) -> list[Replay]:
        return self._replays().plan(replace(request, user=self._whose(asker, request.user)))

    def estimate_replay(self, asker: str, plan: list[Replay]) -> Estimate:
        self._check(asker, plan)
        return self._replays().estimate(plan)

    def compare_replay(self, asker: str, plan: list[Replay]) -> list[Difference]:
        self._check(asker, plan)
        return self._replays().differences(plan, self.append)

    def replay_progress(self, asker: str, replay: str) -> ReplayProgress:
        return self._replays().progress(replay, self._whose(asker, None))

    def sql(self, asker: str, request: SqlRequest) -> bytes:
        login = Access(self.store).login_of(asker) if self.device or request.own else ""
        answer = self.store.read_only(request.query, _FORMATS[request.format], login)
        if request.rows:
            answer = b"".join(islice(BytesIO(answer), request.rows))
        if request.format != "csv":
            return answer
        return to_csv(
            msgspec.json.Decoder(list[object]).decode_lines(answer.decode(errors="replace"))
        )

    def results(self, asker: str, topic: str, after: int) -> bytes:
        """A page of the results above a revision, oldest first, as JSON Lines."""
        kind = result_type(topic)
        users = [asker] if self.device and kind is not TeamHour else None
        page = Sink(self.store).revised_after(kind, after, users)
        return msgspec.json.Encoder().encode_lines(page)

    def status(self, asker: str) -> StoreStatus:
        busy = self.model_busy()
        whose = {"user": self._whose(asker, None)}
        events, dead, awaiting = map(int, self.store.raw(_COUNTS, whose, "TSV").split())
        calls = self.store.rows(Call, _LAST_CALL, whose)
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
            people=self.store.rows(Person, _PEOPLE, whose),
            now=utc_now(),
        )

    def _whose(self, asker: str, user: str | None) -> str:
        """The person whose data may be read. Empty for everyone's."""
        if self.device and user and user != asker:
            raise Forbidden(f"only {user} sees that; `--team` shows what teammates share")
        return asker if self.device else user or ""

    def _check(self, asker: str, events: Iterable[Event]) -> None:
        if self.device:
            check_member_may_send(Sender(asker, self.device), events)

    def _needs_operator(self, deed: str) -> None:
        if self.device:
            raise Forbidden(f"only the team's operator may {deed}")

    def _replays(self) -> Replays:
        settings = replace(self.settings, model="") if self.device else self.settings
        return Replays(settings, self.store, self.stopping)

    def _zone(self, user: str) -> str:
        known = latest(self.store, user)
        return known.timezone if known else self.settings.zone()
