"""Keeps this machine's prompt log free of what has expired or is forgotten."""

import asyncio
import logging
from typing import NoReturn

from deskstream.agents.model.prompt_log import sweep
from deskstream.infra.clickhouse import ClickHouse
from deskstream.infra.errors import Problem
from deskstream.infra.settings import Settings
from deskstream.schemas.events import Forget
from deskstream.streams.archive import Archive

SWEEP_SECONDS = 30

log = logging.getLogger(__name__)


def sweep_prompts(settings: Settings, store: ClickHouse) -> None:
    if (folder := settings.home / "prompt-logs").exists():
        sweep(folder, Archive(store).rulings(Forget))


async def keep_sweeping(settings: Settings, store: ClickHouse) -> NoReturn:
    """Any worker may have once owned the person who forgets, so each looks for itself."""
    while True:
        try:
            await asyncio.to_thread(sweep_prompts, settings, store)
        except (Problem, OSError) as problem:
            log.warning("The prompt log was not swept: %s", problem)
        await asyncio.sleep(SWEEP_SECONDS)
