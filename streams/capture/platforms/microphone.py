"""Whether anything on this Linux machine is recording sound."""

from contextlib import suppress
from pathlib import Path

CARDS = Path("/proc/asound")
QUIET_SECONDS = 60
"""It only matters once the person might count as away."""


def in_call(idle_seconds: float, cards: Path = CARDS) -> bool:
    """Sound servers close the device when nobody listens. Bluetooth does not show here."""
    if idle_seconds >= QUIET_SECONDS:
        with suppress(OSError):
            streams = cards.glob("card*/pcm*c/sub*/status")
            return any("state: RUNNING" in status.read_text() for status in streams)
    return False
