"""A harmless request for each API route, or the reason why there is none."""

import base64
import io
from datetime import timedelta
from itertools import count
from urllib.parse import parse_qsl, urlsplit

from PIL import Image

from bench import workload
from deskstream.app.tokens import page_link
from deskstream.schemas.fields import HOUR, utc_now
from tests.support.browser import address_of
from tests.support.pictures import rendered

LEFT_OUT = {
    "it erases data": ["POST /api/forget"],
    "it acts on the desktop": ["POST /api/actions/confirm"],
    "its job would run behind the other timings": ["POST /api/replay/run"],
    "it needs a team": ["GET /api/devices", "POST /api/devices/revoke"],
    "it starts an agent, or needs one's task": [
        "POST /api/delegated",
        "POST /api/delegated/answer",
        "POST /api/delegated/run",
        "POST /api/delegated/stop",
        "GET /api/delegated/file",
    ],
}
TOPIC = "deskstream.summaries.1h"
QUERY = "SELECT local_date, sum(active_seconds) FROM summaries_2min GROUP BY ALL"
_serial = count()


def new_name():
    """For a write that would do nothing the second time."""
    return workload.WORDS[100 + next(_serial)]


def new_message():
    return f"Please send the {new_name()} {new_name()} report by Friday"


def new_card(api):
    return api.post("actions", json={"text": new_message()}).json()[0]["dedup_key"]


def _bytes_of(image, form):
    image.save(file := io.BytesIO(), form)
    return file.getvalue()


def requests(machine, api, start):
    """httpx's arguments by route, or a function that makes them. `start` is of a stored hour."""

    def get(**params):
        return {"params": params}

    def post(body):
        return {"json": body}

    def own(**fields):
        return {"user": "me", "at": utc_now().isoformat(), **fields}

    def focus():
        at = start + timedelta(seconds=next(_serial))
        span = {"start": at.isoformat(), "end": (at + timedelta(seconds=1)).isoformat()}
        return {"type": "focus", "user": "me", "device": "pc", "timezone": "UTC", "app": "x"} | span

    day, hour = f"{start:%F}", {"start": start.isoformat(), "end": (start + HOUR).isoformat()}
    jpeg = base64.b64encode(_bytes_of(Image.effect_noise((640, 360), 20), "JPEG")).decode()
    frame = own(type="frame", device="laptop", jpeg=jpeg) | {"at": start.isoformat()}
    assert api.post("events", json=frame).json() == []
    api.post("settle")
    picture = api.get("screens", params=hour).json()["pictures"][0]
    search = {"query": workload.WORDS[20]}
    hit = api.post("search", json=search).json()["hits"][0]
    replay = {"user": "me", "start": day, "end": day}
    plan = api.post("replay/plan", json=replay).raise_for_status().json()
    feed = dict(parse_qsl(urlsplit(api.get("calendar/path").text).query))
    archived = api.get("events").json()["events"][0]
    image = _bytes_of(rendered([(20, 20, "Quarterly invoices are overdue")]), "PNG")
    plain = (
        *("status", "people", "me", "capture", "unsorted", "events", "directory", "revisions"),
        *("actions", "calendar", "calendar/path", "consent", "delegated", "replay/run"),
    )
    return {
        **{f"GET /api/{path}": {} for path in plain},
        **{f"GET /api/{path}": get(day=day) for path in ("report", "day", "period", "team/report")},
        "GET /api/timesheet": get(week=day),
        "GET /api/screens": get(**hour),
        "GET /api/apps": get(**hour),
        "GET /api/frame": get(at=picture["at"], picture=picture["id"]),
        "GET /api/scene": get(at=hit["at"], id=hit["id"]),
        "GET /api/erased": get(asked=start.isoformat()),
        "GET /api/results": get(topic=TOPIC),
        "GET /api/stream": {},
        "GET /api/replay/progress": get(replay=plan[0]["replay"]),
        "GET /calendar.ics": get(**feed),
        "POST /api/sql": post({"query": QUERY}),
        "POST /api/search": post(search),
        "POST /api/search/vectors": {"content": image},
        "POST /api/replay/plan": post(replay),
        "POST /api/replay/estimate": post(plan),
        "POST /api/replay/compare": post(plan),
        "DELETE /api/replay/run": {},
        "POST /api/settle": {},
        "POST /api/session": lambda: {"content": page_link(*address_of(machine)).split("=")[1]},
        "POST /api/capture/pause": get(minutes=1),
        "POST /api/capture/resume": {},
        "POST /api/actions": lambda: post({"text": new_message()}),
        "POST /api/actions/dismiss": lambda: post({"key": new_card(api)}),
        "POST /api/events": lambda: post(focus()),
        "POST /api/restore": post(archived),
        "POST /api/directory": lambda: post(
            own(type="directory_edit", action="add", entry={"name": new_name()})
        ),
        "POST /api/team/tasks": lambda: post({"tasks": [{"name": new_name()}]}),
    }
