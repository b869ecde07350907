"""What a person does on their desktop: join a team, choose what it gets, and leave."""

import contextlib
import platform
import shutil
import sys
from typing import Annotated, cast, get_args

import typer
from msgspec.structs import asdict, replace

from deskstream.app.commands.options import Yes, agree, group
from deskstream.app.terminal import show, warn
from deskstream.infra import team
from deskstream.infra.errors import Forbidden, Problem
from deskstream.infra.records import KEPT_DAYS
from deskstream.infra.settings import load_settings, team_folder
from deskstream.schemas.answers import Consent, Invitation, JoinRequest
from deskstream.schemas.events import Choices, Enrolled, Event
from deskstream.schemas.fields import Sends, utc_now

commands = group()

Send = Annotated[Sends | None, typer.Option(help="What leaves this desktop.")]
Model = Annotated[bool | None, typer.Option(help="Whether the team's model may see it.")]
Share = Annotated[bool | None, typer.Option(help="Whether teammates read your hourly summaries.")]

LEAVES: dict[Sends, str] = {
    "time": "which app had the focus and when, and when you were idle; no titles and no text",
    "text": "that, with window titles, URLs and the focused window's text, secrets removed",
    "images": "all that, and now and then a small picture of the focused window",
}
WHO_SEES = """\
Who sees it
  You                    all of your own
  The operator           all that leaves this desktop, as does any program they grant the detail
  Teammates, analysts    your hours on the team's tasks, and the rest only as "Other"
Password managers and private windows leave only time. `pause` and `forget` are always yours.
"""


@commands.command()
def join(
    invitation: Annotated[list[str] | None, typer.Argument(help="Default: stdin.")] = None,
    send: Send = None,
    model: Model = None,
    share: Share = None,
    name: Annotated[str | None, typer.Option(help="In device lists. Default: the host's.")] = None,
    yes: Yes = False,
) -> None:
    """Join a team with an invitation. You first see and choose what it gets."""
    from deskstream.app.client import Client

    settings, asking = load_settings(), sys.stdin.isatty() and not yes
    if settings.membership or settings.server:
        fix = "run `deskstream leave` first" if settings.membership else "use another home folder"
        raise Problem(f"{settings.home} belongs to a team already; {fix}")
    invited = _invitation(invitation or ["-"])
    options = "".join(f"  {choice:<8}{text}\n" for choice, text in LEAVES.items())
    show(f"Joining {invited.api} as {invited.user}\n\nWhat can leave this desktop\n{options}")
    show(f"{WHO_SEES}\n")
    while asking and send not in get_args(Sends):
        send = cast(Sends, typer.prompt("Send time, text or images", "text", err=True).lower())
    if asking and model is None:
        model = typer.confirm("May the team's model see it, to write better summaries?", err=True)
    if asking and share is None:
        share = typer.confirm("May teammates read the text of your hourly summaries?", err=True)
    consent = Consent(bool(model), bool(share))
    request = JoinRequest(invited, (name or platform.node())[:200], send or "text", consent)
    show(_choices_text(request.sends, consent))
    agree("Join?", yes)
    team_folder(settings.home).mkdir(mode=0o700, parents=True, exist_ok=True)
    Client(invited.api, "", invited.ca).join(request).save(team_folder(settings.home))
    warn("Joined. Start `deskstream up`, or restart it. What it recorded before stays here")


@commands.command()
def sharing(send: Send = None, model: Model = None, share: Share = None) -> None:
    """Show or change what your team gets. Unsharing also withdraws earlier summaries."""
    from deskstream.app.connect import connect_to_log

    settings = load_settings()
    own, user = settings.membership, settings.user
    if send and not own:
        raise Problem("this desktop has joined no team, so there is nothing to choose with --send")
    if own and send:
        more = list(LEAVES).index(send) > list(LEAVES).index(own.sends)
        # First, so that it holds even if the team cannot be told.
        (own := replace(own, sends=send)).save(team_folder(settings.home))
        warn(f"This desktop now sends {send}" + ". Restart `up`, so that it records that" * more)
    with connect_to_log(settings) as operations:
        old = operations.consent(user, user)
        new = Consent(old.model if model is None else model, old.share if share is None else share)
        events: list[Event] = []
        if (model, share) != (None, None):
            events.append(Choices(user=user, at=utc_now(), **asdict(new)))
        if own and send:
            name = next(d.name for d in operations.devices(user, user) if d.device == own.device)
            events.append(
                Enrolled(user=user, at=utc_now(), device=own.device, name=name, sends=send)
            )
        if events:
            operations.submit(user, events)
            operations.settle(user)
            if operations.consent(user, user) != new:
                raise Problem("your choice is safe in the log, but holds only once a worker runs")
    show(_choices_text(own.sends if own else None, new))
    if old.share and not new.share and settings.kafka:
        warn(f"Subscribers are told to drop what you shared. Kafka keeps it up to {KEPT_DAYS} days")


@commands.command()
def leave(yes: Yes = False) -> None:
    """Revoke this desktop and drop its credentials. To remove your data too, `forget` first."""
    from deskstream.app.connect import connect
    from deskstream.streams.capture.control import Control

    settings = load_settings()
    if not (own := settings.membership):
        raise Problem("this desktop has joined no team")
    spool = Control(settings).spool
    unsent = (
        f" {n} batches that are not yet sent will be lost." if (n := len(spool.waiting())) else ""
    )
    agree(f"Leave {own.api}? It keeps what you sent.{unsent}", yes)
    try:
        with connect(settings) as operations:
            operations.revoke(own.user, own.device)
    except Forbidden:  # revoked already
        pass
    except Problem as problem:
        warn(f"The team was not told: {problem}. Ask its operator to revoke {own.device}")
    team.leave(team_folder(settings.home))
    shutil.rmtree(spool.folder)
    warn("This desktop has left the team")


def _invitation(arguments: list[str]) -> Invitation:
    from deskstream.app.team.invitations import read_invitation

    if arguments != ["-"]:
        return read_invitation("".join(arguments))
    if not sys.stdin.isatty():
        return read_invitation(sys.stdin.buffer.read().decode(errors="replace"))
    warn("Paste the invitation. An empty line gives up")
    text = ""
    while (line := sys.stdin.readline()).strip():
        with contextlib.suppress(Problem):  # mail may have wrapped it
            return read_invitation(text := text + line)
    return read_invitation(text)


def _choices_text(sends: Sends | None, consent: Consent) -> str:
    return (
        f"This desktop sends: {sends}\n" * bool(sends)
        + f"A model may see your data: {'yes' if consent.model else 'no'}\n"
        + f"Teammates read your hourly summaries: {'yes' if consent.share else 'no'}\n"
    )
