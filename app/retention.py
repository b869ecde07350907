"""Removes what has expired, and from this machine's prompt log also what is forgotten."""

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
EXPIRING = {"frames": "arrived", "stored_dead_letters": "at"}

log = logging.getLogger(__name__)


def sweep_prompts(settings: Settings, store: ClickHouse) -> None:
    if (folder := settings.home / "prompt-logs").exists():
        sweep(folder, Archive(store).rulings(Forget), settings.keep_days)


async def keep_sweeping(settings: Settings, store: ClickHouse) -> NoReturn:
    """Any worker may have once owned the person who forgets, so each looks for itself."""
    told = False
    while True:
        try:
            if not told:
                await asyncio.to_thread(_set_expiry, store, settings.keep_days)
                told = True
            await asyncio.to_thread(sweep_prompts, settings, store)
        except (Problem, OSError) as problem:
            log.warning("Nothing expires for now: %s", problem)
        await asyncio.sleep(SWEEP_SECONDS)


def _set_expiry(store: ClickHouse, days: int) -> None:
    """Only if it differs, since a change rewrites the table."""
    for table, time in EXPIRING.items():
        rule = f"TTL toDateTime({time}) + toIntervalDay({days})"
        if rule.encode() not in store.raw(f"SHOW CREATE TABLE {table}", None, "TSVRaw"):
            store.execute(f"ALTER TABLE {table} MODIFY {rule}")
