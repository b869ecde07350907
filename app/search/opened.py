"""A hit's frame, with all that is known of it."""

from datetime import datetime

from deskstream.app.views.day import screens
from deskstream.infra.clickhouse import ClickHouse
from deskstream.infra.errors import Problem
from deskstream.schemas.fields import TICK
from deskstream.schemas.results import ImageAnalysisResult
from deskstream.schemas.search import Opened
from deskstream.streams.sink import Sink


def opened(store: ClickHouse, user: str, at: datetime, wanted: str) -> Opened:
    from deskstream.agents.scenes.vectors import region_vector

    found = screens(store, user, span := (at, at + TICK))
    rows = Sink(store).during(ImageAnalysisResult, {user: [span]}, "timestamp")
    row = next((row for row in rows if row.id == wanted and not row.deleted), None)
    screen = next((screen for screen in found.screens if f"{screen.id:016x}" == wanted), None)
    if not (row and screen):
        raise Problem("there is no such frame; it may have been forgotten")
    for region in row.region_instances:
        region.vector = region_vector(region, screen)
    return Opened(screen, next((p for p in found.pictures if p.device == screen.device), None), row)
