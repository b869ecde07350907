"""A hotkey as people write it, such as `Ctrl+Alt+S`."""

import re
from typing import Literal, NamedTuple

from deskstream.infra.errors import Problem

Modifier = Literal["ctrl", "alt", "shift", "super"]

_MODIFIERS: dict[str, Modifier] = {
    **dict.fromkeys(("ctrl", "control"), "ctrl"),
    **dict.fromkeys(("alt", "option"), "alt"),
    **dict.fromkeys(("super", "win", "cmd", "command"), "super"),
    "shift": "shift",
}


class Hotkey(NamedTuple):
    modifiers: frozenset[Modifier]
    key: str
    """A lower-case letter, a digit, or F1 to F12."""


def read_hotkey(text: str) -> Hotkey:
    *held, key = (part.strip() for part in text.lower().split("+"))
    known = all(name in _MODIFIERS for name in held) and re.fullmatch(
        r"[a-z0-9]|f[1-9]|f1[0-2]", key
    )
    if not known or (len(key) == 1 and set(held) <= {"shift"}):
        raise Problem(
            f"the `hotkey` setting is {text!r:.40}; write one such as ctrl+alt+s, or none"
        )
    return Hotkey(frozenset(_MODIFIERS[name] for name in held), key.upper() if key[1:] else key)
