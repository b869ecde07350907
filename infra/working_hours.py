"""Working hours as people write them, such as `Mon-Fri 09:00-18:00, Sat 10-13`."""

import re
from datetime import datetime
from functools import lru_cache

from deskstream.infra.errors import Problem

DAY, WEEK = 24 * 60, 7 * 24 * 60

_DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_DAY = rf"({'|'.join(_DAYS)})[a-z]{{0,6}}"
_CLOCK = r"([01]?\d|2[0-3]|24(?!:(?!00)))(?::([0-5]\d))?"
_PART = re.compile(rf"(?:{_DAY}(?: ?- ?{_DAY})? )?{_CLOCK} ?- ?{_CLOCK}")


def is_within(hours: str, local: datetime) -> bool:
    minute = local.weekday() * DAY + local.hour * 60 + local.minute
    return any((minute - start) % WEEK < length for start, length in read_hours(hours))


@lru_cache(maxsize=8)
def read_hours(text: str) -> list[tuple[int, int]]:
    """Each span's minute of the week, and its length. A part with no days has those before it."""
    spans, days, before = [], range(7), 0
    for part in re.split("[,;，；]", re.sub("[–—~]", "-", text.lower()).replace("：", ":")):
        if not (found := _PART.fullmatch(" ".join(part.split()))):
            raise Problem(
                f"the `hours` setting has {part.strip()!r:.40}; write Mon-Fri 09:00-18:00"
            )
        first, last, *clock = found.groups()
        if first:
            day = _DAYS.index(first)
            days = range(day, day + (_DAYS.index(last or first) - day) % 7 + 1)
        start, end = (int(hour) * 60 + int(minute or 0) for hour, minute in (clock[:2], clock[2:]))
        afternoon = not first and start < before <= 12 * 60 and len(clock[0]) == 1  # 9-12, 1-5
        before = start
        if afternoon or end <= start <= 12 * 60:
            raise Problem(f"the `hours` setting has {part.strip()!r}; use the 24-hour clock")
        spans += [(day * DAY + start, (end - start) % DAY or DAY) for day in days]
    return spans
