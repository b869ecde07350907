"""What several commands take."""

import sys
from typing import Annotated

import msgspec
import typer

from deskstream.app.terminal import harmless
from deskstream.infra.errors import Problem
from deskstream.infra.settings import Settings
from deskstream.schemas.fields import TEAM, Name

User = Annotated[str | None, typer.Option(help="Default: the person at this machine.")]
Team = Annotated[bool, typer.Option("--team", help="The team's, as every teammate sees it.")]
Yes = Annotated[bool, typer.Option("--yes", help="Do not ask.")]
TIME_HELP = "09:30, 'yesterday 14:00', 2026-03-02 or 2026-03-02T09:30."


def group(help: str | None = None) -> typer.Typer:
    return typer.Typer(
        help=help,
        no_args_is_help=True,
        context_settings={"help_option_names": ["-h", "--help"]},
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )


def name_of(what: str, text: str) -> str:
    try:
        return msgspec.convert(" ".join(text.encode().decode().split()), Name)
    except (msgspec.ValidationError, UnicodeError):
        raise Problem(f"{what} takes a name of 1 to 200 characters") from None


def user_of(given: str | None, settings: Settings) -> str:
    user = settings.user if given is None else name_of("--user", given)
    if user == TEAM:
        raise Problem(f"{TEAM} is not a person's name; use --team")
    return user


def agree(question: str, yes: bool) -> None:
    if not (yes or sys.stdin.isatty()):
        raise Problem("nothing was done, since nobody can be asked here; add --yes")
    if not (yes or typer.confirm(harmless(question), err=True)):
        raise Problem("nothing was done")


def text_of(argument: str | None) -> str:
    """What was given, or else stdin."""
    if argument not in (None, "-"):
        return str(argument).encode().decode()
    if sys.stdin.isatty():
        raise Problem("give the text, or pipe it in")
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError:
        raise Problem("stdin is not UTF-8; save the text as UTF-8") from None
