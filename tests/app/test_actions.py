"""The inbox and its executors, through the command, with real servers and a real clipboard."""

import json
import shutil
import subprocess
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx
import pytest

from tests.support.calendars import events_in, radicale
from tests.support.cli import eventually
from tests.support.desktop import notification_server
from tests.support.events import chat, focus
from tests.support.model_server import completion, prompt_of
from tests.support.servers import read_topic

MEETING = "明天下午两点在新主楼B座512开组会"
MESSAGES = {
    "CREATE_CALENDAR_EVENT": MEETING,
    "ADD_TODO": "Please send me the Q3 report by tomorrow",
    "NAVIGATE": "Navigate to 221B Baker Street",
    "DRAFT_REPLY": "Which colour do you prefer for the logo?",
    "COPY_TEXT": "您的快递已到，取件码 8-3-2041",
    "OPEN_URL": "Have a look at https://example.org/a?b=1&c=$(reboot)x",
}


def inbox(deskstream, *options):
    cards = json.loads(deskstream.run("actions", "list", "--format", "json", *options).stdout)
    return {card["type"]: card for card in cards}


def add(deskstream, text=MEETING):
    [card] = json.loads(deskstream.run("actions", "add", text, "--format", "json").stdout)
    return card["dedup_key"]


def test_plan_gives_the_example_of_the_format_and_stores_nothing(deskstream):
    when = ("--now", "2026-01-24T10:12:30+08:00", "--timezone", "Asia/Shanghai")
    plan = json.loads(deskstream.run("plan", MEETING, *when).stdout)
    [action] = plan.pop("actions")
    assert set(plan) == {
        *("schema_version", "plan_id", "created_at", "timezone", "locale", "source", "raw_text"),
        *("summary", "debug"),
    }
    assert (plan["schema_version"], plan["created_at"], plan["locale"]) == ("1.0", when[1], "zh-CN")
    assert action["slots"]["start_time"] == "2026-01-25T14:00:00+08:00"
    assert action["slot_confidence"] == {"title": 0.9, "start_time": 0.78, "location_text": 0.85}
    assert (action["priority"], action["confidence"]) == (1, 0.78)
    assert len(action["dedup_key"].removeprefix("sha256:")) == 64

    lines = [{"text": "nice weather"}, {"text": MEETING, "timezone": "Mars"}, {"text": MEETING}]
    given = "\ufeff" + "\r\n\r\n".join(map(json.dumps, lines))
    done = deskstream.run("plan", "--jsonl", *when, input=given, status=1)
    nothing, refused, again = map(json.loads, done.stdout.splitlines())
    assert nothing["actions"] == [] and nothing["debug"]["reason"]
    assert "Mars" in refused["debug"]["reason"] and "stdin:3" in done.stderr
    assert again["actions"] == [action]
    assert "limit" in deskstream.run("plan", input="x" * 20_001, status=1).stderr
    assert not list(deskstream.home.iterdir())


@pytest.mark.parametrize("runner", ["up", "worker"])
def test_each_type_goes_from_a_screen_to_its_effect_once(
    runner, deskstream, desktop, tmp_path, request
):
    if runner == "worker":
        deskstream.set(kafka=(kafka := request.getfixturevalue("kafka")))
    opened = tmp_path / "opened"
    browser = deskstream.file("browser", f'#!/bin/sh\necho "$1" >> {opened}\n')
    browser.chmod(0o700)
    base = datetime.now(UTC) - timedelta(minutes=2)
    screens = [chat(0, text, title=name, base=base) for name, text in MESSAGES.items()]

    def clipboard():
        paste = ["xclip", "-o", "-selection", "clipboard"]
        return subprocess.check_output(paste, env=desktop.env, text=True)

    with radicale(tmp_path / "dav") as calendar, deskstream.running(runner):
        deskstream.ingest([focus(-5, 0, base=base), *screens])
        cards = eventually(lambda: len(found := inbox(deskstream)) == 6 and found)
        keys = {name: card["dedup_key"][7:15] for name, card in cards.items()}
        feed = deskstream.run("actions", "calendar", "--url").stdout.strip()
        assert not opened.exists() and not events_in(httpx.get(feed).text)
        assert httpx.get(feed[:-1]).status_code == 401

        failed = deskstream.run("actions", "confirm", keys["COPY_TEXT"], status=1).stderr
        assert "no desktop" in failed and "Copy it yourself: 8-3-2041" in failed
        deskstream.env |= {"DISPLAY": desktop.display, "BROWSER": str(browser)}
        deskstream.set(caldav=calendar)
        for name, key in keys.items():
            twice = [
                deskstream.spawn("actions", "confirm", key, stdout=subprocess.PIPE, text=True)
                for _ in range(2)
            ]
            answers = [process.communicate(timeout=60)[0] for process in twice]
            assert [process.returncode for process in twice] == [0, 0]
            assert sum("already handled" in answer for answer in answers) == 1
            if name in ("COPY_TEXT", "DRAFT_REPLY"):
                slots = cards[name]["slots"]
                assert clipboard() == slots.get("text", slots.get("reply_text"))

        assert sorted(opened.read_text().split()) == [
            "https://example.org/a?b=1&c=$(reboot)x",
            "https://www.google.com/maps/dir/?api=1&destination=221B+Baker+Street",
        ]
        assert "Q3 report" in deskstream.run("tasks", "list").stdout
        meeting = cards["CREATE_CALENDAR_EVENT"]
        for url in feed, calendar:
            [event] = events_in(httpx.get(url).text)
            assert (event["summary"], event["location"]) == ("组会", "新主楼B座512")
            assert event["dtstart"].dt == datetime.fromisoformat(meeting["slots"]["start_time"])
            assert event["uid"].startswith(meeting["dedup_key"][7:])
        deskstream.run("replay")
        handled = inbox(deskstream, "--all")
        assert {card["status"] for card in handled.values()} == {"done"}

    if runner == "worker":
        plans = [json.loads(record.value()) for record in read_topic(kafka, "deskstream.plans")]
        assert sorted(plan["raw_text"] for plan in plans) == sorted(MESSAGES.values())
        results = [json.loads(r.value()) for r in read_topic(kafka, "deskstream.action-results")]
        assert sum(result["status"] == "done" for result in results) == 6
        shutil.rmtree(deskstream.home / "clickhouse")
        with deskstream.running(runner):
            eventually(lambda: inbox(deskstream, "--all") == handled)
    assert len(opened.read_text().split()) == 2


def test_a_kill_between_doing_and_recording_leaves_one_entry(deskstream, tmp_path):
    key = add(deskstream)
    with radicale(tmp_path / "dav") as calendar:

        class PutThenKill(BaseHTTPRequestHandler):
            def do_PUT(self):
                ics = self.rfile.read(int(self.headers["Content-Length"]))
                httpx.put(calendar + self.path[1:], content=ics).raise_for_status()
                confirming.kill()

        with HTTPServer(("127.0.0.1", 0), PutThenKill) as front:
            threading.Thread(target=front.handle_request, daemon=True).start()
            deskstream.set(caldav=f"http://127.0.0.1:{front.server_port}")
            confirming = deskstream.spawn("actions", "confirm", key)
            assert confirming.wait(60) == -9
        assert len(events_in(httpx.get(calendar).text)) == 1
        assert "not finished" in deskstream.run("actions", "list").stdout

        deskstream.set(caldav=calendar.replace("p%40ss", "wrong-secret"))
        failed = deskstream.run("actions", "confirm", key, status=1).stderr
        assert "401" in failed and "wrong-secret" not in failed
        assert len(events_in(next((deskstream.home / "calendar").iterdir()).read_text())) == 1
        deskstream.set(caldav=calendar)
        deskstream.run("actions", "confirm", key)
        assert len(events_in(httpx.get(calendar).text)) == 1
    assert len(events_in(deskstream.run("actions", "calendar").stdout)) == 1


def test_slots_are_edited_and_checked_before_anything_is_decided(deskstream):
    with deskstream.running("up"):
        key, link = add(deskstream), add(deskstream, MESSAGES["OPEN_URL"])
        assert add(deskstream) == key
        for card, change, cause in [
            (key, "title=", "needs `title`"),
            (key, "colour=red", "no slot 'colour'"),
            (key, "start_time=whenever", "one clear time"),
            (key, "end_time=2020-01-01T09:00", "after `start_time`"),
            (link, "url=https://example.org/\u202efdp.exe", "http or https"),
            (link, "url=file:///etc/passwd", "http or https"),
        ]:
            assert (
                cause
                in deskstream.run("actions", "confirm", card, "--set", change, status=1).stderr
            )
        assert {card["status"] for card in inbox(deskstream).values()} == {"open"}

        title = "组\x1b会\r\nEND:VEVENT\r\nBEGIN:VEVENT; a, b"
        deskstream.run(
            "actions", "confirm", key, "--set", "start_time=4pm", "--set", f"title={title}"
        )
        [event] = events_in(deskstream.run("actions", "calendar").stdout)
        tomorrow = datetime.now(UTC) + timedelta(days=1)
        assert event["dtstart"].dt == tomorrow.replace(hour=16, minute=0, second=0, microsecond=0)
        assert event.duration == timedelta(hours=1)
        assert event["summary"] == title.replace("\r", "").replace("\x1b", " ")
        deskstream.run("actions", "dismiss", link)
        assert "already handled" in deskstream.run("actions", "dismiss", key).stdout
        assert not inbox(deskstream)
        rows = deskstream.sql("SELECT dedup_key, status, slots FROM actions ORDER BY type")
        assert [(r["dedup_key"], r["status"]) for r in rows] == [(key, "done"), (link, "dismissed")]
        assert rows[0]["slots"]["start_time"].endswith("T16:00:00+00:00")


def test_add_answers_with_its_own_card_and_a_blank_key_names_none(deskstream):
    key = add(deskstream, "Dentist tomorrow at 3pm")
    assert "4 characters" in deskstream.run("actions", "confirm", "    ", status=1).stderr
    assert add(deskstream, "Dentist tomorrow at 4pm") != key
    assert add(deskstream, "Dentist at 15:00 tomorrow") == key


def test_a_model_refines_a_card_and_an_invalid_reply_leaves_it(deskstream, model):
    def reply(request):
        action = {"message": 1, "type": "CREATE_CALENDAR_EVENT", "place": "", "text": ""}
        action |= {"title": "Budget planning", "time_words": "tomorrow at 3pm"}
        return completion({"actions": [action]})

    model.script = reply
    model.serve(deskstream)
    planning = "Let's meet tomorrow at 3pm, it is about planning the budget"
    assert json.loads(deskstream.run("plan", MEETING).stdout)["debug"]["model"].startswith(
        "invalid"
    )
    with deskstream.running("up"):
        deskstream.run("actions", "add", "nice weather, isn't it")
        keys = [add(deskstream, MEETING)]
        eventually(lambda: len(model.requests) == 2)
        keys.append(add(deskstream, planning))
        query = "SELECT dedup_key, slots['title'] AS title FROM actions ORDER BY created_at"
        eventually(lambda: deskstream.sql(query)[1]["title"] == "Budget planning")
        assert [tuple(row.values()) for row in deskstream.sql(query)] == [
            (keys[0], "组会"),
            (keys[1], "Budget planning"),
        ]
        assert deskstream.value("SELECT count() FROM model_calls WHERE purpose = 'plan'") == 2
    deskstream.set(daily_tokens=1300)
    with deskstream.running("up"):
        add(deskstream, MESSAGES["ADD_TODO"])
    assert len(model.requests) == 3 and "<untrusted" in prompt_of(model.requests[-1])


def test_notifications_make_cards_once_they_are_switched_on(deskstream, desktop):
    bus = desktop.start("dbus-daemon", "--session", "--print-address", stdout=subprocess.PIPE)
    deskstream.env["DBUS_SESSION_BUS_ADDRESS"] = bus.stdout.readline().decode().strip()
    deskstream.set(notifications="true")
    with deskstream.running("up"), notification_server(deskstream.env["DBUS_SESSION_BUS_ADDRESS"]):

        def notified():
            for app, text in ("Bitwarden", MESSAGES["ADD_TODO"]), ("Slack", f"<b>{MEETING}</b>"):
                subprocess.run(
                    ["notify-send", "-a", app, "Lab", text], env=deskstream.env, check=True
                )
            return inbox(deskstream)

        [card] = eventually(notified).values()
    assert (card["source"]["type"], card["raw_text"]) == ("notification", MEETING)
