"""Stops calls to a server that is down, and lets one through now and then to see."""

from dataclasses import dataclass

FAILURES_TO_TRIP = 2
FIRST_WAIT = 15
LONGEST_WAIT = 600
LONGEST_RETRY_AFTER = 6 * 3600


@dataclass
class Breaker:
    """Times are in seconds, on any steady clock."""

    failures: int = 0
    _shut_until: float = 0.0

    @property
    def tripped(self) -> bool:
        return self.failures >= FAILURES_TO_TRIP

    def shut(self, now: float) -> bool:
        return now < self._shut_until

    def admit(self, now: float) -> bool:
        if self.shut(now):
            return False
        if self.tripped:
            self._shut_until = now + self._wait()  # the others wait for this one's result
        return True

    def succeeded(self) -> None:
        self.failures, self._shut_until = 0, 0.0

    def failed(self, now: float, was_probe: bool, retry_after: float = 0) -> None:
        # Calls that were under way together are one failure, not many.
        self.failures += was_probe or not self.tripped
        wait = max(self._wait(), min(retry_after, LONGEST_RETRY_AFTER))
        self._shut_until = max(self._shut_until, now + wait)

    def _wait(self) -> float:
        doublings = min(self.failures - FAILURES_TO_TRIP, 10)
        return min(FIRST_WAIT * 2.0**doublings, LONGEST_WAIT) if self.tripped else 0
