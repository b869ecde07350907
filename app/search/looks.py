"""Search for a screen, or a region, that looks like a given one."""

from collections.abc import Iterator, Sequence

from deskstream.app.search.hits import Lead, lead_to
from deskstream.app.search.nearest import Near, nearest
from deskstream.app.search.scope import Scope
from deskstream.infra.errors import Problem
from deskstream.schemas.scenes import FRAME_DIMENSIONS, GRID_CELLS, REGION_DIMENSIONS
from deskstream.schemas.search import Match

LEAST_SCORE = 0.45

_WITHOUT_PIXELS = """
    SELECT timestamp, id, cosineDistance(global_vector, {wanted:Array(Int8)}) AS distance
    FROM stored_scenes WHERE %s AND empty(size) AND brings_news AND distance < 1
    ORDER BY distance LIMIT {count:UInt32}"""
_REGIONS = """
    SELECT timestamp, id, bbox, ocr_text, cosineDistance(vector, {wanted:Array(Int8)}) AS distance
    FROM (
        SELECT timestamp, id, vector, bbox, ocr_text FROM stored_scenes
        ARRAY JOIN region_instances.vector AS vector, region_instances.bbox AS bbox,
            region_instances.ocr_text AS ocr_text
        WHERE %s AND brings_news AND notEmpty(vector))
    ORDER BY distance, timestamp DESC LIMIT {count:UInt32}"""


def by_frame(scope: Scope, vector: list[int], count: int) -> Iterator[Lead]:
    """Text that came with no pixels is compared by its words alone."""
    _check(vector, FRAME_DIMENSIONS)
    found = nearest(scope, "frame_vectors", vector, count)
    if any(words := vector[GRID_CELLS:]):
        values = scope.values | {"wanted": [0] * GRID_CELLS + words, "count": count}
        found += scope.store.rows(Near, _WITHOUT_PIXELS % scope.where, values)
    return _leads(scope, found, "image")


def by_region(scope: Scope, vector: list[int], count: int) -> Iterator[Lead]:
    _check(vector, REGION_DIMENSIONS)
    values = scope.values | {"wanted": vector, "count": count}
    return _leads(scope, scope.store.rows(Near, _REGIONS % scope.where, values), "region")


def _check(vector: list[int], dimensions: int) -> None:
    if len(vector) != dimensions or not any(vector):
        raise Problem(f"that vector takes {dimensions} numbers, not all of them 0")


def _leads(scope: Scope, found: Sequence[Near], match: Match) -> Iterator[Lead]:
    found = [n for n in found if 1 - n.distance >= LEAST_SCORE and scope.holds(n.timestamp)]
    texts = scope.texts(near.timestamp for near in found)
    for near in found:
        if frame := texts.get(near.id):
            snippet = max((near.ocr_text or frame.text).split("\n"), key=len)
            lead = lead_to(frame, match, 1 - near.distance, snippet, [])
            lead.hit.bbox = near.bbox
            yield lead
