"""`deskstream forget`."""

from datetime import timedelta
from typing import Annotated

import typer

from deskstream.app.commands.options import TIME_HELP, User, Yes, agree, group, user_of
from deskstream.app.terminal import warn
from deskstream.infra.errors import Problem
from deskstream.infra.records import KEPT_DAYS
from deskstream.infra.settings import Settings, load_settings
from deskstream.infra.zones import zone_named
from deskstream.schemas.events import Forget
from deskstream.schemas.fields import utc_now

commands = group()


@commands.command()
def forget(
    start: Annotated[str | None, typer.Option("--from", help=TIME_HELP)] = None,
    end: Annotated[
        str | None, typer.Option("--to", help="A day is included. Default: now.")
    ] = None,
    last: Annotated[int | None, typer.Option(min=1, max=10**6, help="Minutes up to now.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="All time up to now.")] = False,
    app: Annotated[str | None, typer.Option(help="Only what this app showed.")] = None,
    person: Annotated[
        str | None, typer.Option(help="All of theirs, with tasks and devices.")
    ] = None,
    user: User = None,
    timezone: Annotated[str | None, typer.Option(help="Default: the machine's.")] = None,
    yes: Yes = False,
) -> None:
    """Remove a period, an app or a person for good. All that was derived from it goes too."""
    from deskstream.app.times import span_of
    from deskstream.streams.intake import EARLIEST, checked

    settings, now = load_settings(), utc_now()
    zone, periods = timezone or settings.zone(), [start, last, everything or None, person]
    given = len(periods) - periods.count(None)
    if given > 1 or not (given or app) or (end and not start) or (person and (app or user)):
        raise Problem(
            "give one of --from, --last, --all and --person; --app can narrow the first three"
        )
    if app is not None and not app.strip():
        raise Problem("--app takes a name, as the `app` column of `activity` shows it")
    low, high = now - timedelta(minutes=last) if last else EARLIEST, now
    if start is not None:
        low, high = span_of(start, end or "now", zone)
    owner = user_of(user if person is None else person, settings)
    marker = Forget(
        user=owner, at=now, start=low, end=high, app=(app or "").strip(), person=bool(person)
    )
    since, until = (f"{time.astimezone(zone_named(zone)):%Y-%m-%d %H:%M}" for time in (low, high))
    when = f"from {since} to {until} ({zone})" if low > EARLIEST else "up to now"
    what = f"all that {f'{app} showed' if app else 'was recorded'} of {owner} {when}"
    agree(f"Forget {what}? It cannot be undone", yes)
    marker.at = utc_now()  # a model may have been asked while the question stood
    _carry_out(settings, checked(marker))
    kafka = f". Kafka drops its own copy within {KEPT_DAYS} days" if settings.kafka else ""
    warn(f"Forgot {what}{kafka}")
    if settings.membership and (own_store := settings.home / "clickhouse").exists():
        warn(
            f"What this desktop recorded before it joined is still in {own_store};"
            " to be rid of it, delete that folder and any prompt-logs beside it"
        )


def _carry_out(settings: Settings, marker: Forget) -> None:
    from deskstream.app.connect import connect_to_log
    from deskstream.app.forgetting import clear_this_machine, erase
    from deskstream.streams.forgotten import is_app

    def logged() -> None:
        if settings.kafka:
            warn("The request is in the log. Waiting for a worker to carry it out")

    asker = settings.user
    clear_this_machine(settings, marker)
    with connect_to_log(settings) as operations:
        if marker.person and settings.server:
            for device in operations.devices(asker, marker.user):
                operations.revoke(asker, device.device)
        apps = operations.apps(asker, marker.user, marker.start, marker.end)
        if not any(is_app(app, marker) for app in apps):
            others = f" (it has {', '.join(sorted(apps)[:20])})" if apps else ""
            warn(f"The store has nothing like that{others}. What arrives late is still dropped")
        erase(operations, asker, marker, logged)
