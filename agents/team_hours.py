"""What the team may see of each hour: time on its own tasks, and text only if that is shared."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from deskstream.agents.choices import latest_choices
from deskstream.agents.directory import History, named
from deskstream.schemas.directory import Directory
from deskstream.schemas.events import Choices, TeamTasks
from deskstream.schemas.fields import OTHER, PRIVATE, TEAM, TICK, Cause, Span
from deskstream.schemas.results import Summary1h, TeamHour, TeamShare
from deskstream.streams.archive import Archive
from deskstream.streams.sink import Sink

_TEXT = ("achievements", "task_chain", "key_output", "blockers", "next_direction")


def changed_team_hours(
    archive: Archive, sink: Sink, hours: Sequence[Summary1h], cause: Cause | None = None
) -> list[TeamHour]:
    """Those that differ from the stored ones, each with the revision that it replaces."""
    if not hours:
        return []
    spans: dict[str, Span] = {}
    for hour in hours:
        start, end = spans.get(hour.user, (hour.window_start, hour.window_start))
        spans[hour.user] = min(start, hour.window_start), max(end, hour.window_start + TICK)
    standing = archive.standing([*spans, TEAM], Choices, TeamTasks)
    tasks = History(standing[TEAM]).team
    stored = sink.during(TeamHour, {user: [span] for user, span in spans.items()})
    old_rows = {row.dedup_key: row for row in stored}
    changed = []
    for hour in hours:
        choices = latest_choices(standing[hour.user])
        row = _team_hour(hour, tasks, bool(choices and choices.share))
        old = old_rows.get(row.dedup_key)
        row.revision, row.cause = old.revision if old else 0, cause or hour.cause
        if replace(row, cause=old.cause) != old if old else not row.deleted:
            changed.append(row)
    return changed


def _team_hour(hour: Summary1h, tasks: Directory, shared: bool) -> TeamHour:
    milliseconds = Counter[str]()
    for share in (*hour.time_distribution, *hour.miscellaneous):
        task = share.label != PRIVATE and named(tasks.tasks, share.label)
        milliseconds[task.name if task else OTHER] += round(share.minutes * 60_000)
    return TeamHour(
        dedup_key=f"{hour.user}|team|{hour.window_start.isoformat()[:19]}Z",
        deleted=hour.deleted,
        user=hour.user,
        window_start=hour.window_start,
        window_end=hour.window_end,
        timezone=hour.timezone,
        local_date=hour.local_date,
        active_seconds=hour.active_seconds,
        observed_seconds=round(hour.active_seconds + hour.idle_seconds, 3),
        time=[TeamShare(name, ms / 1000) for name, ms in milliseconds.most_common()],
        shared=shared and not hour.deleted,
        provisional=hour.provisional,
        **{name: getattr(hour, name) for name in _TEXT if shared},
    )
