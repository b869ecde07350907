"""Routes about this machine, which a team's server does not offer."""

from datetime import timedelta
from typing import Annotated

from litestar import get, post
from litestar.params import Parameter

from deskstream.agents.actions.kinds import KINDS
from deskstream.app.api.callers import By
from deskstream.app.client import Client
from deskstream.app.forgetting import clear_this_machine, erase
from deskstream.app.home import Home
from deskstream.app.sharing import sends
from deskstream.infra.errors import Problem
from deskstream.schemas.answers import Status
from deskstream.schemas.events import Forget
from deskstream.schemas.fields import FOREVER, utc_now
from deskstream.schemas.views import CardKind, ForgetRequest, Setting
from deskstream.streams.capture.control import Control
from deskstream.streams.catalogue import KIND_NAMED
from deskstream.streams.intake import checked


@get("/me", sync_to_thread=True)
def me(by: By) -> Setting:
    """Who asks, whom they may see, and the names of categories and of cards' slots."""
    # A desktop must not ask its team here, or the page could not pause while the team is away.
    return Setting(
        by.user,
        [by.user] if by.settings.membership else by.operations.people(by.user),
        by.settings.language,
        sends(by.settings),
        bool(by.settings.server or by.settings.membership),
        {name: kind.chinese for name, kind in KIND_NAMED.items()},
        {name: CardKind(k.label, k.required, k.optional) for name, k in KINDS.items()},
    )


@get("/capture", sync_to_thread=True)
def capture(by: By) -> Status:
    """Whether this desktop records, and what waits in its spool."""
    return Control(by.settings).status()


@post("/capture/pause", status_code=204, sync_to_thread=True)
def pause(by: By, minutes: Annotated[int, Parameter(ge=0, le=10**6)] = 0) -> None:
    """Records nothing for some `minutes`, or with none, until it is resumed."""
    Control(by.settings).pause(utc_now() + timedelta(minutes=minutes) if minutes else FOREVER)


@post("/capture/resume", status_code=204, sync_to_thread=True)
def resume(by: By) -> None:
    """Ends a pause."""
    Control(by.settings).resume()


@post("/forget", status_code=204, sync_to_thread=True)
def forget(by: By, data: ForgetRequest) -> None:
    """Removes a period for good, and answers once it has left the disk."""
    now = utc_now()
    if data.start >= (end := min(data.end, now)):
        raise Problem("`start` must be before `end`, and in the past")
    marker = checked(Forget(user=data.user or by.user, at=now, start=data.start, end=end))
    clear_this_machine(by.settings, marker)
    erase(by.operations, by.user, marker)


@get("/calendar/path", sync_to_thread=True, media_type="text/plain")
def calendar_path(by: By, user: str | None = None) -> str:
    """Where this server has the calendar feed, with the feed's own token."""
    return Client("", Home(by.settings).token()).calendar_url(user or by.user)


LOCAL_ROUTES = [me, capture, pause, resume, forget, calendar_path]
