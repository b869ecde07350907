"""The tray icon on Linux: a StatusNotifierItem on the session bus."""

import asyncio
import html
import logging
import os
from functools import cache
from typing import Any

from jeepney import (
    DBusAddress,
    HeaderFields,
    MatchRule,
    MessageFlag,
    MessageType,
    message_bus,
    new_error,
    new_method_call,
    new_method_return,
    new_signal,
)
from jeepney.io.asyncio import open_dbus_connection
from PIL import Image

from deskstream.infra.errors import Unavailable
from deskstream.streams.capture.control import Control
from deskstream.streams.capture.tray import dbusmenu
from deskstream.streams.capture.tray.dbusmenu import Menu, Properties, Reply
from deskstream.streams.capture.tray.icons import icon
from deskstream.streams.capture.tray.view import Tray

INTERFACE, PATH = "org.kde.StatusNotifierItem", "/StatusNotifierItem"
WATCHER = "org.kde.StatusNotifierWatcher"
ICON_SIZES = (22, 48)

log = logging.getLogger(__name__)


async def show(control: Control) -> None:
    """Runs until the bus fails."""
    if not os.environ.get("DBUS_SESSION_BUS_ADDRESS"):
        raise Unavailable("there is no session bus")
    async with await open_dbus_connection() as bus:
        item = _Item(bus, Tray(control))
        jobs = [asyncio.create_task(job) for job in (item.serve(), item.follow())]
        try:
            ended, _ = await asyncio.wait(jobs, return_when=asyncio.FIRST_COMPLETED)
            ended.pop().result()
        finally:
            for job in jobs:
                job.cancel()
            await asyncio.gather(*jobs, return_exceptions=True)


@cache
def _pixmaps(state: str) -> list[tuple[int, int, bytes]]:
    """Each pixel is alpha, red, green, blue."""
    found = []
    for size in ICON_SIZES:
        *colours, alpha = icon(state, size).split()
        found.append((size, size, Image.merge("RGBA", (alpha, *colours)).tobytes()))
    return found


class _Item:
    def __init__(self, bus: Any, tray: Tray) -> None:
        self._bus, self._tray = bus, tray
        self._view = tray.view()
        self._menu = Menu(tray, self._view)

    async def serve(self) -> None:
        """A panel may start after us, or restart, and then knows nothing of us."""
        arrivals = MatchRule(type="signal", sender=message_bus.bus_name, member="NameOwnerChanged")
        arrivals.add_arg_condition(0, WATCHER)
        await self._bus.send(message_bus.AddMatch(arrivals))
        first_try = await self._register()
        while True:
            message = await self._bus.receive()
            kind, fields = message.header.message_type, message.header.fields
            if kind is MessageType.method_call:
                reply = self._reply(message)
                if not message.header.flags & MessageFlag.no_reply_expected:
                    await self._bus.send(reply)
            elif arrivals.matches(message) and message.body[2]:
                await self._register()
            elif kind is MessageType.error and fields[HeaderFields.reply_serial] == first_try:
                log.info("There is no tray yet; the icon will appear when a panel offers one")

    async def follow(self) -> None:
        item = DBusAddress(PATH, interface=INTERFACE)
        menu = DBusAddress(dbusmenu.PATH, interface=dbusmenu.INTERFACE)
        async for view in self._tray.changes(self._view):
            self._view = view
            self._menu.show(view)
            entries: Any = self._menu.entries(), []
            for signal in (
                *(new_signal(item, name) for name in ("NewIcon", "NewTitle", "NewToolTip")),
                new_signal(menu, "ItemsPropertiesUpdated", "a(ia{sv})a(ias)", entries),
                new_signal(menu, "LayoutUpdated", "ui", (self._menu.revision, 0)),
            ):
                await self._bus.send(signal)

    async def _register(self) -> int:
        watcher = DBusAddress("/StatusNotifierWatcher", WATCHER, WATCHER)
        call = new_method_call(watcher, "RegisterStatusNotifierItem", "s", (self._bus.unique_name,))
        serial: int = next(self._bus.outgoing_serial)
        await self._bus.send(call, serial=serial)
        return serial

    def _reply(self, call: Any) -> Any:
        fields = call.header.fields
        try:
            reply = self._answer(fields[HeaderFields.path], fields[HeaderFields.member], call.body)
        except (KeyError, TypeError, ValueError):
            return new_error(call, "org.freedesktop.DBus.Error.InvalidArgs", "s", ("not here",))
        if reply is None:
            return new_error(call, "org.freedesktop.DBus.Error.UnknownMethod", "s", ("not here",))
        return new_method_return(call, *reply)

    def _answer(self, path: str, method: str, arguments: tuple[Any, ...]) -> Reply | None:
        if path not in (PATH, dbusmenu.PATH):
            return None
        properties = self._properties() if path == PATH else dbusmenu.PROPERTIES
        match method, arguments:
            case "GetAll", (_,):
                return "a{sv}", (properties,)
            case "Get", (_, name):
                return "v", (properties[name],)
            # Not `Activate`: some panels open the menu on a left click only when that fails.
            case "Ping" | "ContextMenu" | "SecondaryActivate" | "Scroll", _:
                return None, ()
        return self._menu.answer(method, arguments) if path == dbusmenu.PATH else None

    def _properties(self) -> Properties:
        state, label, _ = self._view
        unused_names = ("IconName", "IconThemePath", "OverlayIconName", "AttentionIconName")
        return {
            "Category": ("s", "ApplicationStatus"),
            "Id": ("s", "deskstream"),
            "Title": ("s", f"deskstream: {label}"),
            "Status": ("s", "Active"),  # panels hide a passive item
            "WindowId": ("i", 0),
            "IconPixmap": ("a(iiay)", _pixmaps(state)),
            "ToolTip": ("(sa(iiay)ss)", ("", [], "deskstream", html.escape(label, quote=False))),
            "ItemIsMenu": ("b", True),
            "Menu": ("o", dbusmenu.PATH),
            **dict.fromkeys(unused_names, ("s", "")),
            **dict.fromkeys(("OverlayIconPixmap", "AttentionIconPixmap"), ("a(iiay)", [])),
        }
