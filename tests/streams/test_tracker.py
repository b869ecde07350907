"""Samples, one a second, into spans."""

from datetime import timedelta

from deskstream.schemas.events import Focus, Idle
from deskstream.streams.capture.tracker import Moment, Source, Tracker
from deskstream.streams.windows.timeline import timeline
from tests.support.events import MONDAY

SECOND = timedelta(seconds=1)


def track(seconds, last_input=lambda n: n, app=lambda n: "Code", **more):
    """Merged (app or "idle", start, end), as the windows will count them."""
    tracker, events = Tracker(Source(user="me", device="d", timezone="UTC"), "en"), []
    for n in seconds:
        extra = {name: value(n) for name, value in more.items()}
        at = MONDAY + n * SECOND
        tracker.observe(Moment(at, app(n), "", MONDAY + last_input(n) * SECOND, **extra))
        if n % 30 == 0:
            events += tracker.take()
    events += tracker.take()
    spans = []
    for start, end, event in timeline(
        *([e for e in events if type(e) is t] for t in (Focus, Idle))
    ):
        name, a, b = getattr(event, "app", "idle"), *((t - MONDAY) // SECOND for t in (start, end))
        if spans and (spans[-1][0], spans[-1][2]) == (name, a):
            a = spans.pop()[1]
        spans.append((name, a, b))
    return spans


def test_focus_changes_to_the_second():
    spans = track(range(101), app=lambda n: "Slack" if 41 <= n < 47 else "Code")
    assert spans == [("Code", 0, 41), ("Slack", 41, 47), ("Code", 47, 100)]


def test_idle_begins_after_three_minutes_and_is_dated_from_the_last_input():
    def pausing(until):
        return lambda n: 50 if 50 < n < until else n

    assert track(range(401), pausing(230)) == [("Code", 0, 400)]
    assert track(range(401), pausing(300)) == [
        ("Code", 0, 50),
        ("idle", 50, 300),
        ("Code", 300, 400),
    ]


def test_sleep_is_unobserved_and_idle_is_not_dated_back_into_it():
    awake = [*range(61), *range(30_000, 30_061)]
    assert track(awake, lambda n: min(n, 60)) == [("Code", 0, 60), ("idle", 30_000, 30_060)]


def test_a_clock_that_is_set_back_counts_no_second_twice():
    assert track([*range(100), *range(40, 121)]) == [("Code", 0, 120)]


def test_a_locked_screen_is_idle_even_while_the_password_is_typed():
    spans = track(range(101), locked=lambda n: 20 <= n < 70)
    assert spans == [("Code", 0, 20), ("idle", 20, 70), ("Code", 70, 100)]


def test_a_moving_call_is_work_and_a_scrolling_log_is_not():
    def untouched(app, changed):
        return track(range(601), lambda n: 0, lambda n: app, changed=changed)

    assert untouched("zoom", lambda n: True) == [("zoom", 0, 600)]
    assert untouched("zoom", lambda n: n <= 200) == [("zoom", 0, 200), ("idle", 200, 600)]
    assert untouched("zoom", lambda n: n % 60 == 0) == [("idle", 0, 600)]
    assert untouched("xterm", lambda n: True) == [("idle", 0, 600)]
