"""Editing the directory, labelling time, and timesheets."""

import json

import pytest

from deskstream.agents.words import nearly_same
from tests.support.events import TASKS, focus, idle

DAY = "2026-03-02"
TOTALS = "SELECT category_name, sum(seconds) / 60 AS minutes FROM activity GROUP BY ALL"


def totals(deskstream):
    return {row["category_name"]: row["minutes"] for row in deskstream.sql(TOTALS)}


def test_labels_and_words_follow_a_task_through_renaming_and_merging(deskstream):
    run = deskstream.run
    run("tasks", "import", deskstream.file("tasks.yaml", TASKS))
    run("tasks", "add", "No", "--match", "kestrel, 税务")
    deskstream.ingest([focus(0, 10), focus(10, 20, title="kestrel"), focus(20, 30, "zoom", "Call")])
    run(
        "label",
        "no",
        "--from",
        f"{DAY} 17:25",
        "--to",
        f"{DAY} 17:30",
        "--timezone",
        "Asia/Shanghai",
    )
    assert totals(deskstream) == {"Billing rewrite": 10, "No": 15, "Meetings": 5}

    run("tasks", "rename", "Billing rewrite", "Invoicing, v2")
    run("tasks", "merge", "No", "Invoicing, v2")
    run("tasks", "complete", "pdf export", "--in", "Billing rewrite")
    run("replay")

    assert totals(deskstream) == {"Invoicing, v2": 25, "Meetings": 5}
    assert run("tasks", "list").stdout == (
        "Tasks\n"
        "  Invoicing, v2  (also: Billing rewrite, No; match: billing, invoice, kestrel, 税务)\n"
        "    PDF export  (done; match: pdf)\n"
        "    Tax rules  (done)\n"
        "Behaviors\n"
        "  Email  (match: Thunderbird)\n"
    )
    exported = run("tasks", "export").stdout
    run("tasks", "import", deskstream.file("again.yaml", exported), "--user", "other")
    assert run("tasks", "export", "--user", "other").stdout == exported
    run("label", "--remove", "--from", f"{DAY} 09:28", "--to", "09:30")
    assert totals(deskstream) == {"Invoicing, v2": 23, "Meetings": 7}
    assert deskstream.value("SELECT sum(seconds) FROM activity WHERE basis = 'label'") == 180
    assert "write 09:30" in run("label", "x", "--from", "9am", status=1).stderr
    run("manual", "x", "--from", f"{DAY} 08:00", "--to", "08:30", "--user", "other")
    assert "give --to" in run("manual", "x", "--from", f"{DAY} 09:00", status=1).stderr
    assert "did you mean 'Email'" in run("tasks", "complete", "Emails", status=1).stderr
    assert "tasks merge" in run("tasks", "rename", "Email", "invoicing, V2", status=1).stderr
    assert "before --to" in run("label", "x", "--from", "now", "--to", DAY, status=1).stderr


def test_a_timesheet_marks_manual_time_counts_each_second_once_and_rounds_the_day(deskstream):
    def enter(start, end, *name):
        deskstream.run("manual", *name, "--from", start, "--to", end)

    short = [focus(40 + 6 * n, 46 + 6 * n, app) for n, app in enumerate(["Slack", "zoom", "=cmd"])]
    deskstream.ingest([focus(0, 40), *short, idle(58, 120)])
    enter(f"{DAY} 09:50", f"{DAY} 11:00", "Workshop")
    enter(f"{DAY} 10:30", f"{DAY} 11:00", "--remove")
    enter("2026-03-03 23:00", "2026-03-04 00:30", "Release")

    assert deskstream.run("timesheet", "--week", DAY).stdout.splitlines() == [
        "user,date,task,source,hours,minutes",
        "me,2026-03-02,Coding,measured,0.6667,40.0",
        "me,2026-03-02,Workshop,manual,0.5333,32.0",
        "me,2026-03-02,Chat,measured,0.1,6.0",
        "me,2026-03-02,Meetings,measured,0.1,6.0",
        "me,2026-03-02,'=cmd,measured,0.1,6.0",
        "me,2026-03-03,Release,manual,1.0,60.0",
        "me,2026-03-04,Release,manual,0.5,30.0",
    ]
    rounded = deskstream.run("timesheet", "--week", DAY, "--round", 15).stdout.splitlines()
    assert [float(line.rpartition(",")[2]) for line in rounded if DAY in line] == [45, 30, 15]
    report = json.loads(deskstream.run("report", "--day", DAY, "--format", "json").stdout)
    assert report["manual"] == [{"name": "Workshop", "seconds": 1920}]
    assert (report["active_seconds"], report["switches"], report["focus_seconds"]) == (
        3480,
        3,
        2400,
    )


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("PDF exports", "Exporting the PDF", True),
        ("Billing rewrite", "billing-rewrite project", True),
        ("Billing service rewrite", "Billing rewrite", True),
        ("毕业论文", "毕业论文写作", True),
        ("Client A", "Client B", False),
        ("Release 1.2", "Release 2.1", False),
        ("Encryption module", "Decryption module", False),
        ("前端登录页面性能优化方案", "后端登录页面性能优化方案", False),
        ("Sign-up flow", "Signup flow", True),
        ("Sprint 12", "Sprint 13", False),
        ("Billing rewrite", "Billing support", False),
        ("Email", "Email migration", False),
        ("前端开发", "后端开发", False),
        ("Data import", "Data export", False),
    ],
)
def test_near_duplicates(one, other, same):
    assert nearly_same(one, other) == same
