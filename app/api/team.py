"""Routes about a team and its devices."""

from litestar import get, post

from deskstream.app.api.callers import By
from deskstream.schemas.answers import Consent, Device, TeamReport
from deskstream.schemas.directory import Directory


@get("/team/report", sync_to_thread=True)
def team_report(by: By, day: str | None = None, week: bool = False) -> TeamReport:
    """Everyone's time on the team's tasks, and the text that they share."""
    return by.operations.team_report(by.user, day, week)


@post("/team/tasks", status_code=204, sync_to_thread=True)
def set_team_tasks(by: By, data: Directory) -> None:
    """Replaces the team's tasks. For the operator."""
    by.operations.set_team_tasks(by.user, data)


@get("/consent", sync_to_thread=True)
def consent(by: By, user: str | None = None) -> Consent:
    """Whether a model may see a person's data, and teammates their summaries."""
    return by.operations.consent(by.user, user or by.user)


@get("/devices", sync_to_thread=True)
def devices(by: By, user: str | None = None) -> list[Device]:
    """The desktops that have joined."""
    return by.operations.devices(by.user, user)


@post("/devices/revoke", status_code=200, sync_to_thread=True)
def revoke(by: By, device: str) -> Device:
    """Shuts a desktop out."""
    return by.operations.revoke(by.user, device)


ROUTES = [team_report, set_team_tasks, consent, devices, revoke]
