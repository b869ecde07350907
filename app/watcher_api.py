"""The part of ActivityWatch's HTTP API that its watchers write to.

They send no token, so no route gives back anything that was recorded.
"""

import logging
import re
import socket
from datetime import timedelta
from typing import Annotated, Any

import msgspec
from litestar import Litestar, Request, Response, get, post
from litestar.config.cors import CORSConfig
from litestar.connection import ASGIConnection
from litestar.exceptions import HTTPException, PermissionDeniedException
from litestar.params import Parameter

from deskstream.app.http_server import serve_http
from deskstream.infra.errors import Problem, Unavailable
from deskstream.infra.ports import LOOPBACK
from deskstream.streams.activitywatch.buckets import decode
from deskstream.streams.activitywatch.watchers import Watchers
from deskstream.streams.intake import MAX_SPAN

MAX_BODY_BYTES = 1 << 20

_OWN_HOST = re.compile(r"(?:127\.0\.0\.1|localhost)(?::\d+)?", re.I)
_EXTENSION = re.compile(r"(?:(?:chrome|moz|safari-web)-extension|app)://[\w.-]+")

log = logging.getLogger(__name__)

AnyRequest = Request[Any, Any, Any]
BucketId = Annotated[str, Parameter(max_length=400)]
Pulse = Annotated[float, Parameter(ge=0, le=MAX_SPAN.total_seconds())]


class _NewBucket(msgspec.Struct):
    type: Annotated[str, msgspec.Meta(max_length=200)]


async def serve_watchers(watchers: Watchers, listener: socket.socket) -> None:
    """Runs until cancelled."""
    port = listener.getsockname()[1]
    log.info("Recording what ActivityWatch's watchers send to http://%s:%d", LOOPBACK, port)
    await serve_http(build_watcher_api(watchers), listener)


def build_watcher_api(watchers: Watchers) -> Litestar:
    @get("/api/0/info")
    async def info() -> dict[str, object]:
        host = socket.gethostname()
        return {"hostname": host, "device_id": host, "version": "deskstream", "testing": False}

    @post("/api/0/buckets/{bucket:str}")
    async def create(bucket: BucketId, request: AnyRequest) -> Response[bytes]:
        found = decode(msgspec.json.Decoder(_NewBucket), await request.body())
        return Response(b"", status_code=200 if watchers.live.create(bucket, found.type) else 304)

    @post("/api/0/buckets/{bucket:str}/heartbeat")
    async def heartbeat(bucket: BucketId, pulsetime: Pulse, request: AnyRequest) -> Response[bytes]:
        body = await request.body()
        watchers.report(bucket, [body], timedelta(seconds=pulsetime))
        # Clients expect an event. ActivityWatch's merged one would tell when the last began.
        return Response(body, status_code=200, media_type="application/json")

    @post("/api/0/buckets/{bucket:str}/events", status_code=200)
    async def insert(bucket: BucketId, request: AnyRequest) -> list[object]:
        body = await request.body()
        events = [body]
        if body.lstrip().startswith(b"["):
            events = [bytes(raw) for raw in decode(msgspec.json.Decoder(list[msgspec.Raw]), body)]
        watchers.report(bucket, events, timedelta())
        return []

    return Litestar(
        [info, create, heartbeat, insert],
        guards=[_refuse_web_pages],
        cors_config=CORSConfig(allow_origins=[], allow_origin_regex=_EXTENSION.pattern),
        exception_handlers={Problem: _explain, HTTPException: _explain},
        request_max_body_size=MAX_BODY_BYTES,
        openapi_config=None,
        logging_config=None,
    )


def _refuse_web_pages(connection: ASGIConnection[Any, Any, Any, Any], _: object) -> None:
    """A page sends its origin, or reaches loopback under a host name of its own."""
    origin = connection.headers.get("origin")
    if not _OWN_HOST.fullmatch(connection.headers.get("host", "")):
        raise PermissionDeniedException(f"unknown host; call {LOOPBACK} or localhost")
    if origin is not None and not _EXTENSION.fullmatch(origin):
        raise PermissionDeniedException("web pages may not report; use a watcher or an extension")


def _explain(_: AnyRequest, error: Exception) -> Response[dict[str, str]]:
    status, message = 503 if isinstance(error, Unavailable) else 400, str(error)
    if isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
    if status in (404, 405):
        message = "deskstream only takes events here; read them with `deskstream report`"
    return Response({"message": message}, status_code=status)
