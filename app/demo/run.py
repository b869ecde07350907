"""`deskstream demo`."""

import shlex
import shutil
from datetime import timedelta

import msgspec

from deskstream.app.connect import connect, event_writer
from deskstream.app.demo.day import events_of
from deskstream.app.demo.people import LATE_DEVICE, SCRIPTS
from deskstream.app.ingest import ingest
from deskstream.app.layout import duration
from deskstream.app.render import report_text
from deskstream.app.terminal import show
from deskstream.infra.settings import Settings
from deskstream.schemas.events import DirectorySet
from deskstream.schemas.fields import utc_now
from deskstream.streams.importers.jsonl import Importer


def run_demo(own: Settings) -> None:
    shutil.rmtree(own.folder("demo"))
    settings = Settings(home=own.folder("demo"), user=SCRIPTS[0].user)
    asker, day = settings.user, utc_now().date() - timedelta(days=1)
    events = [event for script in SCRIPTS for event in events_of(script, day)]
    late_user = next(event.user for event in events if event.device == LATE_DEVICE)
    show(
        "This day is synthetic: the three people and all that they do are invented.\n"
        "Their events go through the real pipeline, with no model and no network.\n\n"
    )
    with event_writer(settings) as append:
        append([DirectorySet(user=s.user, at=utc_now(), directory=s.directory) for s in SCRIPTS])

    totals = []
    for name, late in (("on-time.jsonl", False), ("late-laptop.jsonl", True)):
        delivery = [event for event in events if (event.device == LATE_DEVICE) == late]
        (settings.home / name).write_bytes(msgspec.json.Encoder().encode_lines(delivery))
        ingest(Importer(settings, asker), [settings.home / name])
        with connect(settings) as operations:
            reports = {s.user: operations.report(asker, s.user, str(day), False) for s in SCRIPTS}
        totals.append(duration(reports[late_user].active_seconds))

    show("\n".join(map(report_text, reports.values())))
    home = f"DESKSTREAM_HOME={shlex.quote(str(settings.home))}"
    show(
        f"\n{late_user}'s laptop was offline and delivered late, which revised the day from"
        f" {totals[0]} to {totals[1]}.\n\nAsk this store more:\n"
        f"  {home} deskstream report --user lin --day {day} --format markdown\n"
        f"  {home} deskstream sql 'SELECT user, window_start, task_chain FROM summaries_1h'\n"
    )
