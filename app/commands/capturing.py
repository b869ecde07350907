"""`deskstream pause` and `resume`."""

import re
from datetime import timedelta
from typing import Annotated

import typer

from deskstream.app.commands.options import group
from deskstream.app.terminal import warn
from deskstream.infra.errors import Problem
from deskstream.infra.settings import load_settings
from deskstream.schemas.fields import FOREVER, utc_now

commands = group()

_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days"}
_AMOUNT = r"(\d{1,4}(?:\.\d{1,3})?) ?(?:(s|m|h|d)(?:ec(?:ond)?|in(?:ute)?|ou?r|r|ay)?s?|$) ?"


@commands.command()
def pause(
    length: Annotated[str | None, typer.Argument(help="Such as 15m or 1h30m.")] = None,
) -> None:
    """Record nothing for a while, or until `resume`. A pause outlasts a restart."""
    from deskstream.streams.capture.control import Control

    control = Control(load_settings())
    control.pause(FOREVER if length is None else utc_now() + _length_of(length))
    warn(f"Capture is paused {control.why_paused()}")


@commands.command()
def resume() -> None:
    """End a pause."""
    from deskstream.streams.capture.control import Control

    control = Control(load_settings())
    control.resume()
    why = control.why_paused()
    warn(f"Capture stays paused {why}" if why else "Capture is no longer paused")


def _length_of(text: str) -> timedelta:
    """A number with no unit is minutes."""
    if not re.fullmatch(f"(?:{_AMOUNT}){{1,3}}", text := text.strip().lower()):
        raise Problem(f"{text!r:.40} is not a length of time; write 15m, 2h or 1h30m")
    parts = (timedelta(**{_UNITS[u or "m"]: float(n)}) for n, u in re.findall(_AMOUNT, text))
    return sum(parts, timedelta())
