"""Routes that find moments."""

from io import BytesIO
from typing import Annotated

import msgspec
from litestar import get, post
from litestar.params import Parameter

from deskstream.app.api.callers import By
from deskstream.schemas.search import Found, Opened, SearchRequest
from deskstream.schemas.views import Moment


@post("/search", status_code=200, sync_to_thread=True)
def search(by: By, data: SearchRequest) -> Found:
    """One person's moments, best first: by words and meaning, or like a frame or a region."""
    return by.operations.search(by.user, data)


@get("/scene", sync_to_thread=True)
def scene(
    by: By, at: Moment, frame: Annotated[str, Parameter(query="id")], user: str | None = None
) -> Opened:
    """A hit's frame, by its `at` and `id`: its lines and boxes, its picture and its analysis."""
    return by.operations.scene(by.user, user, at, frame)


@post("/search/vectors", status_code=200, sync_to_thread=True)
def vectors(body: bytes, region: str = "") -> dict[str, list[int]]:
    """The vectors to search with, for an image or its `region` (left, top, right, bottom)."""
    from deskstream.app.images import ask_for_the_like

    ask_for_the_like(request := SearchRequest(), BytesIO(body), region)
    fields = msgspec.structs.asdict(request)
    return {name: fields[name] for name in ("frame_vector", "region_vector")}


ROUTES = [search, scene]
LOCAL_ROUTES = [vectors]
