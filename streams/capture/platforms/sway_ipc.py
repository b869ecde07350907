"""sway's socket, and its tree of windows."""

import os
import re
import socket
import struct
from collections.abc import Iterator
from typing import TypeVar

import msgspec
from msgspec import Struct, field

from deskstream.infra.errors import Unavailable
from deskstream.streams.capture.desktop import MAX_TITLE, Area, Shown, Window
from deskstream.streams.catalogue import BROWSING, recognise

COMMAND, SUBSCRIBE, GET_TREE = 0, 2, 4
ANSWER_SECONDS = 5

T = TypeVar("T")

_HEADER = struct.Struct("=6sII")
_WEB_APP = re.compile(r"\w+-.+-(?:Default|Profile_\d+)")


class Connection:
    def __init__(self) -> None:
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.settimeout(ANSWER_SECONDS)
        try:
            self.socket.connect(os.environ["SWAYSOCK"])
        except OSError:
            self.socket.close()
            raise Unavailable("sway does not answer at SWAYSOCK; start capture inside it") from None

    def ask(self, kind: int, text: str, into: type[T]) -> T:
        payload = text.encode()
        return self.receive(into, after=_HEADER.pack(b"i3-ipc", len(payload), kind) + payload)

    def receive(self, into: type[T], after: bytes = b"") -> T:
        try:
            self.socket.sendall(after)
            body = self._read(_HEADER.unpack(self._read(_HEADER.size))[1])
        except OSError:
            raise Unavailable("sway has closed") from None
        return msgspec.json.decode(body.decode(errors="replace"), type=into)

    def _read(self, size: int) -> bytearray:
        data = bytearray()
        while len(data) < size:
            if not (more := self.socket.recv(size - len(data))):
                raise ConnectionResetError
            data += more
        return data


class Rect(Struct):
    x: int = 0
    y: int = 0
    width: int = 0
    height: int = 0

    def area(self, left: int = 0, top: int = 0) -> Area:
        left, top = left + self.x, top + self.y
        return Area(left, top, left + self.width, top + self.height)


class Node(Struct):
    id: int
    type: str
    rect: Rect
    name: str | None = None
    focused: bool = False
    visible: bool = False
    pid: int | None = None
    app_id: str | None = None
    window_properties: dict[str, object] = {}
    window_rect: Rect = field(default_factory=Rect)
    deco_rect: Rect = field(default_factory=Rect)
    fullscreen_mode: int = 0
    inhibit_idle: bool = False
    nodes: list["Node"] = []
    floating_nodes: list["Node"] = []

    def walk(self, floating: bool = False) -> Iterator[tuple["Node", bool]]:
        yield self, floating
        for child in self.nodes:
            yield from child.walk(floating)
        for child in self.floating_nodes:
            yield from child.walk(True)

    def views(self) -> list["Node"]:
        """From the bottom to the top."""
        views = [(bool(n.fullscreen_mode), up, n) for n, up in self.walk() if n.pid is not None]
        return [node for *_, node in sorted(views, key=lambda view: view[:2])]

    def window(self) -> Window:
        app = self.app_id or str(self.window_properties.get("class") or "Unknown")
        role = self.window_properties.get("window_role")
        is_browser = recognise(app, "").kind is BROWSING and not _WEB_APP.fullmatch(app)
        toolbar = (role == "browser" if role else is_browser) and not self.fullscreen_mode
        return Window(self.id, app, (self.name or "")[:MAX_TITLE], max(0, self.pid or 0), toolbar)

    def shown(self) -> Iterator[Shown]:
        """Its border and title bar, which lies above `rect`, and then its content."""
        outer = self.rect.area()
        yield Shown(Window(0, ""), outer._replace(top=outer.top - self.deco_rect.height))
        yield Shown(self.window(), self.window_rect.area(outer.left, outer.top))
