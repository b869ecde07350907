"""Routes that append to the log, or read it."""

import msgspec
from litestar import get, post

from deskstream.app.api.callers import By
from deskstream.app.sharing import as_chosen
from deskstream.infra.errors import Problem
from deskstream.schemas.answers import Page
from deskstream.schemas.directory import Directory
from deskstream.schemas.events import DirectoryEdit, Event, Refused
from deskstream.schemas.fields import utc_now
from deskstream.schemas.views import Moment
from deskstream.streams.intake import read_batch


@post("/events", status_code=200, sync_to_thread=True)
def submit(by: By, body: bytes) -> list[Refused]:
    """Appends JSON Lines with every field. Gives the refused lines, once the rest are safe."""
    by.charge(body)
    events = read_batch(body, by.user, utc_now(), "api")
    by.operations.submit(by.user, as_chosen(by.settings, filter(by.privacy.clean, events)))
    return [event for event in events if isinstance(event, Refused)]


@get("/events", sync_to_thread=True)
def events(by: By, user: str | None = None, after: str = "") -> Page:
    """A page of the archive, and the `next` to pass as `after`."""
    return by.operations.events(by.user, user, after)


@post("/restore", status_code=204, sync_to_thread=True)
def restore(by: By, body: bytes) -> None:
    """Archives the lines of a backup."""
    try:
        by.operations.restore(by.user, msgspec.json.Decoder(Event).decode_lines(body))
    except msgspec.DecodeError as error:
        raise Problem(f"not the lines of a backup ({error})") from None


@get("/erased", sync_to_thread=True)
def is_erased(by: By, asked: Moment, user: str | None = None) -> bool:
    """Whether the `forget` event whose `at` is `asked` has been carried out."""
    return by.operations.is_erased(by.user, user or by.user, asked)


@post("/settle", status_code=204, sync_to_thread=True)
def settle(by: By) -> None:
    """Answers once rules have written every window that has ended."""
    by.operations.settle(by.user)


@get("/directory", sync_to_thread=True)
def directory(by: By, user: str | None = None) -> Directory:
    """A person's tasks and behaviors, or with `@team`, the team's."""
    return by.operations.directory(by.user, user or by.user)


@post("/directory", status_code=204, sync_to_thread=True)
def edit_directory(by: By, data: DirectoryEdit) -> None:
    """Applies one edit, or says why it does not fit."""
    by.charge(msgspec.json.encode(data))
    by.operations.edit_directory(by.user, data)


ROUTES = [submit, events, restore, is_erased, settle, directory, edit_directory]
