"""Reads the screen on GNOME and KDE under Wayland, where only watchers know what has the focus.

A picture is held until the watchers have told whose it is, and is dropped if that is private.
"""

import asyncio
import logging
import secrets
from collections.abc import Sequence
from contextlib import closing, suppress
from datetime import timedelta
from pathlib import Path
from typing import NoReturn
from urllib.parse import unquote, urlsplit

import numpy as np

from deskstream.infra.settings import Settings
from deskstream.schemas.events import Event, Focus, Screen
from deskstream.schemas.fields import EPOCH, PRIVATE, utc_now
from deskstream.streams.activitywatch.watchers import Watchers
from deskstream.streams.capture.control import Control
from deskstream.streams.capture.desktop import NoPixels, Pixels, Window
from deskstream.streams.capture.incognito import needs_a_look
from deskstream.streams.capture.reader import Reader
from deskstream.streams.capture.reading.lines import Line
from deskstream.streams.privacy import Privacy

EVERY = timedelta(seconds=15)
MARGIN = timedelta(seconds=1)
"""Watchers look once a second, so a window has to have had the focus that long on both sides."""
ANSWER_SECONDS = 120
"""The first time, the desktop asks the person."""
REFUSED_SECONDS = 3600
PORTAL = "org.freedesktop.portal"

log = logging.getLogger(__name__)


def screenshot() -> Pixels:
    from jeepney import DBusAddress, DBusErrorResponse, MatchRule, message_bus, new_method_call
    from jeepney.io.blocking import open_dbus_connection
    from jeepney.wrappers import unwrap_msg
    from PIL import Image

    portal = DBusAddress(
        "/org/freedesktop/portal/desktop", f"{PORTAL}.Desktop", f"{PORTAL}.Screenshot"
    )
    options = {"handle_token": ("s", f"t{secrets.token_hex(4)}"), "interactive": ("b", False)}
    rule = MatchRule(type="signal", interface=f"{PORTAL}.Request", member="Response")
    try:
        with open_dbus_connection() as bus, bus.filter(rule) as answers:
            bus.send_and_get_reply(message_bus.AddMatch(rule))
            call = new_method_call(portal, "Screenshot", "sa{sv}", ("", options))
            unwrap_msg(bus.send_and_get_reply(call, timeout=ANSWER_SECONDS))
            code, results = bus.recv_until_filtered(answers, timeout=ANSWER_SECONDS).body
    except (KeyError, OSError, DBusErrorResponse) as error:
        raise NoPixels(f"no screenshot portal answers ({error!r:.80}); install yours") from None
    if code:
        raise NoPixels("screenshots are refused; allow them in the desktop's privacy settings")
    file = Path(unquote(urlsplit(results.get("uri", ("s", ""))[1]).path))
    try:
        with Image.open(file) as image:
            return np.ascontiguousarray(np.asarray(image.convert("RGB"))[:, :, ::-1])
    except (OSError, SyntaxError) as error:
        raise NoPixels(f"the portal's picture cannot be read ({error!s:.80})") from None
    finally:
        with suppress(OSError):
            file.unlink()  # the portal leaves it, with nothing blanked


async def read_through_portal(settings: Settings, control: Control, watchers: Watchers) -> NoReturn:
    privacy, told = Privacy(settings.exclude), asyncio.Queue[Sequence[Event]]()
    watchers.on_recorded = told.put_nowait
    asked, taken, pixels, spans = EPOCH, EPOCH, None, list[Focus]()

    def allowed(lines: list[Line]) -> bool:
        """Other windows cannot be blanked, so one that names itself spoils the picture."""
        texts = [line.text for line in lines]
        return not (
            privacy.excludes_page("firefox", texts) or any(privacy.excludes(t, t) for t in texts)
        )

    with closing(Reader(settings, privacy, lambda event: control.spool.put([event]))) as reader:
        while True:
            spans = [
                *spans[-50:],
                *(event for event in await told.get() if isinstance(event, Focus)),
            ]
            privacy.exclude(control.limits.current().exclude)
            if not spans:
                continue
            if pixels is not None and spans[-1].end >= taken + MARGIN:
                # It was taken at some time between the question and the answer.
                around = [s for s in spans if s.start < taken + MARGIN and asked - MARGIN < s.end]
                if len({(s.app, s.title) for s in around}) == 1 and _is_public(focus := around[0]):
                    names = ("user", "device", "timezone", "app", "title", "url")
                    screen = Screen(at=taken, text="", **{n: getattr(focus, n) for n in names})
                    reader.record(screen, pixels, allowed)
                pixels = None
            recent = utc_now() - spans[-1].end < 2 * EVERY and _is_public(spans[-1])
            due = pixels is None and utc_now() - taken > EVERY and told.empty()
            if due and recent and reader.ready and not control.paused():
                asked = utc_now()
                try:
                    pixels, taken = await asyncio.to_thread(screenshot), utc_now()
                except NoPixels as problem:
                    log.warning("Only the focus is recorded: %s", problem)
                    taken = utc_now() + timedelta(seconds=REFUSED_SECONDS)


def _is_public(focus: Focus) -> bool:
    """Only its own watcher, which also gives the URL, can vouch for a window of Chromium."""
    return focus.app != PRIVATE and bool(focus.url or not needs_a_look(Window(0, focus.app)))
