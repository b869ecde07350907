"""Carries a forget marker out: on this machine, and then in the store."""

import shutil
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from deskstream.infra.errors import Unavailable
from deskstream.infra.settings import Settings
from deskstream.schemas.events import Forget
from deskstream.schemas.fields import utc_now
from deskstream.streams.capture.control import Control
from deskstream.streams.forgotten import Forgotten
from deskstream.streams.intake import read_batch

if TYPE_CHECKING:
    from deskstream.app.client import Client
    from deskstream.app.operations import Operations

WAIT_SECONDS = 120


def clear_this_machine(settings: Settings, marker: Forget) -> None:
    """Comes first, since it must not need a server."""
    kept = Forgotten([marker]).kept
    Control(settings).spool.rewrite(
        lambda lines: kept(read_batch(lines, settings.user, utc_now(), "spool"))
    )
    # Copies of cards, each of which can be written again.
    shutil.rmtree(settings.folder("calendar"))


def erase(
    operations: "Client | Operations",
    asker: str,
    marker: Forget,
    logged: Callable[[], object] = bool,
) -> None:
    deadline = time.monotonic() + WAIT_SECONDS
    operations.submit(asker, [marker])
    logged()
    operations.settle(asker)
    while not operations.is_erased(asker, marker.user, marker.at):
        if time.monotonic() > deadline:
            raise Unavailable(
                "the request is safe in the log, but no worker has finished it yet;"
                " see `deskstream doctor`"
            )
        time.sleep(0.3)
