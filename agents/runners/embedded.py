"""One process, no servers. The archive is the log, and the open windows are in one file."""

import asyncio
import logging
from collections.abc import Sequence
from datetime import datetime
from typing import NoReturn

import msgspec

from deskstream.agents.model.reviser import Reviser
from deskstream.agents.pipeline import Pipeline
from deskstream.infra.clickhouse import ClickHouse
from deskstream.infra.errors import Problem
from deskstream.infra.files import replace_durably
from deskstream.infra.settings import Settings
from deskstream.schemas.events import Event, Forget
from deskstream.schemas.fields import utc_now
from deskstream.schemas.results import Result
from deskstream.streams.archive import stamp
from deskstream.streams.forgotten import markers_file, remember, remembered
from deskstream.streams.windows.pending import Pending

TICK_SECONDS = 0.25
RETRY_SECONDS = 5

log = logging.getLogger(__name__)


class EmbeddedRunner:
    """The caller must hold the home folder's lock."""

    def __init__(self, settings: Settings, store: ClickHouse) -> None:
        self._settings = settings
        self._pipeline = Pipeline(store, model_expected=bool(settings.model))
        self._file = settings.folder("state") / f"open-windows-{store.identity()}.json"
        self._state: dict[str, Pending] = {}
        if self._file.exists():
            self._state = msgspec.json.decode(self._file.read_bytes(), type=dict[str, Pending])
        else:  # a new store
            self._pipeline.accept(remembered(markers_file(settings)))
        self._turn = asyncio.Lock()
        self._reviser: Reviser | None = None

    async def submit(self, events: Sequence[Event]) -> None:
        """Returns once they are on disk."""
        async with self._turn:
            await asyncio.to_thread(self._accept, events)
            self._notice(events)

    async def close_due(self) -> None:
        """Returns once rules have written every window that has ended."""
        now = utc_now()
        while True:
            async with self._turn:
                if not self._anything_due(now):
                    return
                self._notice(await asyncio.to_thread(self._step))

    async def run(self, live: bool = True) -> NoReturn:
        pipeline = self._pipeline
        reviser = Reviser(self._settings, pipeline.archive, pipeline.sink, self.submit, live)
        try:
            while True:
                try:
                    await self.close_due()
                    # Only now, with recorded replies applied, so that none is asked for again.
                    if self._reviser is None:
                        async with self._turn:
                            await reviser.resume(lambda user: True)
                            self._reviser = reviser
                    await asyncio.sleep(TICK_SECONDS)
                except (Problem, OSError) as problem:
                    log.warning("%s", problem)
                    self._reviser = None
                    await asyncio.sleep(RETRY_SECONDS)
        finally:
            self._reviser = None
            await reviser.close()

    def model_busy(self) -> bool:
        return (
            not self._reviser
            or self._turn.locked()
            or self._reviser.busy
            or self._anything_due(utc_now())
        )

    def _anything_due(self, now: datetime) -> bool:
        return any(pending.has_chores() or pending.is_due(now) for pending in self._state.values())

    def _notice(self, news: Sequence[Result | Event]) -> None:
        if self._reviser:
            self._reviser.notice(news)

    def _step(self) -> list[Result | Event]:
        news: list[Result | Event] = []
        for stage in self._pipeline.close, self._pipeline.see, self._pipeline.tidy:
            if closed := stage(self._state, utc_now()):
                self._save(closed.state)
                news += closed.results
        if plans := self._pipeline.plan(self._state, utc_now()):
            self._accept(plans.events)
            self._save(plans.state)
            news += plans.events
        return news

    def _accept(self, events: Sequence[Event]) -> None:
        stamp(events, utc_now())
        if markers := [event for event in events if isinstance(event, Forget)]:
            remember(markers_file(self._settings), markers)
        self._save(self._pipeline.mark(events, self._state))
        if self._pipeline.accept(events):
            self._file.touch()  # `tail` looks again when this file changes

    def _save(self, changed: dict[str, Pending]) -> None:
        state = {user: pending for user, pending in (self._state | changed).items() if pending}
        replace_durably(self._file, msgspec.json.encode(state))
        self._state = state
