"""Whether anything that a person's page shows has changed."""

from deskstream.infra.clickhouse import ClickHouse
from deskstream.schemas.results import DeadLetter, TeamHour
from deskstream.streams.sink import table_of
from deskstream.streams.topics import RESULTS

_SQL = " UNION ALL ".join(
    f"SELECT '{topic}', max(revision) FROM {table_of(kind)} WHERE revision > {{after:UInt64}}"
    + ("" if kind is TeamHour else " AND user = {user:String}")
    for topic, kind in RESULTS.items()
    if kind is not DeadLetter
)


def latest_revisions(store: ClickHouse, user: str, after: int) -> dict[str, int]:
    """For each topic that has one above `after`. The team's topic counts for everyone."""
    rows = store.raw(_SQL, {"user": user, "after": after}, "TSV").decode().splitlines()
    return {topic: int(revision) for topic, revision in map(str.split, rows) if int(revision)}
