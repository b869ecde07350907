"""Generated ActivityWatch exports, with the quirks of real ones."""

import random
from datetime import UTC, datetime, timedelta

BEGAN = datetime(2026, 3, 2, 9, tzinfo=UTC)
TYPES = {"window": "currentwindow", "afk": "afkstatus", "web": "web.tab.current"}


def event(start, seconds, began=BEGAN, **data):
    at = began + timedelta(seconds=start)
    return {"timestamp": f"{at:%Y-%m-%dT%H:%M:%S.%f}123Z", "duration": seconds, "data": data}


def bucket(watcher, events, host="laptop", type=None):
    return {
        "id": f"aw-watcher-{watcher}_{host}",
        "type": type or TYPES.get(watcher.partition("-")[0], "app.editor.activity"),
        "client": f"aw-watcher-{watcher}",
        "hostname": host,
        "events": events[::-1],
    }


def export(*buckets):
    return {"buckets": {found["id"]: found for found in buckets}}


def history(hours, until=None, began=BEGAN):
    """With `until`, the export as it was that many seconds in."""
    chance = random.Random(1)
    windows, tabs, status = [], [], []
    at = 0
    while at < hours * 3600:
        seconds = 0 if chance.random() < 0.3 else round(chance.expovariate(1 / 25), 3)
        page = f"Page {chance.randrange(3000)}" + " long" * 320 * (chance.random() < 0.01)
        app = chance.choice(["Code", "Slack", "Firefox", "Firefox"])
        windows.append((at, seconds, {"app": app, "title": f"{page} - {app}"}))
        if app == "Firefox":
            tab = {"url": f"https://example.org/{page[5:9].strip()}", "title": page}
            flags = {"audible": chance.random() < 0.3, "incognito": chance.random() < 0.03}
            tabs.append((at + 0.2, seconds, tab | flags))
        at += seconds + chance.choice([1.01] * 20 + [4.9, 5.2, 90])
    at, away = 0, False
    while at < hours * 3600:
        seconds = chance.uniform(180, 600 if away else 1800)
        if chance.random() < 0.95:  # or the watcher was not running
            data = {"status": "afk" if away else "not-afk"}
            status.append((at, seconds, data))
            if chance.random() < 0.5:
                status.append((at + 0.001, seconds * chance.uniform(0.3, 1), data))
        at, away = at + seconds + chance.choice([0.001, 3]), not away

    def events(rows, end=until or hours * 3600):
        return [event(at, min(s, end - at), began, **data) for at, s, data in rows if at < end]

    return export(
        bucket("window", events(windows)),
        bucket("afk", events(status)),
        bucket("web-firefox", events(tabs), host="unknown"),
        bucket("stopwatch", [], type="general.stopwatch"),
        bucket("input", [event(0, 5, began, presses=3, title=7)], type="os.hid.input"),
    )
