"""The operations over HTTP, on loopback, for whoever holds the token."""

import secrets
from typing import Annotated, Any

from litestar import Litestar, Request, Response, Router, get, post
from litestar.connection import ASGIConnection
from litestar.exceptions import HTTPException, NotAuthorizedException
from litestar.params import Parameter

from deskstream.app.operations import Operations
from deskstream.app.sharing import share_text
from deskstream.app.tokens import feed_token
from deskstream.infra.errors import Problem, Unavailable
from deskstream.schemas.answers import (
    Card,
    Difference,
    Estimate,
    ReplayProgress,
    ReplayRequest,
    Report,
    ShareRequest,
    SqlFormat,
    SqlRequest,
    StoreStatus,
)
from deskstream.schemas.directory import Directory
from deskstream.schemas.events import Refused, Replay
from deskstream.schemas.fields import utc_now
from deskstream.streams.intake import read_batch
from deskstream.streams.privacy import Privacy

MAX_BODY_BYTES = 32 << 20
JSON_LINES = "application/jsonl"
ICALENDAR = "text/calendar"
MEDIA_TYPES: dict[SqlFormat, str] = {"table": "text/plain", "csv": "text/csv", "jsonl": JSON_LINES}


def build_api(operations: Operations, token: str) -> Litestar:
    asker = operations.settings.user
    privacy = Privacy(operations.settings.exclude)

    def needs_token(connection: ASGIConnection[Any, Any, Any, Any], _: object) -> None:
        given = connection.headers.get("authorization", "")
        if not secrets.compare_digest(given.encode(), f"Bearer {token}".encode()):
            raise NotAuthorizedException("send the home folder's `token` as a bearer token")

    @post("/api/events", status_code=200, sync_to_thread=True)
    def submit(body: bytes) -> list[Refused]:
        events = read_batch(body, asker, utc_now(), "api")
        operations.submit(asker, list(filter(privacy.clean, events)))
        return [event for event in events if isinstance(event, Refused)]

    @post("/api/settle", status_code=204, sync_to_thread=True)
    def settle() -> None:
        operations.settle(asker)

    @get("/api/report", sync_to_thread=True)
    def report(user: str | None = None, day: str | None = None, week: bool = False) -> Report:
        return operations.report(asker, user, day, week)

    @post("/api/sql", status_code=200, sync_to_thread=True)
    def sql(data: SqlRequest) -> Response[bytes]:
        answer = operations.sql(asker, data.query, data.format)
        return Response(answer, media_type=MEDIA_TYPES[data.format])

    @get("/api/timesheet", sync_to_thread=True)
    def timesheet(
        user: str | None = None,
        week: str | None = None,
        step: Annotated[int, Parameter(query="round", ge=0)] = 0,
    ) -> Response[bytes]:
        return Response(operations.timesheet(asker, user, week, step), media_type="text/csv")

    @get("/api/directory", sync_to_thread=True)
    def directory(user: str | None = None) -> Directory:
        return operations.directory(asker, user or asker)

    @get("/api/actions", sync_to_thread=True)
    def cards(user: str | None = None, status: str = "", key: str = "") -> list[Card]:
        return operations.cards(asker, user or asker, status.replace(",", " ").split(), key)

    @post("/api/actions", status_code=200, sync_to_thread=True)
    def share(data: ShareRequest) -> list[Card]:
        return share_text(operations, operations.settings, data)

    @get("/api/calendar", sync_to_thread=True)
    def calendar(user: str | None = None) -> Response[bytes]:
        return Response(operations.calendar(asker, user or asker), media_type=ICALENDAR)

    @get("/calendar.ics", sync_to_thread=True)
    def feed(user: str, given: Annotated[str, Parameter(query="token")]) -> Response[bytes]:
        if not secrets.compare_digest(given.encode(), feed_token(token, user).encode()):
            raise NotAuthorizedException("use the address from `deskstream actions calendar --url`")
        return Response(operations.calendar(user, user), media_type=ICALENDAR)

    @post("/api/replay/plan", status_code=200, sync_to_thread=True)
    def plan_replay(data: ReplayRequest) -> list[Replay]:
        return operations.plan_replay(asker, data)

    @post("/api/replay/estimate", status_code=200, sync_to_thread=True)
    def estimate_replay(data: list[Replay]) -> Estimate:
        return operations.estimate_replay(asker, data)

    @post("/api/replay/compare", status_code=200, sync_to_thread=True)
    def compare_replay(data: list[Replay]) -> list[Difference]:
        return operations.compare_replay(asker, data)

    @get("/api/replay/progress", sync_to_thread=True)
    def replay_progress(replay: str) -> ReplayProgress:
        return operations.replay_progress(asker, replay)

    @get("/api/results", sync_to_thread=True)
    def results(topic: str, after: Annotated[int, Parameter(ge=0)] = 0) -> Response[bytes]:
        return Response(operations.results(asker, topic, after), media_type=JSON_LINES)

    @get("/api/status", sync_to_thread=True)
    def status() -> StoreStatus:
        return operations.status(asker)

    routes = [
        *(submit, settle, report, timesheet, directory, sql, results, status),
        *(cards, share, calendar, plan_replay, estimate_replay, compare_replay, replay_progress),
    ]
    return Litestar(
        [Router("/", route_handlers=routes, guards=[needs_token]), feed],
        exception_handlers={Problem: _explain, HTTPException: _explain},
        request_max_body_size=MAX_BODY_BYTES,
        openapi_config=None,
        logging_config=None,
    )


def _explain(_: Request[Any, Any, Any], error: Exception) -> Response[dict[str, str]]:
    if isinstance(error, HTTPException):
        return Response({"error": error.detail}, status_code=error.status_code)
    status = 503 if isinstance(error, Unavailable) else 400
    return Response({"error": str(error)}, status_code=status)
