"""Forgetting, export, backup and restore, with no servers."""

import gzip
import json
import os
import shutil
import time
from datetime import UTC, datetime, timedelta

import pytest

from deskstream.app.backups import FIRST_LINE
from deskstream.infra.settings import Settings
from deskstream.schemas.fields import FOREVER
from deskstream.streams.capture.control import Control
from deskstream.streams.intake import to_event
from tests.support.cli import Deskstream, eventually
from tests.support.events import TASKS, at, chat, demo_days, focus, label, recent_hour, screen
from tests.support.model_server import completion, prompt_of, valid_reply
from tests.support.stages import LATER
from tests.support.stored_text import holders_of

BASE = recent_hour()
SECRET = "zebrafish"
DAY = [
    focus(0, 10, base=BASE),
    focus(10, 20, "Slack", f"{SECRET} deal - Slack", base=BASE),
    screen(11, f"error: {SECRET} failed", "Slack", f"{SECRET} deal - Slack", base=BASE),
    chat(12, f"Meet about {SECRET} tomorrow at 3pm", "Slack", base=BASE, timezone="UTC"),
    {"type": "frame", "user": "me", "at": at(13, BASE).isoformat(), "app": "Slack", "jpeg": "AAAA"},
    focus(20, 30, title="tax.py - billing", base=BASE),
]
SECONDS = "SELECT sum(seconds) FROM activity"


def period(start, end):
    return "--from", at(start, BASE).isoformat(), "--to", at(end, BASE).isoformat()


def repeat_the_secret(request):
    """From the window's own text or a recalled summary, though not from the proposed names."""
    reply, prompt = valid_reply(request), prompt_of(request).replace(f"Project {SECRET}", "")
    if SECRET in prompt:
        reply |= {name: SECRET for name in ("core_action", "task_chain") if name in reply}
    if f"{SECRET} deal" in prompt:
        for assignment in reply.get("assignments", ()):
            assignment["category_name"] = f"Project {SECRET}"
    return completion(reply)


@pytest.mark.parametrize(
    ("what", "left"),
    [(period(9, 21), 1080), (("--app", "slack"), 1200), (("--person", "me"), 0), (("--all",), 0)],
)
def test_forgotten_text_leaves_every_file_and_never_returns(deskstream, model, what, left):
    model.serve(deskstream)
    model.script = repeat_the_secret
    deskstream.ingest([*DAY, focus(0, 5, user="other", base=BASE)])
    Control(Settings(home=deskstream.home)).spool.put([to_event(dict(DAY[1]), FOREVER)])
    card = deskstream.sql("SELECT dedup_key FROM actions WHERE type LIKE '%CALENDAR%'")[0]
    deskstream.run("actions", "confirm", card["dedup_key"])
    backup = deskstream.home.parent / "before.gz"
    deskstream.run("backup", backup)
    before = holders_of(SECRET, deskstream.home)
    assert {"events", "stored_summaries_2min", "stored_plans", "spool", "prompt-logs"} <= before

    assert "--yes" in deskstream.run("forget", *what, status=1).stderr
    deskstream.run("forget", *what, "--yes")

    assert not holders_of(SECRET, deskstream.home)
    assert not deskstream.value("SELECT count() FROM frames")
    replies = "SELECT count() FROM summaries_2min WHERE user = 'me' AND method = 'model'"
    assert bool(deskstream.value(replies)) == bool(left), "those from before it stay"
    deskstream.ingest(DAY)
    deskstream.run("restore", backup)
    deskstream.run("replay", "--model", "rules")
    assert deskstream.value(f"{SECONDS} WHERE user = 'me'") == left
    assert deskstream.value(f"{SECONDS} WHERE user = 'other'") == 300
    assert not holders_of(SECRET, deskstream.home)

    shutil.rmtree(deskstream.home / "clickhouse")
    deskstream.run("restore", backup)
    assert deskstream.value(f"{SECONDS} WHERE user = 'me'") == left
    assert not holders_of(SECRET, deskstream.home)


def test_forget_while_up_runs_and_with_a_wrong_name(deskstream):
    with deskstream.running("up"):
        deskstream.ingest(DAY)
        for _ in range(2):
            assert "has Code, Slack)" in deskstream.run("forget", "--app", "Slak", "--yes").stderr
        deskstream.run("forget", *period(5, 25), "--yes")
        assert deskstream.value(SECONDS) == 600
        hour = deskstream.lines("tail", "team.1h", "--no-follow")[-1]
        assert (hour["active_seconds"], hour["cause"]) == (600, "correction")
    assert not holders_of(SECRET, deskstream.home)
    for wrong in (), ("--all", "--last", "5"), ("--to", "today"), ("--person", "me", "--app", "x"):
        assert "give one of" in deskstream.run("forget", *wrong, "--yes", status=1).stderr


def test_markers_that_wait_together_leave_no_piece_of_a_span(store, stages, monkeypatch):
    made, execute, deletions = LATER.isoformat(), store.execute, []
    stages.deliver([focus(0, 60)])
    halves = [focus(n, n + 30) | {"type": "forget", "at": made} for n in (0, 30)]
    # A server deletes in the background, and only from the rows that it had by then.
    monkeypatch.setattr(store, "execute", lambda *deletion: deletions.append(deletion))
    stages.deliver(halves)
    sql = f"SELECT count() FROM events WHERE user = '{stages.user}' AND type = 'focus'"
    assert store.documents(int, sql) == [1], "no piece was added"
    for deletion in deletions:
        execute(*deletion)
    eventually(lambda: store.documents(int, sql) == [0])


def test_a_card_goes_with_the_later_message_that_cancelled_it(deskstream):
    said = [
        "Design review next Friday at 3pm",
        f"The design review is cancelled because of {SECRET}",
    ]
    for minute, text in zip((-300, 10), said, strict=True):
        deskstream.ingest([chat(minute, text, base=BASE)])
    assert "stored_plans" in holders_of(SECRET, deskstream.home)
    deskstream.run("forget", *period(5, 15), "--yes")
    assert not holders_of(SECRET, deskstream.home)


def test_frames_and_prompt_logs_expire_and_events_stay(deskstream):
    def arrived(event, days):
        when = (datetime.now(UTC) - timedelta(days=days)).isoformat()
        return json.dumps(event | {"device": "d", "id": days, "arrived": when}).encode() + b"\n"

    lines = [FIRST_LINE, arrived(DAY[0], 40), *(arrived(DAY[4], days) for days in (40, 20, 5))]
    deskstream.run("restore", deskstream.file("old.gz", gzip.compress(b"".join(lines))))
    logs = deskstream.home / "prompt-logs"
    for days in 40, 20, 5:
        (logs / str(days)).mkdir(parents=True)
        os.utime(logs / str(days), (0, time.time() - days * 86400))

    ids = "SELECT groupArray(id) FROM frames"
    for setting, kept in ("", {20, 5}), (10, {5}):
        deskstream.set(keep_days=setting)
        with deskstream.running("up"):
            eventually(lambda kept=kept: set(deskstream.value(ids)) == kept)
            eventually(lambda kept=kept: {int(day.name) for day in logs.iterdir()} == kept)
    assert deskstream.value(SECONDS) == 600


def test_an_export_is_read_back_whole(deskstream, model, tmp_path):
    model.serve(deskstream)
    deskstream.run("tasks", "import", deskstream.file("tasks.yaml", TASKS))
    deskstream.ingest([*DAY, label(25, 30, "Hiring", base=BASE), focus(0, 5, user="other")])
    deskstream.run("manual", "Phone", *period(40, 50))
    card = deskstream.lines("actions", "list", "--format", "jsonl")[0]
    deskstream.run("actions", "confirm", card["dedup_key"])
    exported = deskstream.lines("export")
    assert len({event["type"] for event in exported}) >= 11

    second = Deskstream(tmp_path / "second")
    second.ingest(exported)

    def timeless(events):
        return sorted(json.dumps(event | {"arrived": 0}) for event in events)

    assert timeless(second.lines("export")) == timeless(exported)
    for command in (
        ("report", "--day", BASE.date()),
        ("actions", "list", "--all"),
        ("tasks", "list"),
    ):
        assert second.run(*command).stdout == deskstream.run(*command).stdout


def test_a_restored_store_has_the_same_rows(deskstream, model, tmp_path):
    deskstream.ingest(demo_days(30))
    deskstream.run("tasks", "import", deskstream.file("tasks.yaml", TASKS), "--user", "ada")
    deskstream.run("replay", "--user", "ada", "--from", "2026-04-01", "--to", "2026-04-02")
    model.serve(deskstream)
    deskstream.ingest(DAY)
    backup = tmp_path / "backup.gz"
    count = deskstream.value("SELECT count() FROM events FINAL")
    assert count > 10_000, "more than one page"
    with backup.open("wb") as file:
        assert deskstream.spawn("backup", "-", stdout=file).wait() == 0
    assert "folder that exists" in deskstream.run("backup", tmp_path, status=1).stderr

    second = Deskstream(tmp_path / "second")
    for damaged in backup.read_bytes()[:-20], gzip.compress(b"{}\n"), b"{}\n":
        file = deskstream.file("damaged.gz", damaged)
        assert "not a whole file" in second.run("restore", file, status=1).stderr
    assert second.value("SELECT count() FROM events") == 0
    with backup.open("rb") as file:
        second.run("restore", "-", stdin=file)

    assert second.rows() == deskstream.rows()
    for query in "SELECT * FROM actions", "SELECT * FROM team_time", "SELECT * FROM model_calls":
        assert second.sql(f"{query} ORDER BY ALL") == deskstream.sql(f"{query} ORDER BY ALL")
