"""`deskstream demo`."""

import shlex
import shutil
from datetime import date, timedelta

import msgspec

from deskstream.app.connect import connect, event_writer
from deskstream.app.demo.day import events_of, varied
from deskstream.app.demo.people import LATE_DEVICE, MESSAGES, SCRIPTS, TEAM_TASKS
from deskstream.app.ingest import ingest
from deskstream.app.layout import duration
from deskstream.app.render import report_text
from deskstream.app.terminal import show
from deskstream.infra.settings import Settings
from deskstream.schemas.events import Choices, DirectorySet, Event, Shared
from deskstream.schemas.fields import utc_now
from deskstream.streams.importers.jsonl import Importer
from deskstream.streams.privacy import Privacy

EARLIER_DAYS = 13


def run_demo(own: Settings) -> Settings:
    """Returns the settings of its store."""
    shutil.rmtree(own.folder("demo"))
    first = SCRIPTS[0]
    settings = Settings(home=own.folder("demo"), user=first.user, port=own.port)
    asker, day = settings.user, _day()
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
    return settings


def fill_for_page(settings: Settings) -> None:
    """Two weeks to compare, a team, and some cards."""
    first, now = SCRIPTS[0], utc_now()
    days = [_day() - timedelta(days=back) for back in range(1, EARLIER_DAYS + 1)]
    events: list[Event] = [
        event
        for script in SCRIPTS
        for day in (days if script is first else days[:6])
        if day.weekday() < 5
        for event in events_of(varied(script, day), day, str(day))
    ]
    events += [Choices(user=script.user, at=now, model=True, share=True) for script in SCRIPTS[:2]]
    events += [
        Shared(user=first.user, at=now, timezone=first.timezone, app=app, title=title, text=text)
        for app, title, text in MESSAGES
    ]
    with connect(settings) as operations:
        operations.set_team_tasks(first.user, TEAM_TASKS)
        operations.submit(first.user, list(filter(Privacy().clean, events)))
        operations.settle(first.user)


def _day() -> date:
    return utc_now().date() - timedelta(days=1)
