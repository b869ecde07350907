"""The inner loop: a fresh context does one item of the plan, records it, and ends."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import NamedTuple

import msgspec

from deskstream.agents.delegation import log_file
from deskstream.agents.delegation.files import Files
from deskstream.agents.delegation.log_file import Log
from deskstream.agents.delegation.session import Halt, Session, StepOver
from deskstream.agents.delegation.task_file import one_line
from deskstream.infra.errors import Problem
from deskstream.infra.settings import team_folder
from deskstream.infra.zones import zone_named
from deskstream.schemas.delegation import MAX_LINE, MAX_LINES, Item, StepReply
from deskstream.schemas.fields import utc_now

MAX_RESULT = 7000
MAX_RECORD = 3000
MAX_ITEMS = 200
JOURNAL_SHOWN = 20
EXITS = ("done", "no_parallel_work", "period_done")


class Used(NamedTuple):
    call: StepReply
    result: str


class Step:
    def __init__(self, session: Session, item: Item) -> None:
        self._session, self._item, self._folder = session, item, session.folder
        self._used: list[Used] = []
        self._found: list[str] = []
        """What the navigator has cached, in case the step ends before it can be recorded."""
        home = session.settings.home
        self._files = Files(self._folder.work, session.task.terms.read, [home, team_folder(home)])

    async def run(self) -> bool:
        """False if this runner is to start no more."""
        try:
            while True:
                reply = await self._session.request("step", StepReply, self._context())
                call = msgspec.convert(reply, StepReply)
                try:
                    if call.tool in ("record", "exit"):
                        return self._end(call)
                    result = await self._use(call)
                except Problem as problem:
                    result = f"Error: {problem}"
                except OSError as error:
                    result = f"Error: {error.strerror}"
                cut = "\n(cut short; ask for less)" * (len(result) > MAX_RESULT)
                self._used.append(Used(call, result[:MAX_RESULT] + cut))
        except StepOver as over:
            with self._own_item() as (log, item):
                item.waits, item.tries = over.waits, item.tries + (not over.waits)
                found = f". Found so far: {' | '.join(self._found)}" * bool(self._found)
                log.write(self._session.runner, f"item {item.number}: {over}{found}"[:MAX_RECORD])
            return True

    def _context(self) -> dict[str, object]:
        log = self._folder.log()
        notes, log.notes, log.journal = log.notes, [], log.journal[-JOURNAL_SHOWN:]
        return {
            "item": self._item,
            "log": log_file.render(log, self._folder.name),
            "notes": notes,
            "runner": self._session.runner,
            "live": self._folder.live_runners(),
            "now": utc_now().astimezone(zone_named(self._session.settings.zone())),
            "used": self._used,
            "limits": (MAX_LINES, MAX_LINE),
        }

    async def _use(self, call: StepReply) -> str:
        desk, files, target = self._session.desk, self._files, call.target.strip()
        text = "\n".join(call.lines).strip() or target
        match call.tool:
            case "plan":
                return self._plan(call.lines)
            case "ask":
                return await self._ask(text)
            case "report":
                day = target.removeprefix("week").strip() or "today"
                return await asyncio.to_thread(desk.report, day, target.startswith("week"))
            case "search":
                return await asyncio.to_thread(desk.search, target or text)
            case "sql":
                return await asyncio.to_thread(desk.sql, text)
            case "propose_card":
                return await asyncio.to_thread(desk.propose, text)
            case "list_files":
                return files.listing(target)
            case "read_file":
                return files.read(target, int(text) if call.lines and text.isdecimal() else 0)
            case "write_file" | "append_file":
                return files.write(target, call.lines, append=call.tool == "append_file")
        if not find_spec("playwright"):
            raise Halt(
                "it needs a browser; install the extra with: pip install 'deskstream[browser]'"
            )
        from deskstream.agents.delegation.browser.navigator import browse

        return await browse(self._session, text, target, self._found)

    def _plan(self, lines: list[str]) -> str:
        with self._folder.changing() as log:
            waiting = {item.text for item in log.plan if not item.done}
            new = [
                text for text in dict.fromkeys(map(one_line, lines)) if text and text not in waiting
            ]
            if not lines or len(log.plan) + len(new) > MAX_ITEMS:
                raise Problem(f"give the items in lines; a plan holds {MAX_ITEMS} at most")
            for text in new:
                log.add(text)
            log.count_progress()
        return f"Added {len(new)} items. Later steps will do them; now record this one"

    async def _ask(self, text: str) -> str:
        if len(self._folder.log().plan) < 2 or not text:
            raise Problem("first put a default plan in the log, so that work can go on unanswered")
        self._session.ask("question", text[:MAX_RECORD])
        await self._session.publish()
        return "Asked. Do not wait: go on with the default plan"

    def _end(self, call: StepReply) -> bool:
        said, reason = (
            one_line(" ".join(call.lines) or call.target)[:MAX_RECORD],
            call.target.strip(),
        )
        if call.tool == "exit" and reason not in EXITS:
            raise Problem(f"the target of exit is one of {', '.join(EXITS)}")
        with self._own_item() as (log, item):
            others = [own for own in log.plan if own.runner in self._folder.live_runners()]
            if call.tool == "record" and len(log.plan) < 2:
                raise Problem("first add the plan's items with the plan tool")
            if call.tool == "exit" and reason == "no_parallel_work":
                if not others:
                    raise Problem("no other runner is at work, so do the item yourself")
                log.write(self._session.runner, "leaves, with nothing to do in parallel")
                return False
            item.done, item.result = True, said
            log.write(self._session.runner, f"did item {item.number}")
            log.count_progress()
            self._session.desk.tell(f"{log.progress}%  {item.text}: {said[:200]}")
            ends = call.tool == "exit" and (reason == "period_done" or not others)
            if ends and log.status == "running":
                log.finish("done" if reason == "done" else "resting", said)
                log.progress = 100
        return call.tool == "record" or not others

    @contextmanager
    def _own_item(self) -> Iterator[tuple[Log, Item]]:
        """Gives up the claim. The person may have edited it, or saved a copy from before it."""
        with self._folder.changing() as log:
            began, runner = self._item, self._session.runner

            def likeness(own: Item) -> int:
                same_text = 2 * (own.text == began.text)
                return same_text + (own.number == began.number) + (own.runner == runner)

            item = max(log.plan, key=likeness, default=began)
            item = item if likeness(item) > 1 else began
            item.runner = ""
            yield log, item
