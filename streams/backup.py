"""The archive, a page at a time, for exports and backups."""

import msgspec

from deskstream.infra.clickhouse import ClickHouse
from deskstream.infra.errors import Problem
from deskstream.schemas.answers import Page
from deskstream.schemas.events import Event, Forget
from deskstream.streams.archive import TABLES, Archive
from deskstream.streams.forgotten import Forgotten

PAGE_ROWS = {"events": 10_000, "frames": 100, "plan_events": 5000}

_Cursor = tuple[int, int, str, int, int]
"""The table's number, and then the last row's slot, user, start and id."""


def page_of(store: ClickHouse, user: str, after: str) -> Page:
    """With no user, everyone's. Tasks, labels and rulings come first, as they bear on the rest."""
    try:
        number, slot, name, start, id = msgspec.json.decode(after or '[0,0,"",-1,0]', type=_Cursor)
        table = TABLES[number]
    except (msgspec.DecodeError, IndexError):
        raise Problem("`after` must be the `next` of the page before") from None
    slots = "slot" if table == "events" else "0"
    order = f"{'slot, ' * (table == 'events')}user, start, id"
    sql = f"""
        SELECT concat('[', toJSONString(CAST(({number}, {slots}, user,
            toUnixTimestamp64Milli(start), id), 'Tuple(UInt8, UInt32, String, Int64, UInt64)')),
            ',', body, ']')
        FROM {table} FINAL
        WHERE {{user:String}} IN ('', user) AND {slots} >= {{slot:UInt32}}
            AND ({slots}, user, toUnixTimestamp64Milli(start), id)
                > ({{slot:UInt32}}, {{name:String}}, {{start:Int64}}, {{id:UInt64}})
            AND {"1" if table == "events" else "user >= {name:String}"}
        ORDER BY {order} LIMIT {PAGE_ROWS[table]}"""
    values = {"user": user, "slot": slot, "name": name, "start": start, "id": id}
    rows = store.documents(tuple[_Cursor, Event], sql, values)
    following: _Cursor | None = rows[-1][0] if rows else None
    if len(rows) < PAGE_ROWS[table]:
        following = (number + 1, 0, "", -1, 0) if number + 1 < len(TABLES) else None
    kept = Forgotten(Archive(store).rulings(Forget)).kept([event for _, event in rows])
    return Page(list(kept), msgspec.json.encode(following).decode() if following else "")
