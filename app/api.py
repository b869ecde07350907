"""The operations over HTTP. The token says who asks."""

from collections.abc import AsyncIterator
from datetime import datetime
from typing import Annotated, Any

import msgspec
from litestar import Litestar, Request, Response, Router, get, post
from litestar.connection import ASGIConnection
from litestar.di import Provide
from litestar.exceptions import HTTPException
from litestar.params import Dependency, Parameter

from deskstream.app.callers import Caller, Callers
from deskstream.app.sharing import share_text
from deskstream.infra.errors import Forbidden, Problem, TooMuch, Unavailable
from deskstream.infra.team import Membership
from deskstream.schemas.answers import (
    Card,
    Consent,
    Device,
    Difference,
    Estimate,
    JoinRequest,
    Page,
    ReplayProgress,
    ReplayRequest,
    Report,
    ShareRequest,
    SqlFormat,
    SqlRequest,
    StoreStatus,
    TeamReport,
)
from deskstream.schemas.directory import Directory
from deskstream.schemas.events import Event, Refused, Replay
from deskstream.schemas.fields import utc_now
from deskstream.streams.intake import read_batch

MAX_BODY_BYTES = 32 << 20
MAX_JOIN_BYTES = 16 << 10
JSON_LINES = "application/jsonl"
ICALENDAR = "text/calendar"
MEDIA_TYPES: dict[SqlFormat, str] = {"table": "text/plain", "csv": "text/csv", "jsonl": JSON_LINES}
STATUS: dict[type, int] = {Forbidden: 403, TooMuch: 429, Unavailable: 503}

Moment = Annotated[datetime, msgspec.Meta(tz=True)]
By = Annotated[Caller, Dependency(skip_validation=True)]


@post("/events", status_code=200, sync_to_thread=True)
def submit(by: By, body: bytes) -> list[Refused]:
    by.charge(body)
    events = read_batch(body, by.user, utc_now(), "api")
    by.operations.submit(by.user, list(filter(by.privacy.clean, events)))
    return [event for event in events if isinstance(event, Refused)]


@get("/events", sync_to_thread=True)
def events(by: By, user: str | None = None, after: str = "") -> Page:
    return by.operations.events(by.user, user, after)


@post("/restore", status_code=204, sync_to_thread=True)
def restore(by: By, body: bytes) -> None:
    try:
        by.operations.restore(by.user, msgspec.json.Decoder(Event).decode_lines(body))
    except msgspec.DecodeError as error:
        raise Problem(f"not the lines of a backup ({error})") from None


@get("/apps", sync_to_thread=True)
def apps(by: By, start: Moment, end: Moment, user: str | None = None) -> list[str]:
    return by.operations.apps(by.user, user or by.user, start, end)


@get("/erased", sync_to_thread=True)
def is_erased(by: By, asked: Moment, user: str | None = None) -> bool:
    return by.operations.is_erased(by.user, user or by.user, asked)


@post("/settle", status_code=204, sync_to_thread=True)
def settle(by: By) -> None:
    by.operations.settle(by.user)


@get("/report", sync_to_thread=True)
def report(by: By, user: str | None = None, day: str | None = None, week: bool = False) -> Report:
    return by.operations.report(by.user, user, day, week)


@get("/team/report", sync_to_thread=True)
def team_report(by: By, day: str | None = None, week: bool = False) -> TeamReport:
    return by.operations.team_report(by.user, day, week)


@post("/team/tasks", status_code=204, sync_to_thread=True)
def set_team_tasks(by: By, data: Directory) -> None:
    by.operations.set_team_tasks(by.user, data)


@get("/consent", sync_to_thread=True)
def consent(by: By, user: str | None = None) -> Consent:
    return by.operations.consent(by.user, user or by.user)


@get("/devices", sync_to_thread=True)
def devices(by: By, user: str | None = None) -> list[Device]:
    return by.operations.devices(by.user, user)


@post("/devices/revoke", status_code=200, sync_to_thread=True)
def revoke(by: By, device: str) -> Device:
    return by.operations.revoke(by.user, device)


@post("/sql", status_code=200, sync_to_thread=True)
def sql(by: By, data: SqlRequest) -> Response[bytes]:
    answer = by.operations.sql(by.user, data.query, data.format)
    return Response(answer, media_type=MEDIA_TYPES[data.format])


@get("/timesheet", sync_to_thread=True)
def timesheet(
    by: By,
    user: str | None = None,
    week: str | None = None,
    step: Annotated[int, Parameter(query="round", ge=0)] = 0,
) -> Response[bytes]:
    return Response(by.operations.timesheet(by.user, user, week, step), media_type="text/csv")


@get("/directory", sync_to_thread=True)
def directory(by: By, user: str | None = None) -> Directory:
    return by.operations.directory(by.user, user or by.user)


@get("/actions", sync_to_thread=True)
def cards(by: By, user: str | None = None, status: str = "", key: str = "") -> list[Card]:
    return by.operations.cards(by.user, user or by.user, status.replace(",", " ").split(), key)


@post("/actions", status_code=200, sync_to_thread=True)
def share(by: By, data: ShareRequest) -> list[Card]:
    by.charge(data.text.encode(errors="replace"))
    own = msgspec.structs.replace(by.operations.settings, user=by.user)
    return share_text(by.operations, own, data)


@get("/calendar", sync_to_thread=True)
def calendar(by: By, user: str | None = None) -> Response[bytes]:
    return Response(by.operations.calendar(by.user, user or by.user), media_type=ICALENDAR)


@post("/replay/plan", status_code=200, sync_to_thread=True)
def plan_replay(by: By, data: ReplayRequest) -> list[Replay]:
    return by.operations.plan_replay(by.user, data)


@post("/replay/estimate", status_code=200, sync_to_thread=True)
def estimate_replay(by: By, data: list[Replay]) -> Estimate:
    return by.operations.estimate_replay(by.user, data)


@post("/replay/compare", status_code=200, sync_to_thread=True)
def compare_replay(by: By, data: list[Replay]) -> list[Difference]:
    return by.operations.compare_replay(by.user, data)


@get("/replay/progress", sync_to_thread=True)
def replay_progress(by: By, replay: str) -> ReplayProgress:
    return by.operations.replay_progress(by.user, replay)


@get("/results", sync_to_thread=True)
def results(by: By, topic: str, after: Annotated[int, Parameter(ge=0)] = 0) -> Response[bytes]:
    return Response(by.operations.results(by.user, topic, after), media_type=JSON_LINES)


@get("/status", sync_to_thread=True)
def status(by: By) -> StoreStatus:
    return by.operations.status(by.user)


ROUTES = [
    *(submit, events, restore, is_erased, settle, report, timesheet, directory, sql, results),
    *(status, cards, share, calendar, team_report, set_team_tasks, consent, devices, revoke),
    *(apps, plan_replay, estimate_replay, compare_replay, replay_progress),
]


def build_api(callers: Callers) -> Litestar:
    # A guard, so that it runs before any of the body is read.
    def needs_token(connection: ASGIConnection[Any, Any, Any, Any], _: object) -> None:
        token = connection.headers.get("authorization", "").removeprefix("Bearer ")
        connection.state.caller = callers.holder_of(token)

    async def caller(request: Request[Any, Any, Any]) -> AsyncIterator[Caller]:
        with callers.turn_of(request.state.caller):
            yield request.state.caller

    @get("/calendar.ics", sync_to_thread=True)
    def feed(user: str, given: Annotated[str, Parameter(query="token")]) -> Response[bytes]:
        operations = callers.reader_of_feed(user, given).operations
        return Response(operations.calendar(user, user), media_type=ICALENDAR)

    @post("/api/join", status_code=200, sync_to_thread=True, request_max_body_size=MAX_JOIN_BYTES)
    def join(data: JoinRequest) -> Membership:
        return callers.members.enrol(data)

    guarded = Router(
        "/api", route_handlers=ROUTES, guards=[needs_token], dependencies={"by": Provide(caller)}
    )
    return Litestar(
        [guarded, feed, join],
        exception_handlers={Problem: _explain, HTTPException: _explain},
        request_max_body_size=MAX_BODY_BYTES,
        openapi_config=None,
        logging_config=None,
    )


def _explain(_: Request[Any, Any, Any], error: Exception) -> Response[dict[str, str]]:
    if isinstance(error, HTTPException):
        return Response({"error": error.detail}, status_code=error.status_code)
    return Response({"error": str(error)}, status_code=STATUS.get(type(error), 400))
