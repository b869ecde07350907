"""The `deskstream` command. Each command imports what it needs, so that all start quickly."""

import atexit
import gc
import logging
import os
import sys
from typing import Annotated

import typer

from deskstream.app.commands import (
    actions,
    autostart,
    backups,
    capturing,
    contract,
    corrections,
    delegate,
    forget,
    joining,
    loading,
    operating,
    plan,
    read,
    replay,
    reports,
    running,
    search,
    tasks,
    teams,
)
from deskstream.app.commands.options import group
from deskstream.app.terminal import show, warn
from deskstream.infra.errors import Problem

cli = group("Turns desktop activity into a work log that you can trust and query.")
for module in running, loading, reports, corrections, replay, plan, search, delegate:
    cli.add_typer(module.commands)
cli.add_typer(delegate.of_tasks, name="delegated")
cli.add_typer(actions.commands, name="actions")
cli.add_typer(tasks.commands, name="tasks")
for module in capturing, autostart, read, forget, backups, joining, teams, operating, contract:
    cli.add_typer(module.commands)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib import metadata

        show(f"deskstream {metadata.version('deskstream')}\n")
        raise typer.Exit


@cli.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def _set_up_logging() -> None:
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S", level=logging.ERROR)
    logging.getLogger("deskstream").setLevel(logging.INFO)
    # These log every failed attempt, and we report the failure once ourselves.
    for name in ("aiokafka", "clickhouse_connect", "urllib3.connectionpool"):
        logging.getLogger(name).setLevel(logging.CRITICAL)


def main() -> None:
    os.umask(0o077)
    # A batch is many objects with no cycles, which the default threshold scans again and again.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)  # nor is a last scan of any use
    # Typer checks arguments with Pydantic, which would look through every package for plug-ins.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    _set_up_logging()
    try:
        cli()
    except Problem as problem:
        warn(f"deskstream: {problem}")
        sys.exit(1)
    except UnicodeEncodeError:
        warn("deskstream: an argument is not valid UTF-8; type it again")
        sys.exit(1)
    except OSError as error:
        warn(f"deskstream: {error.filename or 'error'}: {error.strerror or error}")
        sys.exit(1)
