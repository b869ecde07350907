"""The rules of time, against a count that looks at one second at a time."""

from collections import Counter
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from deskstream.agents.learning.teacher import Teachers
from deskstream.schemas.fields import LENGTH, LEVELS
from tests.support.events import at, focus, idle, label, screen
from tests.support.stages import Stages

SECOND = timedelta(seconds=1)
STAGES = [
    ("UTC", datetime(2026, 3, 2, 23, tzinfo=UTC)),
    ("Asia/Kathmandu", datetime(2026, 3, 2, 17, 10, tzinfo=UTC)),  # +05:45, over midnight
    ("Europe/Berlin", datetime(2026, 3, 29, 0, 10, tzinfo=UTC)),  # an hour is skipped
    ("America/New_York", datetime(2026, 11, 1, 5, 10, tzinfo=UTC)),  # an hour comes twice
    ("Australia/Lord_Howe", datetime(2026, 4, 4, 14, 10, tzinfo=UTC)),  # half an hour does
]
ZONES = ["UTC", "Asia/Kathmandu", "Asia/Kolkata", "America/Los_Angeles"]


@pytest.fixture(autouse=True)
def labels_teach_nothing(monkeypatch):
    """A lesson reaches only windows that close after it, so it does depend on arrival."""
    monkeypatch.setattr(Teachers, "of", lambda *_: None)


@st.composite
def days(draw, travel=False):
    zone, base = draw(st.sampled_from(STAGES))
    reach = 5 * 3600 if travel else 7200
    seconds = st.integers(0, reach) | st.integers(0, reach // 60).map(lambda m: m * 60)
    events = []
    for _ in range(draw(st.integers(1, 12))):
        start = draw(seconds) / 60
        end = start + draw(st.integers(0, 200) | st.integers(0, 4000)) / 60
        where = {
            "base": base,
            "device": draw(st.sampled_from(["laptop", "desktop"])),
            "timezone": draw(st.sampled_from(ZONES)) if travel else zone,
        }
        app = draw(st.sampled_from(["Code", "Slack", "Figma"]))
        shown = screen(start, draw(st.sampled_from(["a", "b"])), app, "", **where)
        own = focus(start, end, app, "", **where)
        named = label(start, end, f"Task {app}", base=base)
        events.append(
            draw(st.sampled_from([own, own, own, idle(start, end, **where), shown, named]))
        )
    return events


@st.composite
def deliveries(draw, events):
    """The same events in any order, some of them twice, in up to four lots."""
    again = draw(st.lists(st.sampled_from(events), max_size=3))
    order = draw(st.permutations(events + again))
    cuts = sorted(draw(st.lists(st.integers(0, len(order)), max_size=3)))
    return [order[a:b] for a, b in pairwise([0, *cuts, len(order)])]


def span_of(event):
    return datetime.fromisoformat(event["start"]), datetime.fromisoformat(event["end"])


def second_by_second(events):
    """For each observed second, the apps that may be credited with it: none if it is idle."""
    covering = {}
    for event in events:
        if event["type"] in ("focus", "idle"):
            start, end = span_of(event)
            for n in range((end - start) // SECOND):
                covering.setdefault(start + n * SECOND, []).append(event)
    truth = {}
    for second, here in covering.items():
        away = {event["device"] for event in here if event["type"] == "idle"}
        active = [event for event in here if event["device"] not in away]
        latest = max((event["start"] for event in active), default=None)
        truth[second] = {event["app"] for event in active if event["start"] == latest}
    return truth


def check_against_count(stages, events):
    truth = second_by_second(events)
    for level in LEVELS:
        rows = stages.rows(level)
        assert all(a.window_end <= b.window_start for a, b in pairwise(rows))
        assert sum(row.active_seconds + row.idle_seconds for row in rows) == len(truth)
        for row in rows:
            assert row.window_end - row.window_start <= LENGTH[level]
            length = (row.window_end - row.window_start) // SECOND
            seen = (truth.get(row.window_start + n * SECOND) for n in range(length))
            counts = Counter(bool(apps) for apps in seen if apps is not None)
            assert counts, "a window that nothing observed has no row"
            assert (row.active_seconds, row.idle_seconds) == (counts[True], counts[False])

    stretches = [stretch for row in stages.rows("2min") for stretch in row.stretches]
    assert all(a.end <= b.start for a, b in pairwise(stretches))
    for stretch in stretches:
        for n in range((stretch.end - stretch.start) // SECOND):
            assert stretch.app in truth[stretch.start + n * SECOND]
    for row in stages.rows("10min"):
        minutes = sum(entry.minutes for entry in row.activity_timeline + row.minor_activities)
        assert minutes * 60 == pytest.approx(row.active_seconds)
    for row in stages.rows("1h"):
        minutes = sum(share.minutes for share in row.time_distribution + row.miscellaneous)
        assert minutes * 60 == pytest.approx(row.active_seconds)


def values(stages):
    neutral = {"user": "", "dedup_key": "", "revision": 0, "cause": "live", "imported": False}
    return [msgspec.to_builtins(row) | neutral for level in LEVELS for row in stages.rows(level)]


@pytest.mark.parametrize("travel", [False, True])
@given(data=st.data())
def test_any_order_of_arrival_gives_the_counted_time_and_the_same_rows(store, travel, data):
    events = data.draw(days(travel))
    whole, pieces = Stages(store), Stages(store)
    whole.deliver(events)
    for lot in data.draw(deliveries(events)):
        pieces.deliver(lot)

    check_against_count(whole, events)
    assert values(pieces) == values(whole)
    assert not pieces.state


@given(data=st.data())
def test_a_live_day_ends_with_the_rows_of_an_imported_one(store, data):
    events = data.draw(days(travel=data.draw(st.booleans())))
    whole, live = Stages(store), Stages(store)
    whole.deliver(events)
    for event in sorted(events, key=lambda event: event.get("end") or event["at"]):
        now = datetime.fromisoformat(event.get("end") or event["at"]) + SECOND
        for row in live.tick(now) + live.deliver([event], now):
            assert row.window_end <= now
    live.tick(now + timedelta(hours=2))

    assert values(live) == values(whole)
    assert not live.state


@given(events=days())
def test_windows_follow_the_local_clock(store, events):
    stages = Stages(store)
    stages.deliver(events)
    for level in LEVELS:
        for row in stages.rows(level):
            zone = ZoneInfo(row.timezone)
            start = row.window_start.astimezone(zone)
            clock_moved = (row.window_start - SECOND).astimezone(
                zone
            ).utcoffset() != start.utcoffset()
            assert clock_moved or not timedelta(minutes=start.minute) % LENGTH[level]
            assert (row.local_date, start.second) == (start.date(), 0)


@pytest.mark.parametrize(("day", "hours"), [("2026-03-29", 23), ("2026-10-25", 25)])
def test_a_day_when_the_clocks_change(stages, day, hours):
    noon = datetime.fromisoformat(f"{day}T12:00Z")
    stages.deliver([focus(-1440, 1440, base=noon, timezone="Europe/Berlin")])

    rows = [row for row in stages.rows("1h") if str(row.local_date) == day]
    assert [row.active_seconds for row in rows] == [3600] * hours
    last = [row for row in stages.rows("2min") if str(row.local_date) == day][-1]
    assert last.duration_minutes == hours * 60


def test_windows_close_seconds_after_their_end_when_the_desktop_falls_silent(stages):
    def closed(results):
        return [(row.level, row.window_start, row.cause) for row in results]

    assert stages.deliver([focus(0, 1)], now=at(1)) == []
    assert stages.tick(at(2)) == []
    assert closed(stages.tick(at(2.1))) == [("2min", at(0), "live")]
    assert stages.tick(at(10)) == []
    assert closed(stages.tick(at(10.1))) == [("10min", at(0), "live")]
    assert closed(stages.tick(at(60.1))) == [("1h", at(0), "live")]
    assert stages.state == {}


def test_live_delivery_gives_the_rows_of_one_late_file(stages, store):
    #  50   56  58 60  62    69  70  72    81      120
    #  █████    ███████      ████    ██████
    steps = [
        n / 2 for n in range(100, 162) if not (112 <= n < 116 or 124 <= n < 138 or 140 <= n < 144)
    ]
    events = [[focus(m, m + 0.5, title=f"{m}.py"), screen(m + 0.2, f"line {m}")] for m in steps]
    for minute, step in zip(steps, events, strict=True):
        stages.deliver(step, now=at(minute + 0.5))
        stages.tick(at(minute + 0.6))
    stages.tick(at(121))
    late = Stages(store)
    late.deliver([event for step in events for event in step], now=at(121))

    def content(rows):
        return [replace(row, user="", dedup_key="", revision=0, cause="live") for row in rows]

    assert stages.state == {}
    for level in LEVELS:
        assert content(stages.rows(level)) == content(late.rows(level)) != []


def test_late_data_revises_its_windows_their_parents_and_later_durations(stages):
    #  0      10  12     20          70  72
    #  ███████  late  ████            ████
    first = stages.deliver([focus(0, 8), focus(14, 20), focus(70, 72)], now=at(200))
    assert [row.duration_minutes for row in stages.rows("2min")] == [2, 4, 6, 8, 2, 4, 6, 2]

    revised = stages.deliver([focus(8, 14)], now=at(20_000))

    assert [row.duration_minutes for row in stages.rows("2min")] == [*range(2, 22, 2), 2]
    assert [(row.level, row.window_start) for row in revised] == [
        *(("2min", at(minute)) for minute in range(8, 20, 2)),
        *(("10min", at(0)), ("10min", at(10)), ("1h", at(0))),
    ]
    assert {row.cause for row in revised} == {"late"}
    assert min(row.revision for row in revised) > max(row.revision for row in first)
    assert stages.deliver([focus(8, 14), focus(0, 8)], now=at(30_000)) == []


def test_a_change_of_zone_deletes_the_windows_that_are_gone(stages):
    stages.deliver([focus(30, 34, timezone="Asia/Kathmandu")])
    before = {row.dedup_key for level in LEVELS for row in stages.rows(level)}

    results = stages.deliver([focus(0, 2, device="desktop")])

    assert {row.dedup_key for row in results if row.deleted} == before
    assert [(row.window_start, row.active_seconds) for row in stages.rows("1h")] == [(at(0), 360)]


def test_a_long_span_is_summarised_whole_across_batches(stages):
    stages.deliver([idle(0, 9 * 1440), focus(5000, 5001, device="desktop")])

    hours = stages.rows("1h")
    assert len(hours) == 9 * 24
    assert sum(row.active_seconds for row in hours) == 60
    assert {row.active_seconds + row.idle_seconds for row in hours} == {3600}
