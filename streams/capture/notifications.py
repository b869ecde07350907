"""Hands the desktop's notifications to the action planner, by listening on the session bus."""

import asyncio
import html
import logging
import re
from collections.abc import AsyncIterator

from deskstream.infra.settings import Settings
from deskstream.schemas.actions import MAX_TEXT
from deskstream.schemas.events import MAX_TITLE, Shared
from deskstream.schemas.fields import utc_now
from deskstream.streams.capture.control import Control
from deskstream.streams.privacy import Privacy

RECONNECT_SECONDS = 60
_MARKUP = re.compile(r"</?(?:b|i|u|a|img)\b[^<>]{0,2000}>")

log = logging.getLogger(__name__)


async def record_notifications(settings: Settings, control: Control) -> None:
    """Runs until cancelled. Pause and exclusions hold as they do for windows."""
    told = False
    while True:
        try:
            async for app, title, body in _notifications():
                event = Shared(
                    user=settings.user,
                    at=utc_now(),
                    timezone=settings.zone(),
                    via="notification",
                    app=app[:MAX_TITLE],
                    title=title[:MAX_TITLE],
                    text=html.unescape(_MARKUP.sub("", body[:MAX_TEXT])) or title[:MAX_TEXT],
                )
                privacy = Privacy(control.limits.current().exclude)
                if not control.paused() and privacy.clean(event):
                    await asyncio.to_thread(control.spool.put, [event])
        except Exception as error:  # the bus's library has no common base for its failures
            if not told:
                log.warning("Notifications are not read: %r", error)
            told = True
        await asyncio.sleep(RECONNECT_SECONDS)


async def _notifications() -> AsyncIterator[tuple[str, str, str]]:
    """The app, the summary and the body of each."""
    from jeepney import HeaderFields, MatchRule
    from jeepney.bus_messages import Monitoring
    from jeepney.io.asyncio import open_dbus_connection

    rule = MatchRule(type="method_call", interface="org.freedesktop.Notifications", member="Notify")
    async with await open_dbus_connection() as bus:
        await bus.send(Monitoring().BecomeMonitor([rule.serialise()]))
        while True:
            message = await bus.receive()
            if message.header.fields.get(HeaderFields.signature) == "susssasa{sv}i":
                yield message.body[0], message.body[3], message.body[4]
