"""Who holds a token, and how much they may ask of the API."""

import dataclasses
import hmac
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from litestar.exceptions import NotAuthorizedException

from deskstream.app.operations import Operations
from deskstream.app.team.members import Members
from deskstream.app.tokens import feed_token
from deskstream.infra.errors import TooMuch
from deskstream.schemas.fields import utc_now
from deskstream.streams.privacy import Privacy
from deskstream.streams.rates import DEVICE_LIMIT, Meter
from deskstream.streams.signing import Sender

MAX_AT_ONCE = 4
"""Requests of one member."""


class Caller(NamedTuple):
    user: str
    operations: Operations
    privacy: Privacy
    meter: Meter | None = None

    def charge(self, body: bytes) -> None:
        """A body that starts under the minute's limit is taken, so any size gets through."""
        if self.meter and self.meter.add(self.user, body, utc_now())[0].exceeds(DEVICE_LIMIT):
            raise TooMuch("over the limit of events for this minute")


class Callers:
    def __init__(self, operations: Operations, operator_token: str | None) -> None:
        """With no operator's token, only a team's members get in."""
        settings = operations.settings
        self.members = Members(settings, operations.store, operations.append)
        self._operator = Caller(settings.user, operations, Privacy(settings.exclude))
        self._token = operator_token
        self._privacy, self._meter, self._under_way = Privacy(), Meter(), Counter[str]()

    def holder_of(self, token: str) -> Caller:
        if self._token:
            if _same(token, self._token):
                return self._operator
            raise NotAuthorizedException("send the home folder's `token` as a bearer token")
        if sender := self.members.holder_of(token):
            return self._member(sender)
        raise NotAuthorizedException(
            "this device is revoked or unknown; run `deskstream leave`, and ask for an invitation"
        )

    def reader_of_feed(self, user: str, given: str) -> Caller:
        if self._token:
            if _same(given, feed_token(self._token, user)):
                return self._operator
        else:
            for sender in self.members.senders_of(user):
                if _same(given, feed_token(self.members.token_of(sender), user)):
                    return self._member(sender)
        raise NotAuthorizedException("use the address from `deskstream actions calendar --url`")

    @contextmanager
    def turn_of(self, caller: Caller) -> Iterator[None]:
        """So that one member cannot take up every thread. Only the event loop calls this."""
        if caller.meter and self._under_way[caller.user] >= MAX_AT_ONCE:
            raise TooMuch(f"over the limit of {MAX_AT_ONCE} requests at once")
        self._under_way[caller.user] += 1
        try:
            yield
        finally:
            self._under_way[caller.user] -= 1

    def _member(self, sender: Sender) -> Caller:
        operations = dataclasses.replace(self._operator.operations, device=sender.device)
        return Caller(sender.user, operations, self._privacy, self._meter)


def _same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(), expected.encode())
