"""What rules write at each level."""

import msgspec
import pytest

from deskstream.agents.summaries import two_minutes
from deskstream.agents.summaries.classify import classifier_of
from deskstream.app.replays import Replays
from deskstream.schemas.directory import Directory
from deskstream.schemas.fields import LEVELS
from deskstream.streams.topics import record_of
from tests.support.events import at, focus, idle, label, screen
from tests.support.stages import Stages

DIRECTORY = {
    "tasks": [
        {"name": "Old billing", "match": ["billing"], "done": True},
        {"name": "Billing", "match": ["billing", "invoice"], "subtasks": [{"name": "PDF export"}]},
        {"name": "Tax", "match": ["tax", "C++"]},
        {"name": "毕业论文"},
    ],
    "behaviors": [{"name": "Mail", "match": ["Thunderbird"]}],
}


def directory(content=DIRECTORY):
    return {"type": "directory", "at": at(0).isoformat(), "directory": content}


def minutes(entries):
    return [(entry.label, entry.minutes) for entry in entries]


@pytest.mark.parametrize(
    ("app", "title", "url", "expected"),
    [
        ("Code", "INVOICES.py", "", ("task", "Billing", "")),
        ("Code", "pdf_export.py - billing", "", ("task", "Billing", "PDF export")),
        ("Code", "TaxRules.java", "", ("task", "Tax", "")),
        ("Code", "syntax.c", "", ("behavior", "Coding", "")),
        ("firefox", "Home", "https://example.org/billing/1", ("task", "Billing", "")),
        ("wps", "我的毕业论文第三章.docx", "", ("task", "毕业论文", "")),
        ("thunderbird", "Re: invoice", "", ("task", "Billing", "")),
        ("thunderbird", "Inbox", "", ("behavior", "Mail", "")),
        ("Frobnicator", "x", "", ("new_behavior", "Frobnicator", "")),
        ("Private", "", "", ("behavior", "Private", "")),
    ],
)
def test_the_directory_comes_first_then_the_catalogue_then_the_app(app, title, url, expected):
    classifier = classifier_of(msgspec.convert(DIRECTORY, Directory))
    assert classifier.by_rules(app, title, url)[:3] == expected


def test_each_activity_gets_its_own_seconds_and_the_top_three_are_listed(stages):
    spans = [(0, 0.25, "Slack"), (0.25, 1.25, "Code"), (1.25, 1.75, "zoom"), (1.75, 1.8, "vlc")]
    stages.deliver([focus(*span, title="notes.py - site") for span in spans])

    (row,) = stages.rows("2min")
    assert row.category_name == ["Coding", "Meetings", "Chat"]
    assert (row.active_seconds, len(row.stretches)) == (108, 4)
    assert (row.interaction_mode, row.core_action) == ("mixed", "Worked on notes.py (site)")


@pytest.mark.parametrize(
    ("back_at", "timeline", "minor"),
    [(6, [("Coding", 4), ("Chat", 4)], []), (6.5, [("Chat", 4.5)], [("Coding", 2), ("Coding", 2)])],
)
def test_only_a_gap_of_over_four_minutes_splits_the_timeline(stages, back_at, timeline, minor):
    stages.deliver([focus(0, 2), focus(2, back_at, "Slack"), focus(back_at, back_at + 2)])

    (row,) = stages.rows("10min")
    assert (minutes(row.activity_timeline), minutes(row.minor_activities)) == (timeline, minor)


def test_the_three_and_five_minute_thresholds_lose_no_time(stages):
    chat = [focus(start, start + 1, "Slack") for start in (9, 19, 29, 39, 49)]
    stages.deliver([focus(0, 3), focus(3, 5.5, "zoom"), focus(10, 11.5), *chat])

    first, (hour,) = stages.rows("10min")[0], stages.rows("1h")
    assert minutes(first.activity_timeline) == [("Coding", 3)]
    assert minutes(first.minor_activities) == [("Meetings", 2.5), ("Chat", 1)]
    assert minutes(hour.time_distribution) == [("Chat", 5)]
    assert minutes(hour.miscellaneous) == [("Coding", 4.5), ("Meetings", 2.5)]


def test_duration_and_status_follow_the_day(stages):
    #  0   4 6 8    12 14  17   20 22
    #  ████  ██ gap ██ chat idle ██
    work = [focus(0, 4), focus(6, 8), focus(12, 14), focus(14, 17, "Slack")]
    stages.deliver([*work, idle(17, 20), focus(20, 22)])

    assert [(r.duration_minutes, r.task_status, r.after_gap) for r in stages.rows("2min")] == [
        (2, "start", False),
        (4, "continue", False),
        (6, "continue", False),
        (2, "continue", True),
        (2, "switch", False),
        (4, "end", False),
        (0, "end", False),
        (2, "start", False),
    ]


@pytest.mark.parametrize(
    ("events", "unchanged", "active"),
    [
        ([idle(0, 60)], True, 0),
        ([focus(0, 60, still=True)], True, 3600),
        ([focus(0, 60), *(screen(n / 2, "the same") for n in range(120))], True, 3600),
        ([focus(0, 60), *(screen(n, f"line {n}") for n in range(60))], False, 3600),
        ([focus(0, 60), *(screen(n, "a\nb"[: 3 - n % 2 * 2]) for n in range(60))], False, 3600),
        ([focus(0, 60)], False, 3600),
    ],
)
def test_no_change_needs_proof_and_keeps_the_time(stages, events, unchanged, active):
    stages.deliver(events)

    for level in LEVELS:
        assert {row.no_change for row in stages.rows(level)} == {unchanged}
        assert sum(row.active_seconds for row in stages.rows(level)) == active


def test_one_change_reaches_the_hour(stages):
    stages.deliver([idle(0, 58), focus(58, 60)])

    assert [row.no_change for row in stages.rows("10min")] == [True] * 5 + [False]
    assert not stages.rows("1h")[0].no_change


def test_progress_blockers_and_plans_rise_to_the_hour(stages):
    shell = {"app": "xterm", "title": "me@desk: ~/billing"}
    page = {"app": "firefox", "title": "KeyError - Stack Overflow"}
    stages.deliver(
        [
            directory(),
            focus(0, 20, **shell),
            screen(1, "$ pytest\n1 failed, 4 passed\nFAILED test_tax.py", **shell),
            screen(15, "5 passed in 0.2s\n[main 1a2b3c4] Fix rounding", **shell),
            focus(20, 26, **page),
            screen(21, "KeyError: 'not mine'", **page),
            focus(26, 28, "Slack", "team"),
            screen(27, "I am blocked on the VAT table\nNext: credit notes", "Slack", "team"),
        ]
    )

    (hour,) = stages.rows("1h")
    assert stages.rows("10min")[0].blockers == "FAILED test_tax.py"
    assert hour.achievements[0] == "Billing: ~/billing; 5 tests passed; Committed “Fix rounding”"
    assert hour.task_chain == "Billing → Reading"
    assert (hour.blockers, hour.next_direction) == ("I am blocked on the VAT table", "credit notes")


def test_typed_text_is_quoted_at_its_fullest(stages):
    typing = ["menu", "menu\nhel", "menu\nhello wor", "menu\nhello world"]
    stages.deliver([focus(0, 2), *(screen(n / 4, text) for n, text in enumerate(typing))])

    assert stages.rows("2min")[0].content_change == "New text: hello world"


def test_prose_is_in_the_persons_language_and_tokens_are_not(stages):
    stages.deliver([focus(0, 10, title="a.py", language="zh")])

    row = stages.rows("2min")[0]
    assert (row.core_action, row.category_name) == ("处理 a.py", ["Coding"])
    assert stages.rows("1h")[0].achievements == ["编程：a.py"]


def test_a_label_names_time_and_adds_none(stages):
    stages.deliver([directory(), focus(0, 10)])

    revised = stages.deliver([label(3, 40, "tax")])

    assert {row.cause for row in revised} == {"correction"}
    (hour,) = stages.rows("1h")
    assert minutes(hour.time_distribution + hour.miscellaneous) == [("Tax", 7), ("Billing", 3)]


def test_a_new_directory_leaves_closed_windows_alone(stages):
    stages.deliver([focus(0, 3)], now=at(5))
    stages.deliver([directory()], now=at(6))
    stages.deliver([focus(0, 3), focus(3, 8)], now=at(9))

    names = [row.category_name[0] for row in stages.rows("2min")]
    assert names == ["Coding", "Coding", "Billing", "Billing"]


def test_a_result_too_large_for_kafka_still_gets_through(stages):
    stages.deliver([focus(n / 60, (n + 1) / 60, title=f"{n}" * 2700) for n in range(120)])
    (row,) = stages.rows("2min")
    row.stretches *= 3

    sent = msgspec.json.decode(record_of(row)[2])

    assert (sent["truncated"], sent["active_seconds"], sent["stretches"]) == (True, 120, [])


def test_a_fault_in_one_persons_time_stops_nobody_else(store, monkeypatch):
    def fails_on_poison(row, pieces, *more):
        assert pieces[0][2].title != "poison"
        summarise(row, pieces, *more)

    summarise = two_minutes.summarise
    monkeypatch.setattr(two_minutes, "summarise", fails_on_poison)
    unlucky, other = Stages(store), Stages(store)
    unlucky.deliver([focus(0, 1, title="poison")], now=at(1))
    other.state = unlucky.state

    other.deliver([focus(0, 1)])

    assert (len(other.rows("1h")), unlucky.rows("1h"), other.state) == (1, [], {})
    letters = store.raw(
        "SELECT reason FROM dead_letters WHERE user = {u:String}", {"u": unlucky.user}, "TSV"
    )
    assert b"could not be summarised" in letters

    replay = focus(0, 2, at=3, replay=unlucky.user) | {"type": "replay"}
    assert [row.stream for row in unlucky.deliver([replay])] == ["dead-letters"]
    progress = Replays(None, store, bool).progress(unlucky.user, "")
    assert progress.until == {unlucky.user: at(2)}, "so that the replay ends"
