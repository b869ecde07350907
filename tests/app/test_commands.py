"""Each command, on its own and while `up` holds the store."""

import contextlib
import csv
import io
import json
import subprocess
import sys
from http.client import HTTPConnection
from importlib.metadata import version

import pytest

from deskstream.infra.ports import free_port
from tests.support.cli import Deskstream, eventually, stop
from tests.support.events import TASKS, focus, idle, screen

HOSTILE = "=1+1 \x1b[2J <b>*x*</b> '; DROP TABLE events; -- {a:b} %s"
ODD_USER = "o'hara\\ {x:String}"


@pytest.fixture(scope="module", params=["alone", "up"])
def loaded(request, tmp_path_factory):
    deskstream = Deskstream(tmp_path_factory.mktemp("commands") / "home")
    with deskstream.running("up") if request.param == "up" else contextlib.nullcontext():
        deskstream.run("tasks", "import", deskstream.file("tasks.yaml", TASKS))
        shanghai = {"timezone": "Asia/Shanghai"}  # where midnight is minute 420
        deskstream.ingest(
            [
                focus(0, 42, title="pdf.py - billing", **shanghai),
                screen(1, "[main 1234567] Add PDF export", title="pdf.py - billing", **shanghai),
                idle(42, 60, **shanghai),
                focus(410, 430, "thunderbird", "Inbox", **shanghai),
                focus(0, 10, "gedit", HOSTILE, user=ODD_USER),
            ]
        )
        yield deskstream


def test_a_report_covers_the_persons_own_day(loaded):
    assert loaded.run("report", "--day", "2026-03-02").stdout == (
        "me · 2026-03-02 · Asia/Shanghai\n"
        "Active 52m, idle 18m · 17:00–00:00\n\n"
        "Time\n"
        "  Billing rewrite      42m  ████████████████████\n"
        "    PDF export         42m\n"
        "  Email                10m  █████\n\n"
        "Done\n"
        "  - Billing rewrite: pdf.py (billing); Committed “Add PDF export”\n\n"
        "Focus\n"
        "  - 42m in runs of 25 minutes or more. Longest run: Billing rewrite, 42m."
        " Task switches: 0\n"
    )
    week = json.loads(loaded.run("report", "--week", "2026-03-08", "--format", "json").stdout)
    assert [day["active_seconds"] for day in week["days"]] == [3120, 600]


def test_an_empty_report_says_where_the_data_is(loaded):
    done = loaded.run("report")
    assert "Nothing was recorded" in done.stdout and "--day 2026-03-03" in done.stderr
    assert "is not a day" in loaded.run("report", "--day", "03/02/2026", status=1).stderr


def test_a_report_before_the_first_summary_says_what_capture_does(deskstream):
    assert "Start with `deskstream up`" in deskstream.run("report").stderr
    with deskstream.running("up"):
        eventually(lambda: "capture is unavailable" in deskstream.run("report").stderr)


def test_the_version_and_short_help(deskstream):
    assert deskstream.run("--version").stdout == f"deskstream {version('deskstream')}\n"
    assert "--match" in deskstream.run("tasks", "add", "-h").stdout


@pytest.mark.parametrize("command", ["label", "manual"])
def test_a_correction_for_nobody_is_refused(loaded, command):
    span = "--from", "2026-03-02 09:00", "--to", "09:05"
    assert "did you mean 'me'" in loaded.run(command, "x", *span, "--user", "mee", status=1).stderr
    assert loaded.value("SELECT count() FROM events WHERE user = 'mee'") == 0


def test_a_persons_text_stays_text(loaded):
    report = ("report", "--user", ODD_USER, "--day", "2026-03-02")
    titles = "SELECT DISTINCT title, -1 FROM activity WHERE app = 'gedit'"

    assert loaded.value(titles) == HOSTILE
    assert r"\<b\>\*x\*\</b\>" in loaded.run(*report, "--format", "markdown").stdout
    for shown in (loaded.run(*report).stdout, loaded.run("sql", titles).stdout):
        assert "DROP TABLE" in shown and "\x1b" not in shown
    cells = list(csv.reader(io.StringIO(loaded.run("sql", titles, "--format", "csv").stdout)))
    assert cells[1] == ["'" + HOSTILE, "-1"]


def test_sql_gives_numbers_and_nested_records(loaded):
    query = "SELECT time_distribution FROM summaries_1h WHERE user = 'me' ORDER BY window_start; "
    assert loaded.value(query + "-- the first") == [
        {
            "label": "Billing rewrite",
            "category_type": "task",
            "minutes": 42,
            "subtasks": ["PDF export"],
        }
    ]


@pytest.mark.parametrize(
    "query",
    [
        "TRUNCATE events",
        "SELECT 1; DROP TABLE events",
        "SELECT 1 SETTINGS readonly = 0",
        "SELECT 1 INTO /* */ OUTFILE 'leak'",
        "SELECT `file`('tasks.yaml')",
        "SELECT * FROM file('tasks.yaml', LineAsString)",
        "SELECT * FROM 'tasks.csv'",
        "SELECT * APPLY file FROM (SELECT 'tasks.yaml')",
        "SELECT arrayMap(file, ['tasks.yaml'])",
    ],
)
def test_sql_cannot_write_or_reach_files(loaded, query):
    loaded.file("tasks.csv", "a,b\n")
    assert len(loaded.run("sql", query, status=1).stderr.splitlines()) == 1
    assert not (loaded.home.parent / "leak").exists()


def test_tail_follows_while_other_commands_work(loaded):
    tail = loaded.spawn("tail", "summaries.1h", stdout=subprocess.PIPE)
    try:
        so_far = loaded.value("SELECT count() FROM summaries_1h")
        assert len({tail.stdout.readline() for _ in range(so_far)}) == so_far
        loaded.ingest([focus(0, 1, user="newcomer")])
        assert json.loads(tail.stdout.readline())["user"] == "newcomer"
    finally:
        stop(tail)


def test_status_and_the_privacy_of_the_files(loaded):
    assert "me, summarised until 2026-03-03 00:10" in loaded.run("status").stdout
    files = [path for path in loaded.home.rglob("*") if not path.is_symlink()]
    modes = set()
    for path in files:
        with contextlib.suppress(FileNotFoundError):  # a merge may have replaced it
            modes.add(0 if path.suffix == ".log" else path.stat().st_mode & 0o077)
    assert modes == {0}


def test_the_api_needs_its_token(deskstream):
    def post(body, token):
        connection = HTTPConnection("127.0.0.1", port)
        connection.request("POST", "/api/events", body, {"Authorization": f"Bearer {token}"})
        response = connection.getresponse()
        return response.status, json.load(response)

    deskstream.set(port=(port := free_port()))
    events = json.dumps(focus(0, 1, "KeePassXC", "Bank")) + "\nnonsense"
    with deskstream.running("up"):
        assert post(events, "guess")[0] == 401
        status, refused = post(events, (deskstream.home / "token").read_text())
        assert (status, [letter["source"] for letter in refused]) == (200, ["api:2"])
        assert "already running" in deskstream.run("up", status=1).stderr
    assert deskstream.sql("SELECT app, title FROM activity") == [{"app": "Private", "title": ""}]


def test_a_missing_server_is_named(deskstream):
    assert "needs DESKSTREAM_KAFKA" in deskstream.run("worker", status=1).stderr
    deskstream.set(kafka=f"127.0.0.1:{free_port()}")
    for command in (["worker"], ["ingest", deskstream.file("a", "")], ["tail", "summaries.1h"]):
        (error,) = deskstream.run(*command, status=1).stderr.splitlines()
        assert "cannot use Kafka at" in error
    assert "DISPLAY is not set" in deskstream.run("capture", status=1).stderr


def test_the_demo_keeps_to_a_store_of_its_own(deskstream):
    deskstream.set(model="never-called", kafka="127.0.0.1:1")
    shown = deskstream.run("demo").stdout

    for words in ("synthetic", "Billing rewrite", "毕业论文", "Meetings", "from 3h 10m to 6h 10m"):
        assert words in shown
    assert [path.name for path in deskstream.home.iterdir()] == ["demo"]
    assert deskstream.run("demo").stdout == shown


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("sys.argv[1:] = ['--help']; main()", "faust chdb rapidocr onnxruntime numpy openai"),
        ("import deskstream.app.serve, deskstream.streams.capture.service", "faust chdb"),
    ],
)
def test_heavy_libraries_load_only_when_needed(code, unwanted):
    start = "import atexit, sys; from deskstream.app.cli import main"
    script = f"{start}; atexit.register(lambda: print(*sys.modules)); {code}"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "deskstream.app.cli" in modules and not set(unwanted.split()) & set(modules)
