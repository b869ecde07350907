"""What rules can tell of a frame: the state of its interface, and what the person is likely at."""

import re

from deskstream.schemas.events import Screen
from deskstream.streams import catalogue
from deskstream.streams.catalogue import Kind, recognise

_PASSWORD = re.compile(r"pass(?:word|phrase)|密码", re.I)
_TROUBLE = re.compile(r"error|fail|could ?n.t|can ?not|can.t|unable|错误|失败|无法", re.I)
_FILES = re.compile(r"^(?:save|open)(?: as| file)?\b|^(?:另存为|保存|打开)", re.I)
DIALOG_LINES = 8
"""A window with a button and no more lines than this is itself a dialog."""

INTENTS = {
    "sign-in form": "sign in",
    "error dialog": "deal with an error",
    "file dialog": "choose a file",
    "dialog": "answer a dialog",
    "form": "fill in a form",
}
_BY_KIND: dict[Kind | None, tuple[str, str]] = {
    catalogue.CODING: ("editor", "write code"),
    catalogue.TERMINAL: ("terminal", "run commands"),
    catalogue.CODE_REVIEW: ("page", "review code"),
    catalogue.DOCUMENTS: ("document", "work on a document"),
    catalogue.DATA: ("table", "work with data"),
    catalogue.SLIDES: ("slides", "work on slides"),
    catalogue.DESIGN: ("canvas", "design"),
    catalogue.CHAT: ("conversation", "exchange messages"),
    catalogue.ASSISTANTS: ("conversation", "ask an assistant"),
    catalogue.EMAIL: ("mail", "handle mail"),
    catalogue.MEETINGS: ("meeting", "attend a meeting"),
    catalogue.PLANNING: ("page", "plan work"),
    catalogue.MEDIA: ("player", "watch or listen"),
    **dict.fromkeys((catalogue.READING, catalogue.BROWSING, catalogue.SOCIAL), ("page", "read")),
}


def interpretation(screen: Screen) -> tuple[str, str]:
    """A state and an intent, as stable English tokens. Empty where rules cannot tell."""
    if state := state_of_controls(screen):
        return state, INTENTS[state]
    return _BY_KIND.get(recognise(screen.app, screen.title, screen.url).kind, ("", ""))


def state_of_controls(screen: Screen) -> str:
    if not screen.shapes:
        return ""
    fields = [shape for shape in screen.shapes if shape.type == "field"]
    if any(_PASSWORD.search(f"{field.label} {field.text}") for field in fields):
        return "sign-in form"
    dialog = next((shape.text for shape in screen.shapes if shape.type == "dialog"), None)
    has_button = any(shape.type == "button" for shape in screen.shapes)
    if dialog is None and has_button and not fields and screen.text.count("\n") < DIALOG_LINES:
        dialog = f"{screen.title}\n{screen.text}"
    if dialog is not None and _TROUBLE.search(dialog):
        return "error dialog"
    if dialog is not None:
        return "file dialog" if fields and _FILES.search(dialog) else "dialog"
    return "form" if has_button and sum(bool(field.label) for field in fields) > 1 else ""
