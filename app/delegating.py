"""Starts delegated tasks, and gives them the person's data."""

import contextlib
import os
import re
import subprocess
import sys
import threading
from collections.abc import Sequence
from typing import Any

from deskstream.agents.delegation.folder import Folder, create
from deskstream.app.connect import connect, connect_to_log, event_writer
from deskstream.app.render import report_markdown
from deskstream.app.render_cards import cards_text
from deskstream.app.sharing import share_text
from deskstream.app.terminal import warn
from deskstream.infra.errors import Problem, Unavailable
from deskstream.infra.settings import Settings
from deskstream.infra.zones import zone_named
from deskstream.schemas.answers import ShareRequest, SqlRequest
from deskstream.schemas.delegation import Terms
from deskstream.schemas.events import Event
from deskstream.schemas.search import SearchRequest

MAX_ROWS = 200


def check_model(settings: Settings) -> None:
    if not settings.model:
        raise Problem(
            "a delegated task needs a model; set DESKSTREAM_MODEL,"
            " with OPENAI_API_KEY or OPENAI_BASE_URL"
        )
    if not settings.membership:  # a member's choice is about the team's model, not their own
        with contextlib.suppress(Unavailable), connect(settings) as operations:
            if not operations.consent(settings.user, settings.user).model:
                raise Problem("you let no model see your data; see `deskstream sharing --model`")


def new_task(settings: Settings, text: str, **terms: Any) -> Folder:
    check_model(settings)
    language = (
        "zh" if len(re.findall("[\u4e00-\u9fff]", text)) * 8 > len(text) else settings.language
    )
    return create(settings, text, Terms(language=language, **terms))


def run_apart(settings: Settings, folder: Folder) -> None:
    """In a process of its own, which outlives the page's server."""
    check_model(settings)
    command = [sys.executable, "-P", "-c", "from deskstream.app.cli import main; main()"]
    with (folder.path / "runner.txt").open("w") as output:
        runner = subprocess.Popen(
            [*command, "delegated", "run", folder.name],
            env=os.environ | {"DESKSTREAM_HOME": str(settings.home)},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    threading.Thread(target=runner.wait, daemon=True).start()


class OwnDesk:
    """The store is let go between calls, so that other commands and runners can have it."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._user = settings, settings.user

    def report(self, day: str, week: bool) -> str:
        with connect(self._settings) as operations:
            return report_markdown(operations.report(self._user, self._user, day, week))

    def search(self, query: str) -> str:
        with connect(self._settings) as operations:
            hits = operations.search(self._user, SearchRequest(query=query, limit=10)).hits
        lines = (
            f"{h.at.astimezone(zone_named(h.timezone)):%F %R} {h.app}, {h.title[:100]}: {h.snippet}"
            for h in hits
        )
        return "\n".join(lines) or "Nothing was found"

    def sql(self, query: str) -> str:
        with connect(self._settings) as operations:
            answer = operations.sql(
                self._user, SqlRequest(query, "csv", own=True, rows=MAX_ROWS + 1)
            )
        return answer.decode() + f"(at most {MAX_ROWS} rows are given)" * (
            answer.count(b"\n") > MAX_ROWS
        )

    def propose(self, text: str) -> str:
        with connect_to_log(self._settings) as operations:
            cards = share_text(operations, self._settings, ShareRequest(text), via="delegate")
        return (
            cards_text(cards)
            or "No card came of it; name a day and a time, or say what is to be done"
        )

    def publish(self, events: Sequence[Event]) -> None:
        with event_writer(self._settings) as append:
            append(events)

    def tokens_today(self) -> int:
        with connect(self._settings) as operations:
            return operations.status(self._user).tokens_today

    def tell(self, text: str) -> None:
        warn(text)
