"""Which of two confirmations of one card is carried out."""

from datetime import datetime, timedelta

CLAIM = timedelta(seconds=60)
"""How long a confirmation keeps other machines off its card."""


def may_claim(status: str, holder: str, since: datetime, device: str, now: datetime) -> bool:
    """On one machine a lock keeps commands apart, so a claim that is met there is a dead one's."""
    if status == "confirmed":
        return holder == device or now - since > CLAIM
    return status != "done"
