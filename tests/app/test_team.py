"""A team's everyday use: a ClickHouse server, a worker, `web`, and joined desktops."""

import asyncio
import json
import os
import pty
import shutil
import time
from contextlib import closing
from datetime import timedelta

import httpx
import pytest
from msgspec.structs import replace
from prometheus_client.parser import text_string_to_metric_families

from deskstream.app import backups, vitals
from deskstream.infra.clickhouse import ClickHouse
from deskstream.infra.errors import Problem
from deskstream.infra.ports import free_port
from deskstream.schemas.fields import utc_now
from deskstream.streams import log
from deskstream.streams.archive import Archive, stamp
from deskstream.streams.intake import to_event
from tests.support.cli import eventually, stop
from tests.support.events import MONDAY, chat, focus, idle, recent_hour
from tests.support.model_server import model_server, prompt_of
from tests.support.servers import read_topic
from tests.support.stored_text import holders_of
from tests.support.team import membership_of, publish, running_team, settings_of

HOUR = recent_hour()
TEAM_TASKS = "tasks:\n- {name: Billing, aliases: [计费], match: [billing]}\n- {name: Hiring}\n"
SECONDS = "SELECT sum(seconds) FROM activity"


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    with (
        model_server() as model,
        running_team(tmp_path_factory.mktemp("team"), clickhouse=True, model=model) as running,
    ):
        running.model = model
        file = running.operator.file("team.yaml", TEAM_TASKS)
        running.operator.run("tasks", "import", file, "--team")
        yield running


def seen_by_subscriber(team, user):
    results = [
        json.loads(record.value()) for record in read_topic(team.login, "deskstream.team.1h")
    ]
    return max((r for r in results if r["user"] == user), key=lambda r: r["revision"], default={})


def test_the_team_sees_its_tasks_and_a_silent_laptop_is_no_day_off(team):
    ada, lin = team.join("ada"), team.join("lin")
    team.join("never")
    lin.run("tasks", "add", "计费", "--match", "发票")
    lin.run("tasks", "add", "找工作", "--match", "简历")
    ada.ingest([focus(0, 60, user="ada"), idle(1440, 1500, user="ada")])
    lin.ingest(
        [focus(0, 30, title="发票.xlsx", user="lin"), focus(30, 45, title="简历", user="lin")]
    )

    week = "--team", "--week", MONDAY.date()
    eventually(lambda: "lin,2026-03-02,Billing" in ada.run("timesheet", *week).stdout)
    sheet = eventually(
        lambda: "ada,2026-03-03,,measured" in (s := lin.run("timesheet", *week).stdout) and s
    )
    assert {
        "ada,2026-03-02,Billing,measured,1.0,60.0,1.0",
        "ada,2026-03-03,,measured,0,0,1.0",
        "ada,2026-03-04,,no data,,,0",
        "lin,2026-03-02,Billing,measured,0.5,30.0,0.75",
        "lin,2026-03-02,Other,measured,0.25,15.0,0.75",
        "never,2026-03-02,,no data,,,0",
    } <= set(sheet.splitlines())
    for format in "text", "markdown", "json":
        report = ada.run("report", *week, "--format", format).stdout
        assert "Billing" in report and "never" in report and "找工作" not in report
    assert "找工作" in lin.run("report", "--day", MONDAY.date()).stdout
    assert "also: 计费" in ada.run("tasks", "list", "--team").stdout
    file = ada.file("mine.yaml", TEAM_TASKS)
    assert "operator" in ada.run("tasks", "import", file, "--team", status=1).stderr
    assert "Replayed" in lin.run("replay").stderr


def test_sharing_and_unsharing_reach_subscribers_and_analysts(team):
    desktop = team.join("sam")
    publish(desktop, [focus(0, 30, title="plans.py - walrus", base=HOUR)])
    assert "walrus" not in str(eventually(lambda: seen_by_subscriber(team, "sam")))
    login = json.loads(team.operator.run("grant", "analyst", "bi").stdout)["user"]

    with closing(ClickHouse(settings_of(team.operator))) as store:

        def analyst_reads(source):
            return store.read_only(f"SELECT * FROM {source}", "JSONEachRow", login).decode()

        desktop.run("sharing", "--share")
        eventually(lambda: "walrus" in str(seen_by_subscriber(team, "sam")))
        assert "walrus" in analyst_reads("team_1h")
        assert "31 days" in desktop.run("sharing", "--no-share").stderr
        eventually(lambda: "walrus" not in str(seen_by_subscriber(team, "sam")))
        assert "walrus" not in analyst_reads("team_1h") + analyst_reads("team_time")
        for private in "activity", "events", "stored_team_1h", "frames":
            with pytest.raises(Problem, match="privileges"):
                analyst_reads(private)
        team.operator.run("grant", "revoke", login)
        with pytest.raises(Problem, match="no user"):
            analyst_reads("team_time")


def test_a_model_sees_only_those_who_agreed(team):
    for user, choice in ("shy", "--no-model"), ("keen", "--model"):
        desktop = team.join(user, choice)
        said = chat(1, f"{user}fish: can we meet sometime?", base=HOUR, timezone="UTC")
        publish(desktop, [focus(0, 2, title=f"{user}fish.py", base=HOUR), said])
    eventually(lambda: desktop.sql("SELECT 1 FROM summaries_1h WHERE method = 'model'"))
    team.operator.run("replay", "--user", "shy")

    prompts = str(list(map(prompt_of, team.model.requests)))
    assert "keenfish" in prompts and "shyfish" not in prompts


def test_joining_asks_and_time_only_keeps_titles_at_home(team, desktop, model):
    machine, (keyboard, terminal) = team.desktop(), pty.openpty()
    model.serve(machine, "narwhal")  # every reply holds the model's name
    said = chat(1, "Meet about narwhal tomorrow at 3pm", base=HOUR, timezone="UTC")
    machine.ingest([focus(0, 2, title="narwhal", base=HOUR), said])
    before = machine.lines("export")
    os.write(keyboard, b"everything\ntime\nn\ny\ny\n")
    shown = machine.run("join", team.invite("tim"), stdin=terminal).stdout
    assert "sends: time" in shown and "see your data: no" in shown and "summaries: yes" in shown
    machine.env["DISPLAY"] = desktop.display
    desktop.focus(desktop.terminal("narwhal notes", shows="narwhal"))

    with machine.running("up", ready="Capture is recording"):
        assert machine.run("doctor").stdout.count("ok    ") >= 10
        time.sleep(3)  # a span takes two samples
    assert "--as" in machine.ingest(before, status=1).stderr
    machine.ingest(before, "--as", "tim")
    eventually(lambda: machine.value(f"{SECONDS} WHERE device = 'laptop'") == 120)
    assert "Replayed" in machine.run("replay").stderr, "its own model is not the team's"
    assert "no text leaves" in machine.run("actions", "add", "narwhal", status=1).stderr

    own = f"JSONExtractString(body, 'device') = '{membership_of(machine)['device']}'"
    eventually(lambda: machine.sql(f"SELECT 1 FROM events WHERE type = 'focus' AND {own}"))
    assert not any(b"narwhal" in r.value() for r in read_topic(team.login, "deskstream.events"))


def test_a_member_forgets_and_neither_a_late_spool_nor_a_new_store_undoes_it(team, monkeypatch):
    desktop = team.join("fay", "--share", "--model")
    said = chat(1, "Meet about axolotl tomorrow at 3pm", base=HOUR, timezone="UTC")
    events = [focus(0, 30, "WeChat", "axolotl", base=HOUR), said]
    publish(desktop, events)
    card = eventually(lambda: desktop.lines("actions", "list", "--format", "jsonl"))[0]
    assert "calendar feed" in desktop.run("actions", "confirm", card["dedup_key"]).stdout
    eventually(lambda: holders_of("axolotl", team.operator.home))
    assert "stored_plans" in holders_of("axolotl", team.folder / "clickhouse")
    team.operator.run("backup", backup := team.folder / "backup.gz")

    desktop.run("forget", "--from", (HOUR - timedelta(hours=1)).isoformat(), "--to", "now", "--yes")

    assert not holders_of("axolotl", team.folder / "clickhouse")
    assert not holders_of("axolotl", team.operator.home / "prompt-logs")
    assert seen_by_subscriber(team, "fay")["deleted"]
    assert json.loads(read_topic(team.login, "deskstream.plans")[-1].value())["deleted"]
    publish(desktop, [*events, focus(-120, -119, base=HOUR)])
    eventually(lambda: desktop.value(SECONDS) == 60)
    assert not desktop.lines("actions", "list", "--all", "--format", "jsonl")

    # No worker has told this database of the marker.
    monkeypatch.setattr(log, "READ_SECONDS", 0)
    settings = settings_of(team.operator)
    backups.restore(replace(settings, clickhouse=f"{settings.clickhouse}/restored"), backup)
    assert not holders_of("axolotl", team.folder / "clickhouse")

    # A new store reads the topic from its start, where the text still is.
    second = team.desktop()
    shutil.copytree(team.operator.home / "team", second.home / "team")
    elsewhere = team.server | {"api": f"https://127.0.0.1:{free_port()}"}
    (second.home / "team/server.json").write_text(json.dumps(elsewhere))
    with second.running("worker"):
        eventually(lambda: second.value(f"{SECONDS} WHERE user = 'fay'") == 60)
        assert not holders_of("axolotl", second.home)


def test_the_operator_removes_a_person(team):
    desktop = team.join("gone", "--name", "okapi's laptop")
    desktop.run("tasks", "add", "okapi")
    publish(desktop, [focus(0, 2, title="okapi", base=HOUR)])
    eventually(lambda: seen_by_subscriber(team, "gone"))
    assert (
        "only the operator" in desktop.run("forget", "--person", "gone", "--yes", status=1).stderr
    )

    team.operator.run("forget", "--person", "gone", "--yes")

    assert not holders_of("okapi", team.folder / "clickhouse")
    assert seen_by_subscriber(team, "gone")["deleted"]
    assert "gone" not in team.operator.run("report", "--team").stdout
    diagnosis = desktop.run("doctor", status=1).stdout
    assert "FAIL  team" in diagnosis and "FAIL  upload" in diagnosis


def test_health_means_fresh_data_and_a_worker_stops_gracefully(team, monkeypatch):
    def get(path):
        return httpx.get(f"http://{team.metrics}/{path}", trust_env=False, timeout=30)

    def metrics():
        families = text_string_to_metric_families(get("metrics").text)
        return {sample.name: sample.value for family in families for sample in family.samples}

    desktop, settings = team.join("hal", "--model"), settings_of(team.operator)
    publish(desktop, [focus(0, 2, base=HOUR), focus(0, 2, base=HOUR + timedelta(days=9))])
    eventually(lambda: metrics().get("deskstream_model_tokens_total"))
    eventually(lambda: metrics()["deskstream_dead_letters"] == 1)
    assert get("health").status_code == 200 and "hal" not in get("metrics").text
    assert "deskstream_window_delay_seconds" in metrics()

    with closing(ClickHouse(settings)) as store:
        # Stored, but never summarised, while every process lives.
        event = to_event(focus(-10, -9, base=utc_now(), user="hal"), utc_now())
        stamp([event], event.end)
        Archive(store).add([event])
        eventually(lambda: get("health").status_code == 503)
        assert "overdue" in team.operator.run("doctor", status=1).stdout
        team.operator.run("replay", "--user", "hal", "--model", "rules")
        eventually(lambda: get("health").status_code == 200)

        assert stop(team.worker) == 0
        publish(desktop, [focus(5, 6, base=HOUR)])
        monkeypatch.setattr(vitals, "LATE", timedelta())
        taken = asyncio.run(
            vitals.take_vitals(settings, lambda q: store.raw(q, None, "JSONEachRow"))
        )
    assert taken.lag == vitals.Lag(records=1, late_records=1), "it had committed all that it read"
    assert not taken.checks[-1].ok
