"""What a delegated task needs of the rest of deskstream. It acts as the person, no more."""

from collections.abc import Sequence
from typing import Protocol

from deskstream.schemas.events import Event


class Desk(Protocol):
    """Each may raise `Problem`, and is called on a thread."""

    def report(self, day: str, week: bool) -> str: ...

    def search(self, query: str) -> str: ...

    def sql(self, query: str) -> str: ...

    def propose(self, text: str) -> str: ...

    def publish(self, events: Sequence[Event]) -> None: ...

    def tokens_today(self) -> int: ...

    def tell(self, text: str) -> None:
        """A line for whoever watches the run."""
