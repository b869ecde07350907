"""The nearest vectors among those that a search may find."""

from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct

from deskstream.app.search.scope import Scope

EXACT_UP_TO = 20_000
"""Up to so many rows, comparing with each is as quick as the index."""
FROM_INDEX = 1000
"""The most that ClickHouse takes from it."""


class Near(Struct):
    timestamp: datetime
    id: str
    distance: float
    lines: list[int] = []
    bbox: list[int] = []
    ocr_text: str = ""


def nearest(
    scope: Scope, table: str, vector: Sequence[float], count: int, more: str = ""
) -> list[Near]:
    """The index knows no filters. So its answer stands only if enough of it passes them."""
    store, values = scope.store, scope.values | {"wanted": list(vector)}
    distance = "cosineDistance(vector, {wanted:Array(Float32)})"
    columns = f"timestamp, id{more}, {distance} AS distance"
    sql = f"SELECT count() FROM (SELECT 1 FROM {table} WHERE {scope.where} LIMIT {EXACT_UP_TO + 1})"
    if int(store.raw(sql, values, "TSV")) > EXACT_UP_TO:
        for taken in 2 * count, FROM_INDEX:
            sql = f"""
                SELECT * FROM (
                    SELECT user, application_name, window_title, {columns} FROM {table}
                    ORDER BY distance LIMIT {min(taken, FROM_INDEX)})
                WHERE {scope.where} ORDER BY distance LIMIT {count}"""
            if len(found := store.rows(Near, sql, values)) == count:
                return found
    sql = f"""
        SELECT {columns} FROM {table} WHERE {scope.where} ORDER BY distance LIMIT {count}
        SETTINGS query_plan_try_use_vector_search = 0"""
    return store.rows(Near, sql, values)
