"""Time zones by their IANA names."""

from datetime import UTC, date, datetime, time
from functools import lru_cache
from zoneinfo import ZoneInfo

from deskstream.infra.errors import Problem


@lru_cache(maxsize=1024)
def zone_named(name: str) -> ZoneInfo:
    try:
        # Lower-case keys, such as `localtime`, mean something else on each machine.
        if name[:1].isupper():
            return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        pass
    raise Problem(f"unknown time zone {name[:60]!r}; use an IANA name such as Asia/Shanghai")


def start_of_day(day: date, zone: str) -> datetime:
    return datetime.combine(day, time(), zone_named(zone)).astimezone(UTC)


def today(zone: str) -> date:
    return datetime.now(zone_named(zone)).date()


def machine_zone() -> str:
    """Read afresh each time, since a laptop travels while capture runs."""
    import tzlocal

    try:
        tzlocal.reload_localzone()
        return zone_named(tzlocal.get_localzone_name() or "UTC").key
    except (KeyError, ValueError, Problem):
        raise Problem(
            "this machine's time zone has no IANA name; set `timezone` in config.yaml"
        ) from None
