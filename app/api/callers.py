"""Who holds a token, and how much they may ask of the API."""

import dataclasses
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, NamedTuple

from litestar.exceptions import NotAuthorizedException
from litestar.params import Dependency

from deskstream.app.client import Client
from deskstream.app.tokens import Tickets, feed_token, is_same
from deskstream.infra.errors import TooMuch
from deskstream.infra.settings import Settings
from deskstream.schemas.fields import utc_now
from deskstream.streams.privacy import Privacy
from deskstream.streams.rates import DEVICE_LIMIT, Meter
from deskstream.streams.signing import Sender

if TYPE_CHECKING:
    from deskstream.app.operations import Operations

MAX_AT_ONCE = 4
"""Requests of one member, and likewise their streams."""


class Caller(NamedTuple):
    user: str
    operations: "Client | Operations"
    settings: Settings
    privacy: Privacy
    meter: Meter | None = None

    def charge(self, body: bytes) -> None:
        """A body that starts under the minute's limit is taken, so any size gets through."""
        if self.meter and self.meter.add(self.user, body, utc_now())[0].exceeds(DEVICE_LIMIT):
            raise TooMuch("over the limit of events for this minute")


By = Annotated[Caller, Dependency(skip_validation=True)]


class Owner:
    """The person at this machine: the store's operator, or a member whose desktop this is."""

    def __init__(self, settings: Settings, operations: "Client | Operations", token: str) -> None:
        self.token, self.tickets = token, Tickets(token)
        self._caller = Caller(settings.user, operations, settings, Privacy(settings.exclude))

    def holder_of(self, token: str) -> Caller:
        if is_same(token, self.token):
            return self._caller
        raise NotAuthorizedException("send the home folder's `token` as a bearer token")

    def reader_of_feed(self, user: str, given: str) -> Caller | None:
        return self._caller if is_same(given, feed_token(self.token, user)) else None


class Teammates:
    def __init__(self, operations: "Operations") -> None:
        self.members, self._operations = operations.members(), operations
        self._privacy, self._meter = Privacy(), Meter()

    def holder_of(self, token: str) -> Caller:
        if sender := self.members.holder_of(token):
            return self._member(sender)
        raise NotAuthorizedException(
            "this device is revoked or unknown; run `deskstream leave`, and ask for an invitation"
        )

    def reader_of_feed(self, user: str, given: str) -> Caller | None:
        for sender in self.members.senders_of(user):
            if is_same(given, feed_token(self.members.token_of(sender), user)):
                return self._member(sender)
        return None

    def _member(self, sender: Sender) -> Caller:
        operations = dataclasses.replace(self._operations, device=sender.device)
        return Caller(sender.user, operations, operations.settings, self._privacy, self._meter)


Callers = Owner | Teammates


class Turns:
    """So that one member cannot take up every thread. Only the event loop uses this."""

    def __init__(self, what: str) -> None:
        self._what, self._under_way = what, Counter[str]()

    def check(self, caller: Caller) -> None:
        if caller.meter and self._under_way[caller.user] >= MAX_AT_ONCE:
            raise TooMuch(f"over the limit of {MAX_AT_ONCE} {self._what} at once")

    @contextmanager
    def of(self, caller: Caller) -> Iterator[None]:
        self.check(caller)
        self._under_way[caller.user] += 1
        try:
            yield
        finally:
            self._under_way[caller.user] -= 1
