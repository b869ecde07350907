"""`deskstream replay`."""

import signal
import time
from typing import TYPE_CHECKING, Annotated

import typer
from msgspec.structs import replace

from deskstream.app.commands.options import TIME_HELP, group, name_of
from deskstream.app.replaying import BUDGET, run_replay
from deskstream.app.terminal import show, warn
from deskstream.infra.questions import model_server
from deskstream.infra.settings import load_settings
from deskstream.infra.zones import zone_named
from deskstream.schemas.answers import ReplayProgress, ReplayRequest
from deskstream.schemas.events import Replay
from deskstream.schemas.fields import RULES

if TYPE_CHECKING:
    from deskstream.app.client import Client
    from deskstream.app.operations import Operations

commands = group()

REPORT_SECONDS = 5


@commands.command()
def replay(
    user: Annotated[str | None, typer.Option(help="Default: everyone.")] = None,
    start: Annotated[str | None, typer.Option("--from", help=TIME_HELP)] = None,
    end: Annotated[str | None, typer.Option("--to", help="A day is included.")] = None,
    model: Annotated[
        str | None, typer.Option(help="Default: the set one. `rules` drops models' summaries.")
    ] = None,
    budget: Annotated[int, typer.Option(min=0, help="Tokens for each person.")] = BUDGET,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only count the cost.")] = False,
    diff: Annotated[bool, typer.Option("--diff", help="Only show a sample, old and new.")] = False,
) -> None:
    """Summarise again, with today's tasks, labels and prompts."""
    from deskstream.app.connect import connect_to_agents

    settings = load_settings()
    asker = settings.user
    with connect_to_agents(settings, live=False) as operations:
        operations.settle(asker)
        default = "" if settings.membership else settings.model
        request = ReplayRequest(user, start, end, name_of("--model", model) if model else default)
        plan = operations.plan_replay(asker, request)
        plan = [replace(part, budget=budget, server=model_server()) for part in plan]
        if dry_run or (plan[0].model not in ("", RULES) and not diff):
            cost = operations.estimate_replay(asker, plan)
            (show if dry_run else warn)(
                f"{cost.windows:,} windows, of which rules and recorded replies would change"
                f" {cost.changed_by_rules:,}.\n{cost.calls:,} calls, about {cost.tokens:,} tokens\n"
            )
        if diff:
            differences = operations.compare_replay(asker, plan)
            for d in differences:
                at = d.window_start.astimezone(zone_named(d.timezone))
                show(f"{d.user} {at:%Y-%m-%d %H:%M}\n- {d.old}\n+ {d.new}\n\n")
            warn("Nothing was replaced" if differences else "No 2-minute summary would change")
        if not (dry_run or diff):
            _run(operations, asker, plan)


def _run(operations: "Client | Operations", asker: str, plan: list[Replay]) -> None:
    reported = time.monotonic()

    def watch(share: float, progress: ReplayProgress) -> None:
        nonlocal reported
        if time.monotonic() - reported > REPORT_SECONDS:
            reported = time.monotonic()
            warn(
                f"Rules: {share:.0%}. Waiting for the model: {progress.awaiting_model:,}"
                f" windows. {_spent(progress)}"
                if progress.until
                else "Waiting for a worker"
            )

    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.default_int_handler)
    warn(f"Replayed. {_spent(run_replay(operations, asker, plan, watch))}")


def _spent(progress: ReplayProgress) -> str:
    failed = f" ({progress.failed_calls:,} failed)" if progress.failed_calls else ""
    return f"{progress.calls:,} calls{failed}, {progress.tokens:,} tokens"
