"""A period is read from the projection, and must agree with the report from the rows."""

import pytest

from deskstream.app.operations import Operations
from deskstream.infra.settings import Settings
from tests.support.events import MONDAY, demo_days, focus, idle, label


@pytest.fixture
def ask(store, stages, tmp_path):
    operations = Operations(Settings(home=tmp_path), store, None, None)
    return lambda name, *more: getattr(operations, name)(stages.user, stages.user, *more)


def test_a_week_equals_its_report_across_a_change_of_the_clocks(stages, ask):
    stages.deliver([event for event in demo_days(4) if event["user"] == "ada"])
    thursday = MONDAY.replace(day=26)
    stages.deliver([label(7, 95, "Hiring", base=thursday)])
    week, report = ask("period", "2026-03-26", "week"), ask("report", "2026-03-26", True)

    assert {t.name: t.seconds for t in week.time} == {t.name: t.seconds for t in report.time}
    assert sum(day.focus_seconds for day in week.days) == report.focus_seconds > 0
    assert sum(day.switches for day in week.days) == report.switches > 0
    assert week.longest_focus == report.longest_focus
    assert [sum(day.hours) for day in week.days] == [day.active_seconds for day in report.days]
    assert [day.hours[7:9] for day in week.days] == [[0, 480]] * 4
    following = ask("period", "2026-03-30", "week")
    assert [(t.name, t.before) for t in following.time] == [(t.name, t.seconds) for t in week.time]


def test_a_month_ends_with_the_local_day(stages, ask):
    nepal = {"timezone": "Asia/Kathmandu", "base": MONDAY.replace(day=31, hour=18, minute=15)}
    entry = {"type": "manual", "category_name": "Workshop"}
    stages.deliver([focus(-20, 10, **nepal), focus(5, 12, **nepal) | entry])
    april = ask("period", "2026-04-30", "month")
    assert [(task.seconds, task.before) for task in april.time] == [(600, 1200)]
    assert [(part.name, part.seconds) for part in april.manual] == [("Workshop", 120)]
    assert [(str(day.date), day.hours[0]) for day in april.days] == [("2026-04-01", 600)]


def test_idle_is_drawn_only_where_no_device_was_active(stages, ask):
    stages.deliver([focus(0, 30), idle(5, 25), focus(10, 11, device="tablet")])
    day = ask("timeline", "2026-03-02")
    assert [(start.minute, end.minute) for start, end in day.idle] == [(5, 10), (11, 25)]
    assert day.report.idle_seconds == 19 * 60
