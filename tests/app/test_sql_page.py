"""Every query in docs/sql.md, with the rights of everyone who is told that they may run it."""

import json
import re
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from deskstream.infra.access import Access
from deskstream.infra.clickhouse import ClickHouse
from deskstream.infra.errors import Problem
from tests.support.cli import Deskstream
from tests.support.events import chat, focus, idle, label, screen
from tests.support.servers import clickhouse_server
from tests.support.team import settings_of

PAGE = (Path(__file__).parents[2] / "docs/sql.md").read_text()
QUERIES = {
    title: (who.split(", "), sql)
    for title, who, sql in re.findall(r"### (.*?)\n\nWho: (.*?)\.\n.*?```sql\n(.*?)```", PAGE, re.S)
}
NOW = datetime.now(UTC)
BUSY, QUIET, AWAY, OFF = (
    NOW.replace(hour=9, minute=0, second=0, microsecond=0) - timedelta(days=n) for n in (5, 4, 3, 2)
)
TEAM_TASKS = "tasks: [{name: Billing rewrite, match: [billing], aliases: [Invoicing]}]"
BLOCKER = "I am blocked on the tax tables"
TODO = "Please send me the Q3 report by tomorrow"


def day(time):
    return str(time.date())


# For each query: some of its columns, and rows that it must give.
KNOWN = {
    "Where did my week go?": (
        "local_date category_name hours",
        [(day(BUSY), "Chat", 0.5), (day(QUIET), "Email", 0.5)],
    ),
    "Which documents did a task take?": ("app minutes", [("Code", 90)]),
    "What was each day's longest run on one thing?": (
        "local_date category minutes",
        [(day(BUSY), "Billing rewrite", 90), (day(QUIET), "Email", 30)],
    ),
    "Which action cards are waiting for me?": ("type raw_text", [("ADD_TODO", TODO)]),
    "How much time did each task get, by week?": (
        "iso_week task hours people",
        [(f"{BUSY:%G-W%V}", "Billing rewrite", 2, 2)],
    ),
    "Was it zero, or is there no data?": (
        "user day hours",
        [
            ("ada", day(BUSY), 1.5),
            ("ada", day(QUIET), 0),
            ("ada", day(AWAY), 0),
            ("ada", day(OFF), None),
            ("bob", day(QUIET), None),
        ],
    ),
    "How much of each day do the team's tasks explain?": (
        "user observed_hours active_hours percent_on_tasks",
        [("ada", 2.5, 2, 75), ("ada", 0.5, 0, None), ("bob", 0.5, 0.5, 100)],
    ),
    "What has been blocking people?": ("user blockers hours", [("ada", BLOCKER, 1)]),
    "What does the model cost, and how often does it fail?": (
        "day model calls failed tokens",
        [(day(BUSY), "small", 2, 1, 600)],
    ),
    "Whose input is refused, and why?": (
        "user reason letters",
        [("bob", "the span ends before it starts", 2)],
    ),
}


def fill(operator):
    call = {"type": "call", "at": BUSY.isoformat(), "purpose": "2min", "model": "small"}
    ada = [
        focus(0, 90, base=BUSY),
        focus(90, 120, "Slack", "team", base=BUSY),
        screen(100, BLOCKER, "Slack", "team", base=BUSY),
        idle(120, 150, base=BUSY),
        focus(0, 30, "Thunderbird", "Inbox", base=QUIET),
        idle(0, 30, base=AWAY),
        chat(-5, TODO, base=NOW, timezone="UTC"),
        call | {"outcome": "ok", "prompt_tokens": 500, "completion_tokens": 100},
    ]
    bob = [
        focus(0, 30, "Slack", "team", base=BUSY),
        screen(10, "I am blocked on something private", "Slack", "team", base=BUSY),
        label(0, 30, "Invoicing", base=BUSY),
        call | {"outcome": "timeout"},
        call | {"outcome": "over_budget"},
        focus(9, 8, base=BUSY),
        focus(7, 6, base=BUSY),
    ]
    operator.set(user="ada")
    operator.run("tasks", "import", operator.file("team.yaml", TEAM_TASKS), "--team")
    operator.run("sharing", "--share")
    events = [e | {"user": user} for user, own in (("ada", ada), ("bob", bob)) for e in own]
    operator.ingest(events, status=1)


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    """On a server, since this process's one embedded store holds other tests' people."""
    folder = tmp_path_factory.mktemp("sql")
    with clickhouse_server(folder / "clickhouse") as url:
        fill(operator := Deskstream(folder / "home", clickhouse=url))
        with closing(ClickHouse(settings_of(operator))) as store:
            access = Access(store)
            access.add_analyst("analyst-bi")
            logins = {"operator": "", "analyst": "analyst-bi", "member": access.login_of("ada")}

            def run(who, sql):
                answer = store.read_only(sql, "JSONEachRow", logins[who])
                return [json.loads(line) for line in answer.splitlines()]

            yield run


def test_every_query_on_the_page_has_a_known_answer():
    assert QUERIES.keys() == KNOWN.keys()
    assert len(QUERIES) == PAGE.count("```sql")


@pytest.mark.parametrize("title", KNOWN)
def test_a_query_answers_those_who_may_run_it(ask, title):
    (allowed, sql), (columns, known) = QUERIES[title], KNOWN[title]

    for who in allowed:
        rows = [tuple(row[name] for name in columns.split()) for row in ask(who, sql)]
        assert set(known) <= set(rows), who
    if "analyst" not in allowed:
        with pytest.raises(Problem, match="Not enough privileges"):
            ask("analyst", sql)


def test_what_bob_keeps_to_himself_shows_to_no_teammate(ask):
    def answer(who, title):
        return ask(who, QUERIES[title][1])

    assert [row["user"] for row in answer("analyst", "What has been blocking people?")] == ["ada"]
    assert answer("member", "Whose input is refused, and why?") == []
    week = "Where did my week go?"
    assert sum(row["hours"] for row in answer("member", week)) == 2.5
    assert sum(row["hours"] for row in answer("operator", week)) == 3
