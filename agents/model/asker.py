"""Makes one call about one window: finds its context, asks, and says what to record."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from deskstream.agents.choices import allows_model
from deskstream.agents.directory import History
from deskstream.agents.model.prompt import question_about
from deskstream.agents.model.prompt_log import log_prompt
from deskstream.agents.scenes.vision import Sight, Sights, sights_of
from deskstream.agents.summaries import evidence
from deskstream.agents.summaries.classify import classifier_of
from deskstream.infra.questions import Answer, Question, Subject, model_server
from deskstream.infra.settings import Settings
from deskstream.schemas.directory import Directory
from deskstream.schemas.events import Call, Choices, Shown
from deskstream.schemas.fields import HOUR, LENGTH, LEVELS
from deskstream.schemas.results import SUMMARY_TYPES, ImageAnalysisResult, Summary, Summary2min
from deskstream.streams.archive import Archive
from deskstream.streams.forgotten import ECHO
from deskstream.streams.keyframes import says_little
from deskstream.streams.sink import Sink

if TYPE_CHECKING:
    from deskstream.infra.model import Model


@dataclass
class Prepared:
    question: Question
    evidence: evidence.Evidence
    directory: Directory
    sights: Sequence[Sight] = ()


def subject_of(row: Summary) -> Subject:
    return Subject(row.user, f"summary.{row.level}", row.window_start, row.timezone)


def _recalled_since(row: Summary) -> datetime:
    return row.window_start - ECHO * LENGTH[row.level]


class Asker:
    def __init__(self, settings: Settings, archive: Archive, sink: Sink) -> None:
        self._settings, self._archive, self._sink = settings, archive, sink
        self._models: dict[str, Model] = {}

    def prepare(self, row: Summary, directory: Directory | None = None) -> Prepared:
        """Reads the store. With no `directory`, it takes the row's own, with later proposals."""
        start, end = row.window_start, row.window_end
        earlier = self._sink.current(type(row), row.user, _recalled_since(row), start)
        if not isinstance(row, Summary2min):
            below = SUMMARY_TYPES[LEVELS[LEVELS.index(row.level) - 1]]
            shown = evidence.of_parent(row, self._sink.current(below, row.user, start, end))
            return Prepared(question_about(row, shown, Directory(), earlier), shown, Directory())
        if directory is None:
            states = History(self._archive.directory_events(row.user)).states[::-1]
            own = (d for d in states if classifier_of(d).version == row.directory_version)
            directory = next(own, Directory())
        shown = evidence.of_window(row)
        question = question_about(row, shown, directory, earlier, sights := self._sights(row))
        return Prepared(question, shown, directory, sights.new)

    def shown(self, row: Summary, carried: bool = False) -> Shown:
        """Reads the store. Names are carried for up to an hour, and parents' prompts show them."""
        since = _recalled_since(row)
        if carried or not isinstance(row, Summary2min):
            since = min(since, row.window_start - HOUR - ECHO * LENGTH["2min"])
        span = since, row.window_end
        return Shown(*span, tuple(self._archive.apps(row.user, span)))

    async def ask(
        self,
        about: Subject,
        question: Question,
        model: str,
        replay: str,
        server: str,
        retry: bool = True,
    ) -> tuple[Answer, Call]:
        if model not in self._models:
            from deskstream.infra.model import Model

            self._models[model] = Model(model, self._settings.model_timeout)
        choices = await asyncio.to_thread(self._archive.standing, [about.user], Choices)
        if not allows_model(choices[about.user], needs_consent=bool(self._settings.server)):
            answer = Answer("refused", "the person does not allow a model to see their work")
        elif server in ("", model_server()):
            answer = await self._models[model].ask(question, retry=retry)
            folder = self._settings.folder("prompt-logs")
            await asyncio.to_thread(log_prompt, folder, about, model, question, answer)
        else:
            fix = "restart it with yours, or stop it and replay again"
            answer = Answer("denied", f"the running deskstream has another OPENAI_BASE_URL; {fix}")
        return answer, answer.as_call(about, model, replay)

    async def close(self) -> None:
        for model in self._models.values():
            await model.close()

    def _sights(self, row: Summary2min) -> Sights:
        mode, span = self._settings.keyframes, (row.window_start, row.window_end)
        if mode == "never" or (mode == "auto" and not says_little(row.new_text)):
            return Sights()
        if not (frames := self._archive.frames(row.user, *span)):
            return Sights()
        scenes = self._sink.during(ImageAnalysisResult, {row.user: [span]}, "timestamp")
        return sights_of(frames, scenes, row.timezone, again=bool(row.replay))
