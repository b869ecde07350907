"""Runs a planned replay to its end, and follows it."""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from msgspec.structs import replace

from deskstream.infra.errors import Problem
from deskstream.schemas.answers import ReplayProgress
from deskstream.schemas.events import Replay
from deskstream.schemas.fields import utc_now

if TYPE_CHECKING:
    from deskstream.app.client import Client
    from deskstream.app.operations import Operations

POLL_SECONDS = 0.3
BUDGET = 5_000_000

Watch = Callable[[float, ReplayProgress], None]
"""Is told the share that rules have done. It pauses the replay by raising `KeyboardInterrupt`."""


def run_replay(
    operations: "Client | Operations", asker: str, plan: list[Replay], watch: Watch
) -> ReplayProgress:
    """However it ends, the replay is told to make no more calls."""
    try:
        operations.submit(asker, plan)
        progress = _follow(operations, asker, plan, watch)
        reason = progress.stopped_by
        if progress.calls and progress.failed_calls == progress.calls:
            reason = reason or "every call failed; see the `model_calls` view"
    except KeyboardInterrupt:
        reason = "interrupted"
    end = [
        replace(r, replay=f"{r.replay}-end", ends=r.replay, paused=bool(reason), at=utc_now())
        for r in plan
    ]
    operations.submit(asker, end)
    if reason:
        _follow(operations, asker, end, watch)
        raise Problem(
            f"the replay is paused ({reason}). Run it again to go on;"
            " what is done is not asked again"
        )
    if failed := operations.replay_progress(asker, f"{plan[0].replay}-failed").until:
        raise Problem(
            f"some time of {', '.join(sorted(failed))} could not be summarised, and stays as it"
            " was; see `deskstream dead-letters list`. The rest is replayed"
        )
    return progress


def _follow(
    operations: "Client | Operations", asker: str, plan: list[Replay], watch: Watch
) -> ReplayProgress:
    whole = sum((r.end - r.start).total_seconds() for r in plan)
    while True:
        progress = operations.replay_progress(asker, plan[0].replay)
        left = sum((r.end - progress.until.get(r.user, r.start)).total_seconds() for r in plan)
        if progress.stopped_by:
            return progress
        if not (left or progress.awaiting_model):
            operations.settle(asker)  # a last reply may yet unsettle its parent
            if operations.replay_progress(asker, plan[0].replay) == progress:
                return progress
        watch(1 - left / whole, progress)
        time.sleep(POLL_SECONDS)
