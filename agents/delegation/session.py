"""What one runner's steps and navigator share: the model within its limits, and the person."""

import asyncio
import time
from collections.abc import Sequence
from typing import Any

from deskstream.agents.delegation.desk import Desk
from deskstream.agents.delegation.folder import Folder
from deskstream.agents.delegation.phrases import say
from deskstream.agents.delegation.task_file import is_yes
from deskstream.agents.model.prompt import templates
from deskstream.agents.model.prompt_log import DELEGATED, log_prompt
from deskstream.infra.errors import Problem
from deskstream.infra.model import Model
from deskstream.infra.questions import Question, Subject
from deskstream.infra.settings import Settings
from deskstream.schemas.delegation import Ask, Kind
from deskstream.schemas.events import Call, Delegated, Event
from deskstream.schemas.fields import PASSING, utc_now

POLL_SECONDS = 0.3
MAX_BAD_REPLIES = 3
MAX_QUESTIONS = 200


class Halt(Exception):
    """The run cannot go on. Its text says why, and what the person can do."""


class StepOver(Exception):
    """The step cannot go on, though a later one may."""

    def __init__(self, why: str, waits: int = 0) -> None:
        super().__init__(why)
        self.waits = waits


class Session:
    def __init__(self, settings: Settings, folder: Folder, desk: Desk, runner: str) -> None:
        self.settings, self.folder, self.desk, self.runner = settings, folder, desk, runner
        self.task = folder.task()
        self.requests_left = 0
        self._model = Model(settings.model, settings.model_timeout)
        self._unsent: list[Event] = []
        self._spent_today = 0

    async def begin_step(self) -> None:
        await self.publish()
        self.task = self.folder.task()
        self.requests_left = self.task.terms.max_requests
        try:
            known = await asyncio.to_thread(self.desk.tokens_today)
        except Problem:  # the task's own limit still holds
            known = 0
        self._spent_today = max(self._spent_today, known)

    async def request(
        self, prompt: str, into: type, values: dict[str, Any], images: Sequence[bytes] = ()
    ) -> dict[str, Any]:
        """`prompt` names a pair of templates."""
        system, user = (
            templates().get_template(f"delegation/{prompt}{part}.jinja") for part in ("_system", "")
        )
        for _ in range(MAX_BAD_REPLIES):
            if not self.requests_left:
                raise StepOver("the step's requests are used up")
            self.requests_left -= 1
            values |= {"task": self.task, "left": self.requests_left}
            texts = (user.render(values, brief=brief) for brief in (False, True))
            question = Question(system.render(values), next(texts), next(texts), into, images)
            self._check_budget(question.tokens())
            answer = await self._model.ask(question)
            about = Subject(self.settings.user, DELEGATED, utc_now(), self.settings.zone())
            log_prompt(
                self.settings.folder("prompt-logs"), about, self._model.name, question, answer
            )
            self._unsent.append(call := answer.as_call(about, self._model.name))
            self._spend(call)
            if answer.reply is not None:
                return answer.reply
            if answer.outcome in (*PASSING, "rejected"):
                raise Halt(f"the model failed: {answer.detail}")
        raise StepOver(f"the model gave no usable reply: {answer.detail}")

    def ask(self, kind: Kind, text: str, permit: str = "") -> int:
        if len(self.folder.task().asks) >= MAX_QUESTIONS:
            raise Halt(f"it has asked {MAX_QUESTIONS} questions; delegate the rest as a new task")
        number = self.folder.ask(kind, text, permit)
        answer = "yes|no" if kind == "confirm" else "ANSWER"
        self.desk.tell(
            f"{text}  → deskstream delegated answer {self.folder.name} {number} {answer}"
        )
        return number

    async def confirm(self, permit: str, phrase: str, *values: object, once: bool = False) -> bool:
        """True if the person allows it just now, False if earlier. A no raises `Problem`."""
        self.task, used = self.folder.task(), self.folder.log().answers_used
        said = [ask for ask in self.task.asks if ask.permit == permit and ask.answer]
        if anew := not said or (once and is_yes(said[-1].answer) and said[-1].number in used):
            said = [await self._answer_to(say(self.task.terms.language, phrase, *values), permit)]
        if not is_yes(said[-1].answer):
            raise Problem(f"the person did not allow it, and said: {said[-1].answer}")
        if once:  # noted first, so that neither a crash nor a second runner repeats it
            with self.folder.changing() as log:
                if said[-1].number in log.answers_used:
                    raise Problem("another runner has just done that")
                log.answers_used.append(said[-1].number)
        return anew

    async def _answer_to(self, text: str, permit: str) -> Ask:
        deadline, number = time.monotonic() + self.task.terms.wait_seconds, 0
        while True:
            self.task = self.folder.task()
            own = next(
                (a for a in self.task.asks if (a.number, a.permit) == (number, permit)), None
            )
            if not own:  # not yet asked, or the person has saved an older copy of the file
                number = self.ask("confirm", text, permit)
                await self.publish()
            elif own.answer:
                return own
            elif time.monotonic() >= deadline:
                raise StepOver(f"waiting for the person's answer to {number}", waits=number)
            else:
                await asyncio.sleep(POLL_SECONDS)

    async def publish(self) -> None:
        """The work does not depend on the store, so what it cannot take now goes later."""
        now = self.folder.summary()
        progress = Delegated(
            user=self.settings.user,
            at=utc_now(),
            name=now.name,
            status=now.status,
            progress=now.progress,
            steps=now.steps,
            tokens=now.tokens,
            open_questions=sum(not ask.answer for ask in now.asks),
        )
        events, self._unsent = [*self._unsent, progress], []
        try:
            await asyncio.to_thread(self.desk.publish, events)
        except Problem as problem:
            self._unsent += events
            self.desk.tell(f"Progress was not published: {problem}")

    async def close(self) -> None:
        await self._model.close()
        await self.publish()

    def _check_budget(self, tokens: int) -> None:
        if self.folder.log().tokens + tokens > (limit := self.task.terms.max_tokens):
            raise Halt(f"it has reached its limit of {limit:,} tokens; run it again to go on")
        if self._spent_today + tokens > (limit := self.settings.daily_tokens):
            raise Halt(f"today's budget of {limit:,} tokens is spent; see `daily_tokens`")

    def _spend(self, call: Call) -> None:
        self._spent_today += (tokens := call.prompt_tokens + call.completion_tokens)
        with self.folder.changing() as log:
            log.tokens += tokens
