"""Routes that read a person's time."""

from typing import Annotated

from litestar import Response, get, post
from litestar.params import Parameter

from deskstream.app.api.callers import By
from deskstream.schemas.answers import Report, SqlFormat, SqlRequest, StoreStatus
from deskstream.schemas.fields import TICK
from deskstream.schemas.views import Length, Moment, Period, Screens, Timeline, Unsorted

JSON_LINES = "application/jsonl"
MEDIA_TYPES: dict[SqlFormat, str] = {
    "table": "text/plain",
    "csv": "text/csv",
    "jsonl": JSON_LINES,
    "grid": JSON_LINES,
}


@get("/report", sync_to_thread=True)
def report(by: By, user: str | None = None, day: str | None = None, week: bool = False) -> Report:
    """A day or a week: where the time went, what was done, blockers, and what is next."""
    return by.operations.report(by.user, user, day, week)


@get("/day", sync_to_thread=True)
def timeline(by: By, user: str | None = None, day: str | None = None) -> Timeline:
    """A day's report, its summaries at all three levels, and when the person was idle."""
    return by.operations.timeline(by.user, user, day)


@get("/period", sync_to_thread=True)
def period(
    by: By, user: str | None = None, day: str | None = None, length: Length = "week"
) -> Period:
    """The week or month that holds a day, by hour and by task, beside the one before."""
    return by.operations.period(by.user, user, day, length)


@get("/screens", sync_to_thread=True)
def screens(by: By, start: Moment, end: Moment, user: str | None = None) -> Screens:
    """The text that was read, and the pictures that were kept, in up to an hour."""
    return by.operations.screens(by.user, user, (start, end))


@get("/frame", sync_to_thread=True, media_type="image/jpeg")
def frame(by: By, at: Moment, picture: str, user: str | None = None) -> bytes:
    """One picture, by the `at` and `id` that `/api/screens` gave."""
    return by.operations.frame(by.user, user, (at, at + TICK), picture)


@get("/unsorted", sync_to_thread=True)
def unsorted(
    by: By, user: str | None = None, days: Annotated[int, Parameter(ge=1, le=92)] = 14
) -> list[Unsorted]:
    """The documents and pages that took most of the recent time that is on no task."""
    return by.operations.unsorted(by.user, user, days)


@get("/apps", sync_to_thread=True)
def apps(by: By, start: Moment, end: Moment, user: str | None = None) -> list[str]:
    """The apps that were seen."""
    return by.operations.apps(by.user, user or by.user, start, end)


@get("/timesheet", sync_to_thread=True, media_type="text/csv")
def timesheet(
    by: By,
    user: str | None = None,
    week: str | None = None,
    step: Annotated[int, Parameter(query="round", ge=0)] = 0,
) -> bytes:
    """Hours by person, day and task."""
    return by.operations.timesheet(by.user, user, week, step)


@post("/sql", status_code=200, sync_to_thread=True, media_type=JSON_LINES)
def sql(by: By, data: SqlRequest) -> Response[bytes]:
    """One read-only statement."""
    return Response(by.operations.sql(by.user, data), media_type=MEDIA_TYPES[data.format])


@get("/status", sync_to_thread=True)
def status(by: By) -> StoreStatus:
    """The runner, the store, the model, and how far each person is summarised."""
    return by.operations.status(by.user)


@get("/people", sync_to_thread=True)
def people(by: By) -> list[str]:
    """Those whose detail the caller may see."""
    return by.operations.people(by.user)


ROUTES = [report, timeline, period, screens, frame, unsorted, apps, timesheet, sql, status, people]
