"""Routes about action cards."""

import msgspec
from litestar import get, post

from deskstream.app.api.callers import By
from deskstream.app.decisions import Decisions
from deskstream.app.sharing import share_text
from deskstream.schemas.answers import Card, ShareRequest
from deskstream.schemas.views import Decide, Decided

ICALENDAR = "text/calendar"


@get("/actions", sync_to_thread=True)
def cards(by: By, user: str | None = None, status: str = "", key: str = "") -> list[Card]:
    """Cards, oldest first. `status` is a list with commas, and `key` the start of one."""
    return by.operations.cards(by.user, user or by.user, status.replace(",", " ").split(), key)


@post("/actions", status_code=200, sync_to_thread=True)
def share(by: By, data: ShareRequest) -> list[Card]:
    """Makes cards of a text."""
    by.charge(data.text.encode(errors="replace"))
    return share_text(by.operations, msgspec.structs.replace(by.settings, user=by.user), data)


@get("/calendar", sync_to_thread=True, media_type=ICALENDAR)
def calendar(by: By, user: str | None = None) -> bytes:
    """The confirmed events."""
    return by.operations.calendar(by.user, user or by.user)


@post("/actions/confirm", status_code=200, sync_to_thread=True)
def confirm(by: By, data: Decide) -> Decided:
    """Carries a card out on this machine, once, with `edits` to its slots."""
    decisions = Decisions(by.operations, by.settings, data.user or by.user)
    verdict = decisions.confirm(data.key, data.edits)
    return Decided(verdict.card.status, verdict.text)


@post("/actions/dismiss", status_code=200, sync_to_thread=True)
def dismiss(by: By, data: Decide) -> Decided:
    """Takes a card out of the inbox."""
    verdict = Decisions(by.operations, by.settings, data.user or by.user).dismiss(data.key)
    return Decided(verdict.card.status, verdict.text)


ROUTES = [cards, share, calendar]
LOCAL_ROUTES = [confirm, dismiss]
