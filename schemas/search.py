"""What a search asks for, and what it finds."""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

from deskstream.schemas.events import Screen
from deskstream.schemas.results import ImageAnalysisResult
from deskstream.schemas.scenes import FRAME_DIMENSIONS, REGION_DIMENSIONS
from deskstream.schemas.views import Picture

MAX_QUERY = 500
MAX_HITS = 100

Part = Annotated[int, Meta(ge=-127, le=127)]
Mode = Literal["both", "words", "meaning"]
Match = Literal["words", "meaning", "image", "region"]


class SearchRequest(Struct, kw_only=True):
    """Takes a `query`, or vectors. Times are as a person types them."""

    query: str = ""
    mode: Mode = "both"
    frame_vector: Annotated[list[Part], Meta(max_length=FRAME_DIMENSIONS)] = []
    region_vector: Annotated[list[Part], Meta(max_length=REGION_DIMENSIONS)] = []
    user: str | None = None
    start: str = ""
    end: str = ""
    app: str = ""
    title: str = ""
    task: str = ""
    limit: Annotated[int, Meta(ge=1, le=MAX_HITS)] = 20


class Hit(Struct, kw_only=True):
    at: datetime
    until: datetime
    """The last frame that was found to show the same."""
    timezone: str
    app: str
    title: str
    snippet: str
    match: Match
    score: float
    id: str
    """Of the frame at `at`."""
    marks: list[str] = []
    """The text that matched."""
    bbox: list[int] = []
    """The region that matched."""


class Found(Struct):
    hits: list[Hit]
    meaning: Literal["on", "no model", "damaged model", "catching up", "not asked"] = "not asked"


class Opened(Struct):
    screen: Screen
    picture: Picture | None
    analysis: ImageAnalysisResult
    """With a vector for every region."""
