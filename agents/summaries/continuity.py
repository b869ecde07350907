"""A 2-minute window's place in its day: how long the activity has lasted, and whether it is new."""

from datetime import timedelta

from deskstream.schemas.results import Summary2min, TaskStatus

GAP = timedelta(minutes=4)
"""Windows that end further apart than this have a gap between them."""
LONGEST_DAY = timedelta(hours=25)


def same_day(earlier: Summary2min, row: Summary2min) -> bool:
    return earlier.local_date == row.local_date and earlier.timezone == row.timezone


def place_in_day(row: Summary2min, previous: Summary2min | None) -> tuple[int, TaskStatus, bool]:
    """`duration_minutes`, `task_status` and `after_gap`."""
    if previous and not same_day(previous, row):
        previous = None
    after_gap = previous is not None and row.window_end - previous.window_end > GAP
    if not row.category_name:
        return 0, "end", after_gap
    minutes = 2
    status: TaskStatus = "start"
    if previous and previous.category_name[:1] == row.category_name[:1]:
        status = "continue"
        minutes += 0 if after_gap else previous.duration_minutes
    elif previous and previous.category_name and not after_gap:
        status = "switch"
    return minutes, "end" if row.ends_idle else status, after_gap
