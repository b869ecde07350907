"""Summarising again."""

import shutil
import signal
import subprocess
import sys
import threading

import pytest

from tests.support.cli import eventually
from tests.support.events import TASKS, focus, recent_hour
from tests.support.model_server import completion, valid_reply

HISTORY = [focus(n, n + 10, title=f"invoice{n}.py") for n in range(0, 120, 10)]
CALLS = 2 * (6 + 6 + 1)


def hours(deskstream, user="me"):
    rows = deskstream.sql(f"FROM summaries_1h SELECT * WHERE user = '{user}' ORDER BY window_start")
    assert not any(row["provisional"] for row in rows)
    return [row["achievements"][0].split()[0] for row in rows]


@pytest.fixture
def history(deskstream, model):
    deskstream.env["OPENAI_BASE_URL"] = model.url
    deskstream.ingest([*HISTORY, focus(0, 10, user="other")])
    return deskstream


def test_todays_directory_reaches_only_the_range_and_only_changes_are_revised(history):
    history.run("tasks", "import", history.file("tasks.yaml", TASKS))
    before = history.rows(but="cause")
    estimate = history.run("replay", "--user", "me", "--dry-run").stdout
    sample = history.run("replay", "--diff").stdout
    assert "74 windows" in estimate and "change 74.\n0 calls" in estimate
    assert "- Coding: Worked on invoice0.py\n+ Billing rewrite: Worked on invoice0.py" in sample
    assert history.rows(but="cause") == before

    history.run("replay", "--from", "2026-03-02 10:00", "--to", "2026-03-02")

    assert hours(history) == ["Coding:", "Billing"]
    assert history.sql(
        "SELECT DISTINCT cause FROM summaries_2min WHERE toHour(window_start) = 10"
    ) == [{"cause": "replay"}]
    once = history.rows(but="cause")
    assert once["1h"][0] == before["1h"][0]
    history.run("replay", "--from", "2026-03-02T10:00")
    assert history.rows(but="cause") == once
    assert "nothing was recorded" in history.run("replay", "--user", "nobody", status=1).stderr


def test_models_can_be_swapped_and_swapped_back_for_free(history, model):
    def replay(*options):
        history.run("replay", "--user", "me", *options)
        return history.rows()

    by_rules = history.rows()
    estimate = history.run("replay", "--user", "me", "--model", "a", "--dry-run").stdout
    assert f"{CALLS} calls" in estimate and not model.requests

    first = replay("--model", "a")
    assert (hours(history), hours(history, "other")) == (["a", "a"], ["Coding:"])
    assert (
        "+ Named by model: b core_action" in history.run("replay", "--model", "b", "--diff").stdout
    )
    assert history.rows() == first
    replay("--model", "b")
    assert hours(history) == ["b", "b"]
    calls = len(model.requests)

    assert replay("--model", "a") == first
    assert replay() == first
    assert replay("--model", "rules") == by_rules
    assert len(model.requests) == calls == 2 * CALLS + 5


def test_a_replay_pauses_at_its_budget_in_an_outage_and_on_ctrl_c_and_resumes(history, model):
    command = ("replay", "--user", "me", "--model")
    history.run(*command, "a")
    history.run("tasks", "import", history.file("tasks.yaml", TASKS))
    working, reached, release = model.script, threading.Event(), threading.Event()

    def still_all_by_models():
        return (
            history.value(
                "SELECT countIf(method != 'model') FROM merge('^summaries_') WHERE user = 'me'"
            )
            == 0
        )

    assert "budget" in history.run(*command, "b", "--budget", 3000, status=1).stderr
    assert (len(model.requests), hours(history)) == (CALLS + 4, ["a", "a"])
    assert still_all_by_models()

    model.script = lambda _: (503, {"error": {"message": "down"}})
    assert "paused (HTTP 503: down)" in history.run(*command, "b", status=1).stderr
    assert hours(history) == ["a", "a"] and still_all_by_models()

    model.script = lambda r: (reached.set(), release.wait(60), completion(valid_reply(r)))[2]
    process = history.spawn(*command, "b", stderr=subprocess.PIPE, text=True)
    assert reached.wait(60)
    assert "Person" in history.run("status").stdout, "other commands work meanwhile"
    process.send_signal(signal.SIGTERM)
    assert "paused (interrupted)" in process.communicate(timeout=30)[1]
    release.set()

    model.script, calls = working, len(model.requests)
    history.run(*command, "b")
    assert (hours(history), len(model.requests)) == (["b", "b"], calls + CALLS - 4)


def test_ctrl_c_stops_a_diff_and_the_calls_so_far_are_recorded(history, model):
    reached, release = threading.Event(), threading.Event()

    def second_hangs(request):
        if len(model.requests) > 1:
            reached.set()
            release.wait(100)
        return completion(valid_reply(request))

    model.script = second_hangs
    # A test run in the background hands down SIGINT as ignored.
    process = history.spawn(
        *("replay", "--model", "a", "--diff"),
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        assert reached.wait(60)
        process.send_signal(signal.SIGINT)
        assert b"Traceback" not in process.communicate(timeout=30)[1]
    finally:
        process.kill()
        release.set()
    assert (len(model.requests), history.value("SELECT count() FROM model_calls")) == (2, 1)


def test_a_model_that_only_fails_replaces_nothing_and_can_be_tried_again(deskstream, model):
    deskstream.env["OPENAI_BASE_URL"] = model.url
    deskstream.ingest([focus(0, 40)])
    deskstream.run("replay", "--model", "a")
    rows, working = deskstream.rows(), model.script

    model.script = lambda _: completion("")
    assert "paused" in deskstream.run("replay", "--model", "b", status=1).stderr
    assert deskstream.rows() == rows

    model.script = working
    deskstream.run("replay", "--model", "b")
    assert {row["model"] for level in deskstream.rows().values() for row in level} == {"b"}


def test_a_finished_replay_spends_no_more_and_a_label_keeps_its_text(history, model):
    history.run("replay", "--user", "me", "--model", "a")

    history.ingest([focus(200, 210)])
    history.ingest([focus(119, 120, "Slack", "late", device="phone")])
    history.run("label", "Mine", "--from", "2026-03-02 09:00", "--to", "09:01")
    history.run("replay", "--diff", "--model", "b", "--budget", 0)

    assert (hours(history)[0], len(model.requests)) == ("a", CALLS)
    assert history.rows("user = 'me'")["2min"][0]["category_name"] == ["Mine", "Named by model"]


def test_a_replay_never_goes_to_another_server_than_its_callers(history, model):
    with history.running("up"):
        history.env["OPENAI_BASE_URL"] = model.url + "/other"
        assert "another OPENAI_BASE_URL" in history.run("replay", "--model", "a", status=1).stderr
    assert not model.requests


def test_on_kafka_beside_live_work_and_after_the_store_is_wiped(deskstream, model, kafka):
    deskstream.set(kafka=kafka)
    model.serve(deskstream, "live")
    with deskstream.running("worker"):
        deskstream.ingest(HISTORY)
        deskstream.run("tasks", "add", "Billing", "--match", "invoice")
        deskstream.run("replay", "--model", "better")
        deskstream.ingest([focus(0, 2, base=recent_hour())])
        eventually(lambda: deskstream.value("SELECT countIf(model != '') FROM summaries_1h") == 3)
    assert hours(deskstream) == ["better", "better", "live"]
    rows, calls = deskstream.rows(), len(model.requests)

    shutil.rmtree(deskstream.home / "clickhouse")
    del deskstream.env["DESKSTREAM_MODEL"]
    deskstream.run("replay")

    assert (deskstream.rows(), len(model.requests)) == (rows, calls)
    assert deskstream.value("SELECT count() FROM model_calls") == calls


FAILS_ON_POISON = """
from deskstream.agents.summaries import two_minutes
from deskstream.app.cli import main

def fails_on_poison(row, pieces, *more, summarise=two_minutes.summarise):
    assert pieces[0][2].title != "poison"
    summarise(row, pieces, *more)

two_minutes.summarise = fails_on_poison
main()
"""


def test_a_replay_ends_and_names_the_person_whose_time_fails(deskstream):
    deskstream.ingest([focus(0, 2), focus(0, 2, title="poison", user="other")])
    command = [sys.executable, "-c", FAILS_ON_POISON, "replay"]
    done = subprocess.run(command, env=deskstream.env, capture_output=True, text=True, timeout=90)
    assert done.returncode == 1 and "some time of other could not" in done.stderr
