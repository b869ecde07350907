"""The operations over HTTP. The token says who asks."""

import logging
import threading
from collections.abc import AsyncIterator
from importlib import metadata, resources
from typing import Annotated, Any

from litestar import Litestar, Request, Response, Router, get, post
from litestar.connection import ASGIConnection
from litestar.datastructures import State
from litestar.di import Provide
from litestar.exceptions import HTTPException, NotAuthorizedException, NotFoundException
from litestar.openapi import OpenAPIConfig
from litestar.openapi.plugins import JsonRenderPlugin
from litestar.openapi.spec import Components, SecurityScheme
from litestar.params import Parameter
from litestar.types import ControllerRouterHandler

from deskstream.app.api import (
    actions,
    delegation,
    desktop,
    log,
    replay,
    search,
    stream,
    team,
    views,
)
from deskstream.app.api.callers import Caller, Callers, Owner, Teammates, Turns
from deskstream.infra.errors import Forbidden, Problem, TooMuch, Unavailable
from deskstream.infra.team import Membership
from deskstream.schemas.answers import JoinRequest

MAX_BODY_BYTES = 32 << 20
MAX_UNSIGNED_BYTES = 16 << 10
STATUS: dict[type, int] = {Forbidden: 403, TooMuch: 429, Unavailable: 503}
PAGE_TYPES = {
    "html": "text/html",
    "js": "text/javascript",
    "css": "text/css",
    "svg": "image/svg+xml",
}

ROUTES = [
    route for part in (views, search, log, stream, actions, team, replay) for route in part.ROUTES
]
LOCAL_ROUTES = [
    route for part in (search, actions, replay, desktop, delegation) for route in part.LOCAL_ROUTES
]
"""These act on the machine that serves them."""


def build_api(callers: Callers, stopping: threading.Event) -> Litestar:
    turns = Turns("requests")

    # A guard, so that it runs before any of the body is read.
    def needs_token(connection: ASGIConnection[Any, Any, Any, Any], _: object) -> None:
        token = connection.headers.get("authorization", "").removeprefix("Bearer ")
        connection.state.caller = callers.holder_of(token)

    async def caller(request: Request[Any, Any, Any]) -> AsyncIterator[Caller]:
        with turns.of(request.state.caller):
            yield request.state.caller

    @get("/calendar.ics", sync_to_thread=True, media_type=actions.ICALENDAR)
    def feed(user: str, given: Annotated[str, Parameter(query="token")]) -> bytes:
        """The calendar feed, whose own token reads nothing else."""
        if not (reader := callers.reader_of_feed(user, given)):
            raise NotAuthorizedException("use the address from `deskstream actions calendar --url`")
        return reader.operations.calendar(user, user)

    local = isinstance(callers, Owner)
    guarded = Router(
        "/api",
        route_handlers=[*ROUTES, *(LOCAL_ROUTES if local else ())],
        guards=[needs_token],
        dependencies={"by": Provide(caller)},
        security=[{"token": []}],
    )
    described = OpenAPIConfig(
        "deskstream",
        metadata.version("deskstream"),
        use_handler_docstrings=True,
        components=Components(security_schemes={"token": SecurityScheme("http", scheme="bearer")}),
        render_plugins=[JsonRenderPlugin()],  # the others load their scripts from the network
        openapi_router=Router(
            "/api", route_handlers=[], guards=[needs_token], include_in_schema=False
        ),
    )
    state = {"callers": callers, "stopping": stopping, "streams": Turns("streams")}
    return Litestar(
        [guarded, feed, *(_page(callers) if isinstance(callers, Owner) else _joining(callers))],
        exception_handlers={Problem: _explain, HTTPException: _explain, Exception: _own_fault},
        request_max_body_size=MAX_BODY_BYTES,
        openapi_config=described,
        logging_config=None,
        state=State(state | {"replayer": replay.Replayer()}),
    )


def _page(owner: Owner) -> list[ControllerRouterHandler]:
    """Its files hold no data, and so need no token."""
    files = {file.name: file for file in (resources.files("deskstream.app") / "page").iterdir()}

    @get(["/", "/page/{name:str}"], sync_to_thread=False, include_in_schema=False)
    def page(name: str = "index.html") -> Response[bytes]:
        if name not in files:
            raise NotFoundException
        return Response(files[name].read_bytes(), media_type=PAGE_TYPES[name.rpartition(".")[2]])

    @post("/api/session", status_code=200, request_max_body_size=MAX_UNSIGNED_BYTES)
    async def session(body: bytes) -> str:
        """Gives the token for the ticket in a link from `deskstream open`, once."""
        if not owner.tickets.redeem(body.decode(errors="replace")):
            raise NotAuthorizedException("the link is used or too old; run `deskstream open`")
        return owner.token

    return [page, session]


def _joining(teammates: Teammates) -> list[ControllerRouterHandler]:
    @post(
        "/api/join", status_code=200, sync_to_thread=True, request_max_body_size=MAX_UNSIGNED_BYTES
    )
    def join(data: JoinRequest) -> Membership:
        """Gives a desktop its credentials for an invitation."""
        return teammates.members.enrol(data)

    return [join]


def _own_fault(request: Request[Any, Any, Any], error: Exception) -> Response[dict[str, str]]:
    logging.getLogger(__name__).error("%s failed", request.url.path, exc_info=error)
    return Response({"error": "deskstream failed; see its log"}, status_code=500)


def _explain(_: Request[Any, Any, Any], error: Exception) -> Response[dict[str, str]]:
    if not isinstance(error, HTTPException):
        return Response({"error": str(error)}, status_code=STATUS.get(type(error), 400))
    fields = error.extra if isinstance(error.extra, list) else []
    causes = "; ".join(f"`{field.get('key')}`: {field.get('message')}" for field in fields)
    return Response({"error": causes or error.detail}, status_code=error.status_code)
