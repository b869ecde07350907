"""Exports as ActivityWatch writes them, and its own query code as the judge of active time."""

import json
from datetime import timedelta

import pytest

from deskstream.app import ingest as ingesting
from deskstream.infra.settings import Settings
from deskstream.schemas.events import Label
from deskstream.streams.activitywatch import export as exports
from deskstream.streams.importers.jsonl import Importer
from tests.support.activitywatch import BEGAN, bucket, event, export, history
from tests.support.events import focus

TOKEN = "ghp_" + "aB3dE5gH7jK9mN2pQ2sT4vW6yZ8cF5hJ"
TOTALS = "SELECT sum(active_seconds) AS active, sum(idle_seconds) AS idle FROM summaries_2min"


@pytest.fixture
def sent(tmp_path, monkeypatch):
    """Ingests files in this process, and gives the batches that reach the log."""

    def ingest(*contents, exclude=()):
        batches, paths = [], [tmp_path / f"{n}.json" for n in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_text(content if isinstance(content, str) else json.dumps(content))
        writer = ingesting.contextlib.nullcontext(batches.append)
        monkeypatch.setattr(ingesting, "event_writer", lambda _: writer)
        ingesting.ingest(Importer(Settings(home=tmp_path, exclude=exclude), "me", "UTC"), paths)
        return batches

    return ingest


def rows(batches, *fields):
    return [
        (
            *((time - BEGAN).total_seconds() for time in e.span()),
            *(getattr(e, name, "idle") for name in fields),
        )
        for batch in batches
        for e in batch
    ]


def their_active_seconds(exported):
    from aw_client.queries import DesktopQueryParams, canonicalEvents
    from aw_core.models import Event
    from aw_datastore import Datastore
    from aw_datastore.storages import MemoryStorage
    from aw_query import query

    store = Datastore(MemoryStorage, testing=True)
    for name, found in exported["buckets"].items():
        created = store.create_bucket(name, found["type"], found["client"], found["hostname"])
        created.insert([Event(**fields) for fields in found["events"]])
    browsers = [name for name in exported["buckets"] if "-web-" in name]
    parameters = DesktopQueryParams(
        "aw-watcher-window_", "aw-watcher-afk_", bid_browsers=browsers, filter_afk=False
    )
    # aw-client leaves out the step for sound, which ActivityWatch's web UI takes.
    program = f"""{canonicalEvents(parameters)}
        audible = filter_keyvals(browser_events, "audible", [true]);
        not_afk = period_union(not_afk, audible);
        events = filter_period_intersect(events, not_afk);
        RETURN = sum_durations(events);"""
    day = timedelta(days=1)
    return query("active", program, BEGAN - day, BEGAN + 2 * day, store).total_seconds()


def test_active_time_is_activitywatchs_however_often_it_is_exported(
    deskstream, tmp_path, monkeypatch, sent
):
    for name in ("DATA", "CONFIG", "CACHE", "STATE"):
        monkeypatch.setenv(f"XDG_{name}_HOME", str(tmp_path / name))
    whole = history(hours=8)
    earlier = [
        deskstream.file(f"{until}.json", json.dumps(history(8, until), indent=2))
        for until in (7000, 20_011)
    ]
    later = deskstream.file("later.json", b"\xef\xbb\xbf" + json.dumps(whole).encode())

    done = deskstream.run("ingest", earlier[0], "--timezone", "Asia/Kathmandu")
    assert "not read: 'os.hid.input'\n" in done.stderr
    deskstream.run("ingest", "-", "--timezone", "Asia/Kathmandu", input=later.read_text())
    deskstream.run("ingest", earlier[1], later, "--timezone", "Asia/Kathmandu")

    (totals,) = deskstream.sql(TOTALS)
    once = rows(sent(whole), "app")
    assert totals["active"] == pytest.approx(their_active_seconds(whole), rel=0.01)
    assert totals["active"] == pytest.approx(sum(b - a for a, b, app in once if app != "idle"))
    assert totals["idle"] == pytest.approx(sum(b - a for a, b, app in once if app == "idle"))
    assert deskstream.value("SELECT any(timezone) FROM summaries_1h") == "Asia/Kathmandu"


def test_short_gaps_close_and_a_lock_screen_is_idle_with_no_afk_bucket(sent):
    windows = [
        event(0, 10, app="Code"),
        event(11, 0, app="Slack"),
        event(12, 0, app="Mail"),
        event(17, 20, app="Word"),
        event(43, 7, app="Code"),
        event(50, 10, app="LockApp.exe"),
        event(70, 10, app="loginwindow"),
    ]
    assert rows(sent(bucket("window", windows)), "app") == [
        (0, 11, "Code"),
        (11, 12, "Slack"),
        (12, 37, "Word"),
        (43, 50, "Code"),
        (50, 60, "idle"),
        (70, 80, "idle"),
    ]


def test_a_tab_gives_its_url_and_sound_only_while_its_browser_has_the_focus(sent):
    windows = [event(n * 100, 100, app=app) for n, app in enumerate(["firefox", "chrome", "Code"])]
    status = [event(0, 50, status="not-afk"), event(50, 100, status="afk")]
    status += [event(60, 90, status="afk"), event(150, 150, status="not-afk")]
    tab = event(0, 300, url="https://a.example/", title="Talk", audible=True)
    exported = export(
        bucket("window", windows),
        bucket("afk", status),
        bucket("web-firefox", [tab], host="unknown"),
        bucket("window", [event(100, 10, app="Notes")], host="phone"),
    )
    assert rows(sent(exported), "device", "app", "url") == [
        (0, 100, "laptop", "firefox", "https://a.example/"),
        (100, 150, "laptop", "idle", "idle"),
        (150, 200, "laptop", "chrome", ""),
        (200, 300, "laptop", "Code", ""),
        (100, 110, "phone", "Notes", ""),
    ]


@pytest.mark.parametrize("secret", [{"incognito": True}, {"url": "https://clinic.example/"}])
def test_a_private_tab_hides_its_window_from_before_it_was_reported(sent, secret):
    titles = ["News", "News - symptoms", "Results", "News"]
    windows = [
        event(n * 30, 30, app="Google-chrome", title=f"{title} - Google Chrome")
        for n, title in enumerate(titles)
    ]
    news = {"url": "https://news.example/", "title": "News"}
    tabs = [event(0, 64, **news), event(64, 26, **news | {"title": "Results"} | secret)]
    files = bucket("window", windows), bucket("web-chrome", [*tabs, event(90, 30, **news)])

    found = rows(sent(*map(export, files), exclude=("clinic",)), "title", "url")

    assert {(a, b) for a, b, title, url in found if title or url} == {(0, 30), (90, 120)}
    assert sum(b - a for a, b, *_ in found) == 120


def test_an_editor_names_the_file_and_project(sent):
    windows = [event(0, 30, app="Code.exe", title="Code"), event(30, 30, app="Slack", title="a")]
    edit = event(0, 0, file="C:\\src\\billing\\tax.py", project="C:\\src\\billing")
    found = sent(export(bucket("window", windows), bucket("vscode", [edit])))
    assert rows(found, "title", "url") == [
        (0, 30, "tax.py - billing - Code", "file:///C:/src/billing/tax.py"),
        (30, 60, "a", ""),
    ]


def test_titles_are_excluded_redacted_cut_and_mended(sent):
    titles = [("KeePassXC", "Bank"), ("a", "x " * 4090 + TOKEN), ("a", "cut \ud83d"), ("a", None)]
    windows = [event(n * 20, 9, app=app, title=title) for n, (app, title) in enumerate(titles)]
    assert [row[2:] for row in rows(sent(bucket("window", windows)), "app", "title")] == [
        ("Private", ""),
        ("a", "x " * 4090 + "[redacted]"),
        ("a", "cut \ufffd"),
        ("a", ""),
    ]


def test_each_bad_event_and_file_is_named_and_the_rest_kept(sent, capsys, monkeypatch):
    good = event(0, 60, app="Code")
    bad = [
        (good | {"duration": -1}, "`duration`"),
        (good | {"timestamp": "2026-03-02T09:00:00"}, "`timestamp`"),
        (good | {"timestamp": "1970-01-01T00:00:00Z"}, "before the year 2000"),
        (good | {"timestamp": "9999-12-31T23:59:59Z"}, "in the future"),
        (good | {"data": {}}, "no `app`"),
        (7, "Expected `object`"),
    ]
    exported = export(bucket("window", [good, *(fields for fields, _ in bad[::-1])]))
    monkeypatch.setattr(exports, "MAX_EXPORT_BYTES", 5000)

    (batch,) = sent(exported, json.dumps(exported)[:-9], json.dumps(exported) + " " * 5000)

    *named, cut, large = capsys.readouterr().err.splitlines()
    for index, (message, (_, cause)) in enumerate(zip(named, bad, strict=True)):
        assert f"0.json:aw-watcher-window_laptop[{index}]: " in message and cause in message
    assert "1.json: not a whole ActivityWatch export" in cut and "over the limit" in large
    assert rows([batch[-1:]], "app") == [(0, 60, "Code")]


def test_labels_go_first_and_bad_lines_are_named_once_in_order(sent, capsys):
    label = focus(0, 1) | {"type": "label", "category_name": "Hiring"}
    lines = [focus(0, 1) | {"events": []}, {"type": "focus"}, label | {"end": 1}, label]
    escaped = json.dumps(label).replace("label", "l\\u0061bel")

    first, rest = sent("\n".join(map(json.dumps, lines)), escaped)

    assert [type(e) for e in first] == [Label, Label] and Label not in map(type, rest)
    named = capsys.readouterr().err.splitlines()
    assert [message.split(":")[1] for message in named] == ["2", "3"]
