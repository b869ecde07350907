"""`deskstream actions`: the inbox."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal

import msgspec
import typer

from deskstream.app.commands.options import User, group, text_of, user_of
from deskstream.app.terminal import harmless, show, warn, write
from deskstream.infra.errors import Problem
from deskstream.infra.settings import load_settings
from deskstream.schemas.actions import SURE
from deskstream.schemas.answers import Card, ShareRequest

if TYPE_CHECKING:
    from deskstream.app.decisions import Verdict

commands = group("The action inbox. Nothing in it runs until you confirm it.")

Format = Literal["text", "json", "jsonl"]
KEY_HELP = "The start of a card's key."
WAITING = ("open", "confirmed", "failed")


@commands.command("list")
def list_cards(
    user: User = None,
    everything: Annotated[bool, typer.Option("--all", help="Handled and expired too.")] = False,
    format: Format = "text",
) -> None:
    """Show the cards that wait for you."""
    from deskstream.app.connect import connect

    settings = load_settings()
    with connect(settings) as operations:
        statuses = () if everything else WAITING
        cards = operations.cards(settings.user, user_of(user, settings), statuses)
    _show(cards, format, "The inbox is empty")


@commands.command()
def add(
    text: Annotated[str | None, typer.Argument(help="Default: stdin.")] = None,
    clipboard: Annotated[bool, typer.Option("--clipboard", help="Take its text.")] = False,
    user: User = None,
    timezone: Annotated[str | None, typer.Option(help="Default: the machine's.")] = None,
    format: Format = "text",
) -> None:
    """Make cards of a text."""
    from deskstream.app.connect import connect_to_log
    from deskstream.app.sharing import share_text
    from deskstream.infra.desktop import read_clipboard

    settings = load_settings()
    text = read_clipboard() if clipboard else text_of(text)
    with connect_to_log(settings) as operations:
        cards = share_text(
            operations, settings, ShareRequest(text, user_of(user, settings), timezone)
        )
    _show(cards, format, "No card came of it; `deskstream plan TEXT` says why")


@commands.command()
def confirm(
    key: Annotated[str, typer.Argument(help=KEY_HELP)],
    changes: Annotated[
        list[str] | None, typer.Option("--set", help="SLOT=VALUE, such as start_time='Friday 3pm'.")
    ] = None,
    user: User = None,
) -> None:
    """Carry a card out, on this machine."""
    from deskstream.app.connect import connect, connect_to_log
    from deskstream.app.decisions import Decisions

    settings = load_settings()
    owner = user_of(user, settings)
    if any("=" not in change for change in changes or ()):
        raise Problem("--set takes SLOT=VALUE")
    edits = dict(change.split("=", 1) for change in changes or ())
    if not edits and sys.stdin.isatty():
        with connect(settings) as operations:
            card = Decisions(operations, settings, owner).card(key)
        edits = _ask(card) if card.requires_confirmation and card.status != "done" else {}
    with connect_to_log(settings) as operations:
        verdict = Decisions(operations, settings, owner).confirm(key, edits)
    _tell(verdict)


@commands.command()
def dismiss(keys: Annotated[list[str], typer.Argument(help=KEY_HELP)], user: User = None) -> None:
    """Take cards out of the inbox. Their messages make no more."""
    from deskstream.app.connect import connect_to_log
    from deskstream.app.decisions import Decisions

    settings = load_settings()
    with connect_to_log(settings) as operations:
        for key in keys:
            _tell(Decisions(operations, settings, user_of(user, settings)).dismiss(key))


@commands.command()
def calendar(
    url: Annotated[bool, typer.Option("--url", help="The address to subscribe to.")] = False,
    user: User = None,
) -> None:
    """Print the confirmed events as iCalendar."""
    from deskstream.app.client import Client
    from deskstream.app.connect import connect

    settings = load_settings()
    with connect(settings) as operations:
        if not url:
            write(operations.calendar(settings.user, user_of(user, settings)))
        elif isinstance(operations, Client):
            show(operations.calendar_url(user_of(user, settings)) + "\n")
        else:
            raise Problem("the feed is served by `deskstream up`; start it, and ask again")


def _ask(card: Card) -> dict[str, str]:
    """The slots in doubt, or else all that the parser weighed."""
    doubtful = [name for name, score in card.slot_confidence.items() if score < SURE]
    warn(f"“{card.raw_text}”")
    answers = {
        name: typer.prompt(harmless(name), harmless(str(card.slots.get(name, ""))), err=True)
        for name in doubtful or card.slot_confidence
    }
    return {name: value for name, value in answers.items() if value != card.slots.get(name)}


def _tell(verdict: "Verdict") -> None:
    from deskstream.app.render_cards import title_of

    if verdict.failed:
        raise Problem(verdict.text)
    show(f"{title_of(verdict.card)}: {verdict.text}\n")


def _show(cards: Sequence[Card], format: Format, nothing: str) -> None:
    from deskstream.app.render_cards import cards_text

    if format == "json":
        write(msgspec.json.encode(cards) + b"\n")
    elif format == "jsonl":
        write(msgspec.json.Encoder().encode_lines(cards))
    elif cards:
        show(cards_text(cards))
    else:
        warn(nothing)
