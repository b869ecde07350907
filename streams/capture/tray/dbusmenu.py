"""A flat menu, as com.canonical.dbusmenu describes it. Entry 0 is the root."""

from collections.abc import Sequence
from typing import Any

from deskstream.streams.capture.tray.view import Tray, View

INTERFACE = "com.canonical.dbusmenu"
PATH = "/MenuBar"

Properties = dict[str, tuple[str, Any]]
Reply = tuple[str | None, tuple[Any, ...]]
"""A signature and a body."""

PROPERTIES: Properties = {
    "Version": ("u", 3),
    "TextDirection": ("s", "ltr"),
    "Status": ("s", "normal"),
    "IconThemePath": ("as", []),
}


class Menu:
    def __init__(self, tray: Tray, view: View) -> None:
        self._tray = tray
        self.revision = 0
        self.show(view)

    def show(self, view: View) -> None:
        self.revision += 1
        self._entries = dict(enumerate(view.menu, 1))

    def answer(self, method: str, arguments: tuple[Any, ...]) -> Reply | None:
        """None for a call that the interface does not have."""
        match method, arguments:
            case "GetLayout", (parent, depth, names):
                below = self._entries if parent == 0 and depth else ()
                children: Any = [("(ia{sv}av)", (n, self.properties(n, names), [])) for n in below]
                layout = parent, self.properties(parent, names), children
                return "u(ia{sv}av)", (self.revision, layout)
            case "GetGroupProperties", (numbers, names):
                known = [n for n in (0, *self._entries) if n in numbers or not numbers]
                return "a(ia{sv})", ([(n, self.properties(n, names)) for n in known],)
            case "GetProperty", (number, name):
                return "v", (self.properties(number)[name],)
            case "Event", (number, event, _, _):
                self._happened(number, event)
                return None, ()
            case "EventGroup", (events,):
                for number, event, _, _ in events:
                    self._happened(number, event)
                return "ai", ([],)
            case "AboutToShow", (_,):
                return "b", (False,)
            case "AboutToShowGroup", (_,):
                return "aiai", ([], [])
        return None

    def entries(self) -> list[tuple[int, Properties]]:
        return [(number, self.properties(number)) for number in self._entries]

    def properties(self, number: int, names: Sequence[str] = ()) -> Properties:
        found: Properties = {"children-display": ("s", "submenu")}
        if number:
            text, enabled = self._entries[number]
            # A single underscore would mark the next letter as a shortcut.
            found = {"label": ("s", text.replace("_", "__")), "enabled": ("b", enabled)}
        return {name: value for name, value in found.items() if name in names or not names}

    def _happened(self, number: int, event: str) -> None:
        if event == "clicked" and number in self._entries:
            self._tray.choose(self._entries[number][0])
