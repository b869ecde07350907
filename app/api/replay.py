"""Routes that plan a replay, and run one for the page."""

import logging
import threading
from typing import Annotated

from litestar import delete, get, post
from litestar.datastructures import State
from litestar.params import Parameter
from msgspec.structs import replace

from deskstream.app.api.callers import By, Caller
from deskstream.app.replaying import BUDGET, run_replay
from deskstream.infra.errors import Problem
from deskstream.infra.questions import model_server
from deskstream.schemas.answers import Difference, Estimate, ReplayProgress, ReplayRequest
from deskstream.schemas.events import Replay
from deskstream.schemas.views import ReplayRun


class Replayer:
    """One replay at a time, which goes on when the page is closed."""

    def __init__(self) -> None:
        self.run: ReplayRun | None = None
        self.stopping = False
        self._turn = threading.Lock()

    def start(self, by: Caller, plan: list[Replay]) -> ReplayRun:
        if not self._turn.acquire(blocking=False):
            raise Problem("a replay is running; wait for it, or stop it")
        self.run, self.stopping = ReplayRun(), False
        threading.Thread(target=self._play, args=(by, plan, self.run), daemon=True).start()
        return self.run

    def stop(self, seconds: float = 0) -> None:
        self.stopping = bool(self.run and not self.run.problem)
        if self._turn.acquire(timeout=seconds):
            self._turn.release()

    def _play(self, by: Caller, plan: list[Replay], run: ReplayRun) -> None:
        def watch(share: float, progress: ReplayProgress) -> None:
            if self.stopping:
                self.stopping, run.problem = False, "interrupted"
                raise KeyboardInterrupt
            if not run.problem:
                run.share, run.progress = share, progress

        try:
            run.progress, run.share = run_replay(by.operations, by.user, plan, watch), 1.0
        except Problem as problem:
            run.problem = str(problem)
        except Exception:
            logging.getLogger(__name__).exception("The replay failed")
            run.problem = "the replay failed; see deskstream's log"
        finally:
            run.ended = True
            self._turn.release()


@post("/replay/plan", status_code=200, sync_to_thread=True)
def plan_replay(by: By, data: ReplayRequest) -> list[Replay]:
    """The `replay` events for a request. Nothing is submitted."""
    return by.operations.plan_replay(by.user, data)


@post("/replay/estimate", status_code=200, sync_to_thread=True)
def estimate_replay(by: By, data: list[Replay]) -> Estimate:
    """What a plan would change and cost."""
    return by.operations.estimate_replay(by.user, data)


@post("/replay/compare", status_code=200, sync_to_thread=True)
def compare_replay(by: By, data: list[Replay]) -> list[Difference]:
    """A sample of a plan's summaries, old and new."""
    return by.operations.compare_replay(by.user, data)


@get("/replay/progress", sync_to_thread=True)
def replay_progress(by: By, replay: str) -> ReplayProgress:
    """How far a replay has got, and its calls and tokens."""
    return by.operations.replay_progress(by.user, replay)


@post("/replay/run", status_code=200, sync_to_thread=True)
def start_run(
    by: By, state: State, data: ReplayRequest, budget: Annotated[int, Parameter(ge=0)] = BUDGET
) -> ReplayRun:
    """Starts a replay, with a `budget` of tokens for each person."""
    plan = by.operations.plan_replay(by.user, data)
    replayer: Replayer = state.replayer
    return replayer.start(by, [replace(r, budget=budget, server=model_server()) for r in plan])


@get("/replay/run")
async def last_run(state: State) -> ReplayRun | None:
    """The last replay that this process started."""
    replayer: Replayer = state.replayer
    return replayer.run


@delete("/replay/run")
async def stop_run(state: State) -> None:
    """Pauses it."""
    replayer: Replayer = state.replayer
    replayer.stop()


ROUTES = [plan_replay, estimate_replay, compare_replay, replay_progress]
LOCAL_ROUTES = [start_run, last_run, stop_run]
