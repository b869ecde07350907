"""Tokens that are derived from a person's own, and grant less."""

import hmac
import time

from deskstream.infra.ports import LOOPBACK

TICKET_SECONDS = 600


def feed_token(token: str, user: str) -> str:
    """Calendar programs keep their addresses in the open, so this one reads one feed only."""
    return _derived(token, f"calendar:{user}")


def page_link(port: int, token: str) -> str:
    """Signs one browser in, once. Links end up in histories, so the token is not in it."""
    return f"http://{LOOPBACK}:{port}/#ticket={_ticket(token, time.time_ns())}"


def is_same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), expected.encode())


class Tickets:
    """One from before this process is refused, since nothing says whether it was used."""

    def __init__(self, token: str) -> None:
        self._token, self._since, self._used = token, time.time_ns(), set[str]()

    def redeem(self, ticket: str) -> bool:
        digits = ticket.partition(".")[0]
        issued = int(digits) if digits.isdecimal() and len(digits) < 25 else 0
        fresh = issued >= max(self._since, time.time_ns() - TICKET_SECONDS * 10**9)
        if not fresh or ticket in self._used or not is_same(ticket, _ticket(self._token, issued)):
            return False
        self._used.add(ticket)
        return True


def _ticket(token: str, issued: int) -> str:
    return f"{issued}.{_derived(token, f'ticket:{issued}')}"


def _derived(token: str, purpose: str) -> str:
    return hmac.new(token.encode(), purpose.encode(), "sha256").hexdigest()[:32]
