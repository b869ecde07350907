"""Files as people really save them, and mistakes that are named."""

import json

import pytest

from deskstream.infra.errors import Problem
from deskstream.streams.importers.directory import read_directory
from tests.support.events import focus

TOTAL = "SELECT sum(seconds) FROM activity"
NAIVE = {"start": "2026-03-02 17:10", "end": "2026-03-02T17:11:00"}


def line(**changes):
    return json.dumps(focus(0, 1) | changes).encode()


def test_good_lines_are_kept_and_each_bad_one_is_named(deskstream):
    bad = [
        (line(end="2026-03-02T08:00:00Z"), "ends before it starts"),
        (line(**NAIVE, timezone=None), "no offset and no time zone"),
        (line(timezone="Mars/Olympus"), "unknown time zone 'Mars/Olympus'"),
        (line(timezone="../../etc/passwd"), "unknown time zone"),
        (line(title="x" * 600_000), "over the limit of 262,144 bytes"),
        (line(start="2026-10-25T02:30:00", timezone="Europe/Berlin"), "skips or repeats"),
        (line(start="2026-03-02T09:00:00+08:00", timezone=None), "pass --timezone"),
        (line(start="03/02/2026 09:00"), "write a time such as"),
        (line(start=1772442000), "write a time such as"),
        (line(start="1970-01-01T00:00:00Z"), "before the year 2000"),
        (line(start="2001-01-01T00:00:00Z"), "limit of 366 days"),
        (line(end="2099-01-01T00:00:00Z"), "in the future"),
        (line(type="screen", at=NAIVE["end"], text="pwd=abc\n" * 27_000), "over the limit of"),
        (line(type="label", category_name="  "), "is blank"),
        (line(app=None), "missing required field `app`"),
        (line(user=7), "`user`"),
        (line(type="forget"), "use one of focus, idle, screen, frame, label"),
        (line()[:40], "not a line of JSON"),
        (b"[1, 2]", "one JSON object"),
        (b'{"a":' * 50_000, "not a line of JSON"),
        ('{"title": "café"}'.encode("latin-1"), "UTF-8"),
    ]
    file = deskstream.file(
        "mixed.jsonl", b"\n".join([line(), *dict(bad), json.dumps(focus(5, 6)).encode()])
    )

    for _ in range(2):
        *named, summary = deskstream.run("ingest", file, status=1).stderr.splitlines()

    for number, (message, (_, cause)) in enumerate(zip(named, bad, strict=True), 2):
        assert message.startswith(f"{file}:{number}: ") and cause in message
    assert summary == f"Ingested 2 events, refused {len(bad)}"
    assert deskstream.value(TOTAL) == 120
    assert deskstream.value("SELECT count() FROM dead_letters") == len(bad)


def test_a_file_saved_on_windows_with_short_lines_reads_the_same(deskstream):
    short = json.dumps({"type": "focus", **NAIVE, "app": "Code", "id": "a", "more": [1]}).encode()
    nanoseconds = line(end="2026-03-02T10:01:00.250000001+01:00")
    file = deskstream.file("a.jsonl", b"\xef\xbb\xbf" + nanoseconds + b"\r\n\r\n  \r\n" + short)

    deskstream.run("ingest", file, "--user", "lin", "--timezone", "Asia/Shanghai")

    assert deskstream.sql("SELECT user, start, seconds FROM activity ORDER BY start") == [
        {"user": "me", "start": "2026-03-02T09:00:00.000Z", "seconds": 60.25},
        {"user": "lin", "start": "2026-03-02T09:10:00.000Z", "seconds": 60},
    ]


def test_a_bad_file_does_not_stop_the_next(deskstream):
    wide = deskstream.file("wide.jsonl", line().decode().encode("utf-16"))

    array = deskstream.file("array.json", json.dumps([focus(0, 1)], indent=2))

    done = deskstream.run(
        "ingest", "absent.jsonl", array, wide, "-", input=line().decode(), status=1
    )

    assert "absent.jsonl: No such file" in done.stderr and "save it as UTF-8" in done.stderr
    assert "array.json: a JSON array" in done.stderr
    assert deskstream.value(TOTAL) == 60


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("port: 1\nmodle: x", "config.yaml:2: unknown key `modle`; did you mean `model`?"),
        ("port: high", "`port`"),
        ("user: a\nuser: b", "`user` is given twice"),
        ("timezone: Beijing", "`timezone` setting: unknown time zone 'Beijing'"),
        ("a: [", "config.yaml:1: not valid YAML"),
        ("exclude:\n\t- Signal", "config.yaml:2: not valid YAML: a tab; use spaces"),
        ("user:\xa0a\nport: 1", "no-break spaces"),
        ("clickhouse: localhost:8123", "must be a URL"),
    ],
)
def test_a_mistake_in_the_settings_is_named(deskstream, config, message):
    deskstream.file("home/config.yaml", config)
    (error,) = deskstream.run("report", status=1).stderr.splitlines()
    assert message in error


def test_task_names_are_text_whatever_they_look_like(tmp_path):
    text = (
        "tasks:\n- name: No\n  match: 1.10，账单\n  done: yes\n  subtasks:\n- 2026\n- name: 计费\n"
    )
    (file := tmp_path / "tasks.yaml").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))

    tasks = read_directory(file, "me").directory.tasks

    assert [(task.name, task.match, task.done) for task in tasks] == [
        ("No", ("1.10", "账单"), True),
        ("2026", (), False),
        ("计费", (), False),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tasks:\n- name: A\n  matches: [a]", ":3: unknown key `matches`; did you mean `match`"),
        ("tasks:\n- description: x", "missing required field `name`"),
        ("tasks: [A, a]", "two entries are named 'a'"),
        ("", "holds no `tasks`"),
        ("[" * 5000, "nested too deeply"),
    ],
)
def test_a_mistake_in_a_task_directory_is_named(tmp_path, text, message):
    (file := tmp_path / "tasks.yaml").write_text(text)
    with pytest.raises(Problem, match=message):
        read_directory(file, "me")
