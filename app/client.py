"""The operations of the process that holds the store, or of a team, called over HTTP."""

import ssl
import time
from collections.abc import Sequence
from datetime import datetime
from functools import cached_property
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import TypeVar
from urllib.parse import urlencode, urlsplit

import msgspec

from deskstream.app.tokens import feed_token
from deskstream.infra.errors import Forbidden, Problem, Unavailable
from deskstream.infra.ports import LOOPBACK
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
    SqlRequest,
    StoreStatus,
    TeamReport,
)
from deskstream.schemas.directory import Directory
from deskstream.schemas.events import DirectoryEdit, Event, Refused, Replay
from deskstream.schemas.fields import Span
from deskstream.schemas.search import Found, Opened, SearchRequest
from deskstream.schemas.views import Length, Period, Screens, Timeline, Unsorted

CONNECT_SECONDS = 10
ANSWER_SECONDS = 600
RETRY_SECONDS = 3
_PROBLEMS = {400: Problem, 401: Forbidden, 403: Forbidden, 413: Problem, 503: Unavailable}

T = TypeVar("T")


class Client:
    """The token says who asks, so `asker` is not sent."""

    def __init__(self, url: str, token: str, ca: str = "") -> None:
        self._url, self._token, self._ca = url, token, ca

    @classmethod
    def local(cls, port: int, token: str) -> "Client":
        return cls(f"http://{LOOPBACK}:{port}", token)

    def join(self, request: JoinRequest) -> Membership:
        return self._post("join", request, Membership)

    def submit(self, asker: str, events: Sequence[Event]) -> None:
        """What passed the checks here can fail them there, if this machine's clock is ahead."""
        answer = self._call("events", body=msgspec.json.Encoder().encode_lines(events))
        known = {event.source for event in events if isinstance(event, Refused)}
        for refusal in msgspec.json.decode(answer, type=list[Refused]):
            if refusal.source not in known:
                raise Problem(f"{self._url} refused it: {refusal.reason}")

    def settle(self, asker: str) -> None:
        self._call("settle", body=b"")

    def report(self, asker: str, user: str | None, day: str | None, week: bool) -> Report:
        return self._get("report", Report, user=user or asker, day=day or "today", week=int(week))

    def timeline(self, asker: str, user: str | None, day: str | None) -> Timeline:
        return self._get("day", Timeline, user=user or asker, day=day or "today")

    def period(self, asker: str, user: str | None, day: str | None, length: Length) -> Period:
        return self._get("period", Period, user=user or asker, day=day or "today", length=length)

    def screens(self, asker: str, user: str | None, span: Span) -> Screens:
        start, end = map(datetime.isoformat, span)
        return self._get("screens", Screens, user=user or asker, start=start, end=end)

    def frame(self, asker: str, user: str | None, span: Span, picture: str) -> bytes:
        return self._call("frame", user=user or asker, at=span[0].isoformat(), picture=picture)

    def search(self, asker: str, request: SearchRequest) -> Found:
        return self._post("search", request, Found)

    def scene(self, asker: str, user: str | None, at: datetime, frame: str) -> Opened:
        return self._get("scene", Opened, user=user or asker, at=at.isoformat(), id=frame)

    def unsorted(self, asker: str, user: str | None, days: int) -> list[Unsorted]:
        return self._get("unsorted", list[Unsorted], user=user or asker, days=days)

    def revisions(self, asker: str, user: str | None, after: int) -> dict[str, int]:
        return self._get("revisions", dict[str, int], user=user or asker, after=after)

    def people(self, asker: str) -> list[str]:
        return self._get("people", list[str])

    def timesheet(self, asker: str, user: str | None, week: str | None, step: int) -> bytes:
        return self._call("timesheet", user=user or "", week=week or "today", round=step)

    def team_report(self, asker: str, day: str | None, week: bool) -> TeamReport:
        return self._get("team/report", TeamReport, day=day or "today", week=int(week))

    def set_team_tasks(self, asker: str, directory: Directory) -> None:
        self._call("team/tasks", msgspec.json.encode(directory))

    def consent(self, asker: str, user: str) -> Consent:
        return self._get("consent", Consent, user=user)

    def devices(self, asker: str, user: str | None) -> list[Device]:
        return self._get("devices", list[Device], user=user or "")

    def revoke(self, asker: str, device: str) -> Device:
        return msgspec.json.decode(self._call("devices/revoke", b"", device=device), type=Device)

    def apps(self, asker: str, user: str, start: datetime, end: datetime) -> list[str]:
        return self._get("apps", list[str], user=user, start=start.isoformat(), end=end.isoformat())

    def is_erased(self, asker: str, user: str, asked: datetime) -> bool:
        return self._get("erased", bool, user=user, asked=asked.isoformat())

    def events(self, asker: str, user: str | None, after: str) -> Page:
        return self._get("events", Page, user=user or "", after=after)

    def restore(self, asker: str, events: Sequence[Event]) -> None:
        self._call("restore", msgspec.json.Encoder().encode_lines(events))

    def directory(self, asker: str, user: str) -> Directory:
        return self._get("directory", Directory, user=user)

    def edit_directory(self, asker: str, edit: DirectoryEdit) -> None:
        self._call("directory", msgspec.json.encode(edit))

    def cards(self, asker: str, user: str, statuses: Sequence[str], key: str = "") -> list[Card]:
        return self._get("actions", list[Card], user=user, status=",".join(statuses), key=key)

    def calendar(self, asker: str, user: str) -> bytes:
        return self._call("calendar", user=user)

    def calendar_url(self, user: str) -> str:
        query = urlencode({"user": user, "token": feed_token(self._token, user)})
        return f"{self._url}/calendar.ics?{query}"

    def plan_replay(self, asker: str, request: ReplayRequest) -> list[Replay]:
        return self._post("replay/plan", request, list[Replay])

    def estimate_replay(self, asker: str, plan: list[Replay]) -> Estimate:
        return self._post("replay/estimate", plan, Estimate)

    def compare_replay(self, asker: str, plan: list[Replay]) -> list[Difference]:
        return self._post("replay/compare", plan, list[Difference])

    def replay_progress(self, asker: str, replay: str) -> ReplayProgress:
        return self._get("replay/progress", ReplayProgress, replay=replay)

    def sql(self, asker: str, request: SqlRequest) -> bytes:
        return self._call("sql", body=msgspec.json.encode(request))

    def results(self, asker: str, topic: str, after: int) -> bytes:
        return self._call("results", topic=topic, after=after)

    def status(self, asker: str) -> StoreStatus:
        return self._get("status", StoreStatus)

    def _post(self, route: str, body: object, into: type[T]) -> T:
        return msgspec.json.decode(self._call(route, msgspec.json.encode(body)), type=into)

    def _get(self, route: str, into: type[T], **query: str | int) -> T:
        return msgspec.json.decode(self._call(route, None, **query), type=into)

    def _call(self, route: str, body: bytes | None = None, **query: str | int) -> bytes:
        while (reply := self._request(f"/api/{route}?{urlencode(query)}", body))[0] == 429:
            time.sleep(RETRY_SECONDS)
        status, answer = reply
        if status in _PROBLEMS:
            raise _PROBLEMS[status](msgspec.json.decode(answer)["error"])
        if status >= 300:
            raise Problem(f"deskstream at {self._url} failed (HTTP {status}); see its log")
        return answer

    def _request(self, path: str, body: bytes | None) -> tuple[int, bytes]:
        host = urlsplit(self._url).netloc
        connection = HTTPConnection(host, timeout=CONNECT_SECONDS)
        try:
            if self._ca:
                connection = HTTPSConnection(host, timeout=CONNECT_SECONDS, context=self._tls)
            connection.connect()
            connection.sock.settimeout(ANSWER_SECONDS if self._ca else None)
            headers = {"Authorization": f"Bearer {self._token}"}
            connection.request("GET" if body is None else "POST", path, body, headers)
            response = connection.getresponse()
            return response.status, response.read()
        except ssl.SSLCertVerificationError as error:
            raise Problem(
                f"{self._url} is not the team's server ({error.verify_message})"
            ) from None
        except (OSError, HTTPException) as error:
            if not self._ca:
                raise Unavailable(
                    "the running deskstream stopped; run this command again"
                ) from None
            cause = getattr(error, "strerror", None) or error
            raise Unavailable(
                f"cannot reach the team at {self._url} ({cause}); try later"
            ) from None
        finally:
            connection.close()

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        """Trusts the team's authority, and no other."""
        return ssl.create_default_context(cadata=self._ca)
