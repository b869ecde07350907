"""The hotkey on macOS, which a process of its own listens for."""

import os
import select
import subprocess
import sys
from pathlib import Path

from deskstream.infra.hotkeys import read_hotkey

LISTENER = Path(__file__).with_name("macos_hotkey_listener.py")
MODIFIERS = {"super": 0x100, "shift": 0x200, "alt": 0x800, "ctrl": 0x1000}
# Virtual key codes are places on a US keyboard, counted from zero.
_KEYS = "asdfhgzxcv bqweryt123465=97-80]ou[ip lj'k;\\,/nm"
_FUNCTION_KEYS = (122, 120, 99, 118, 96, 97, 98, 100, 101, 109, 103, 111)


class MacHotkey:
    def __init__(self, hotkey: str) -> None:
        held, key = read_hotkey(hotkey)
        code = _FUNCTION_KEYS[int(key[1:]) - 1] if key[1:] else _KEYS.index(key)
        modifiers = sum(MODIFIERS[name] for name in held)
        self.warning = ""
        self._hotkey = hotkey
        self._output, write_end = os.pipe()
        self._listener = subprocess.Popen(
            [sys.executable, "-P", LISTENER, str(code), str(modifiers)],
            stdin=subprocess.PIPE,
            stdout=write_end,
            stderr=subprocess.DEVNULL,
        )
        os.close(write_end)

    def pressed(self) -> bool:
        """Since it was last asked."""
        if not select.select([self._output], [], [], 0)[0]:
            return False
        said = os.read(self._output, 4096)
        if b"taken" in said:
            self.warning = f"the hotkey {self._hotkey} is taken; set `hotkey` to another"
        elif not (said or self.warning):
            self.warning = "the hotkey's listener has stopped; restart capture"
        return b"pressed" in said

    def close(self) -> None:
        with self._listener:
            self._listener.kill()
        os.close(self._output)
