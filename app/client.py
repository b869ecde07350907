"""The operations of the process that holds the store, called over its HTTP API."""

from collections.abc import Sequence
from http.client import HTTPConnection, HTTPException
from typing import TypeVar
from urllib.parse import urlencode

import msgspec

from deskstream.app.tokens import feed_token
from deskstream.infra.errors import Problem, Unavailable
from deskstream.infra.ports import LOOPBACK
from deskstream.schemas.answers import (
    Card,
    Difference,
    Estimate,
    ReplayProgress,
    ReplayRequest,
    Report,
    SqlFormat,
    SqlRequest,
    StoreStatus,
)
from deskstream.schemas.directory import Directory
from deskstream.schemas.events import Event, Replay

T = TypeVar("T")


class Client:
    """The token says who asks, so `asker` is not sent."""

    def __init__(self, port: int, token: str) -> None:
        self._port, self._token = port, token

    def submit(self, asker: str, events: Sequence[Event]) -> None:
        self._call("events", body=msgspec.json.Encoder().encode_lines(events))

    def settle(self, asker: str) -> None:
        self._call("settle", body=b"")

    def report(self, asker: str, user: str | None, day: str | None, week: bool) -> Report:
        answer = self._call("report", user=user or asker, day=day or "today", week=int(week))
        return msgspec.json.decode(answer, type=Report)

    def timesheet(self, asker: str, user: str | None, week: str | None, step: int) -> bytes:
        return self._call("timesheet", user=user or "", week=week or "today", round=step)

    def directory(self, asker: str, user: str) -> Directory:
        return msgspec.json.decode(self._call("directory", user=user), type=Directory)

    def cards(self, asker: str, user: str, statuses: Sequence[str], key: str = "") -> list[Card]:
        answer = self._call("actions", user=user, status=",".join(statuses), key=key)
        return msgspec.json.decode(answer, type=list[Card])

    def calendar(self, asker: str, user: str) -> bytes:
        return self._call("calendar", user=user)

    def calendar_url(self, user: str) -> str:
        query = urlencode({"user": user, "token": feed_token(self._token, user)})
        return f"http://{LOOPBACK}:{self._port}/calendar.ics?{query}"

    def plan_replay(self, asker: str, request: ReplayRequest) -> list[Replay]:
        return self._post("replay/plan", request, list[Replay])

    def estimate_replay(self, asker: str, plan: list[Replay]) -> Estimate:
        return self._post("replay/estimate", plan, Estimate)

    def compare_replay(self, asker: str, plan: list[Replay]) -> list[Difference]:
        return self._post("replay/compare", plan, list[Difference])

    def replay_progress(self, asker: str, replay: str) -> ReplayProgress:
        return msgspec.json.decode(
            self._call("replay/progress", replay=replay), type=ReplayProgress
        )

    def sql(self, asker: str, query: str, format: SqlFormat) -> bytes:
        return self._call("sql", body=msgspec.json.encode(SqlRequest(query, format)))

    def results(self, asker: str, topic: str, after: int) -> bytes:
        return self._call("results", topic=topic, after=after)

    def status(self, asker: str) -> StoreStatus:
        return msgspec.json.decode(self._call("status"), type=StoreStatus)

    def _post(self, route: str, body: object, into: type[T]) -> T:
        return msgspec.json.decode(self._call(route, msgspec.json.encode(body)), type=into)

    def _call(self, route: str, body: bytes | None = None, **query: str | int) -> bytes:
        connection = HTTPConnection(LOOPBACK, self._port)
        try:
            connection.request(
                "GET" if body is None else "POST",
                f"/api/{route}?{urlencode(query)}",
                body,
                {"Authorization": f"Bearer {self._token}"},
            )
            response = connection.getresponse()
            answer = response.read()
        except (OSError, HTTPException):
            raise Unavailable("the running deskstream stopped; run this command again") from None
        finally:
            connection.close()
        if response.status in (400, 401, 413, 503):
            raise Problem(msgspec.json.decode(answer)["error"])
        if response.status >= 300:
            raise Problem(f"the running deskstream failed (HTTP {response.status}); see its log")
        return answer
