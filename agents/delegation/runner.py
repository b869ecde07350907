"""The outer loop: claims an item under the lock, starts a step for it, and goes on to the end."""

import asyncio
from typing import Literal

from deskstream.agents.delegation.desk import Desk
from deskstream.agents.delegation.folder import Folder
from deskstream.agents.delegation.log_file import Log
from deskstream.agents.delegation.phrases import say
from deskstream.agents.delegation.session import POLL_SECONDS, Halt, Session
from deskstream.agents.delegation.step import Step
from deskstream.agents.delegation.task_file import Task
from deskstream.infra.settings import Settings
from deskstream.schemas.delegation import Item

MAX_TRIES = 3


async def run(settings: Settings, folder: Folder, desk: Desk) -> None:
    with folder.as_runner() as name:
        session = Session(settings, folder, desk, name)
        _begin(folder, session.task, name)
        work = asyncio.create_task(_work(session))
        try:
            while not (await asyncio.wait([work], timeout=POLL_SECONDS))[0]:
                if folder.log().status == "stopped":
                    break
            else:
                work.result()
        except Halt as halt:
            with folder.changing() as log:
                log.finish("failed", str(halt))
        finally:
            # A browser that is cut off in mid-call leaves errors that nothing awaits.
            asyncio.get_running_loop().set_exception_handler(lambda *_: None)
            work.cancel()
            await asyncio.wait([work])
            try:
                _leave(folder, name)
            finally:
                await session.close()


def _begin(folder: Folder, task: Task, name: str) -> None:
    """Starting it again is the person's say-so for a new allowance. Joining a run is not."""
    with folder.changing() as log:
        if log.status != "running" or folder.live_runners() == [name]:
            if log.status == "resting" and all(item.done for item in log.plan):
                log.add(say(task.terms.language, "period"))
            log.steps = log.tokens = 0
            for item in log.plan:
                item.tries = 0
            log.finish("running")
            log.count_progress()


def _leave(folder: Folder, name: str) -> None:
    with folder.changing() as log:
        for item in log.plan:
            item.runner = "" if item.runner == name else item.runner
        if log.status == "running" and folder.live_runners() == [name]:
            log.finish("stopped")


async def _work(session: Session) -> None:
    while (item := _claim(session.folder, session.runner)) != "end":
        if item == "wait":  # for the others, whose work is taken over if they die
            await asyncio.sleep(POLL_SECONDS)
            continue
        await session.begin_step()
        if not await Step(session, item).run():
            return


def _claim(folder: Folder, runner: str) -> Item | Literal["wait", "end"]:
    with folder.changing() as log:
        task, live = folder.task(), folder.live_runners()
        if log.status not in ("running", "done"):
            return "end"
        _take_answers(log, task)
        for item in log.plan:
            if item.runner == runner:  # from an older copy of the log that the person has saved
                item.runner = ""
            elif item.runner and item.runner not in live:
                log.write(runner, f"frees item {item.number}, since {item.runner} is gone")
                item.runner = ""
        left = [item for item in log.plan if not item.done]
        if log.progress == 100 or not left:
            last = log.plan[-1].result if log.plan else ""
            log.finish("done", log.detail or last)
            log.progress = 100
            return "end"
        # What follows an item that waits may well depend on it.
        held_up = next((n for n, item in enumerate(left) if item.waits), len(left))
        free = next((item for item in left[:held_up] if not item.runner), None)
        if free and free.tries < MAX_TRIES and log.steps < task.terms.max_steps:
            free.runner, log.steps = runner, log.steps + 1
            log.finish("running")
            return free
        if any(item.runner for item in log.plan):
            return "wait"
        if not free:
            log.finish("waiting", f"for your answer to {left[held_up].waits}")
        elif free.tries >= MAX_TRIES:
            log.finish("failed", f"item {free.number} was tried {MAX_TRIES} times; see the journal")
        else:
            log.finish(
                "failed", f"it has used its {task.terms.max_steps} steps; run it again to go on"
            )
        return "end"


def _take_answers(log: Log, task: Task) -> None:
    unanswered = {ask.number for ask in task.asks if not ask.answer}
    for item in log.plan:
        item.waits *= item.waits in unanswered
    for ask in task.asks:
        if ask.kind == "question" and ask.answer and ask.number not in log.answers_used:
            log.answers_used.append(ask.number)
            log.add(say(task.terms.language, "answered", ask.number))
            first_open = next(n for n, item in enumerate(log.plan) if not item.done)
            log.plan.insert(first_open, log.plan.pop())
            log.count_progress()
