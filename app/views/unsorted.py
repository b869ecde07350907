"""Recent time that is on no task, by what it was spent on."""

from datetime import timedelta

from deskstream.infra.clickhouse import ClickHouse
from deskstream.schemas.fields import PRIVATE, utc_now
from deskstream.schemas.views import Unsorted
from deskstream.streams.selection import literal
from deskstream.streams.windows.spans import union

MAX_LISTED = 30

_SQL = f"""
    SELECT app, if(subject = '', title, subject) AS subject, any(category_name) AS category_name,
        round(sum(activity.seconds), 3) AS seconds, groupArray((start, end)) AS spans
    FROM activity
    WHERE user = {{user:String}} AND window_start >= %s AND basis IN ('catalogue', 'app')
        AND app != '{PRIVATE}'
    GROUP BY app, subject HAVING seconds >= 60 ORDER BY seconds DESC, subject LIMIT {MAX_LISTED}"""


def unsorted(store: ClickHouse, user: str, days: int) -> list[Unsorted]:
    since = literal(utc_now() - timedelta(days=days))
    found = store.rows(Unsorted, _SQL % since, {"user": user})
    for thing in found:
        thing.spans = union(thing.spans)
    return found
