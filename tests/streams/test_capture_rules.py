"""When capture looks, reads, pauses and counts somebody as present."""

from datetime import UTC, datetime, timedelta

import pytest

from deskstream.infra.errors import Problem
from deskstream.infra.settings import Settings
from deskstream.infra.working_hours import is_within
from deskstream.streams.capture.control import Control
from deskstream.streams.capture.desktop import Inputs, Sample, Window
from deskstream.streams.capture.platforms.microphone import in_call
from deskstream.streams.capture.reader import SAVED_SECONDS, Budget
from deskstream.streams.capture.tracker import Moment, Tracker
from deskstream.streams.capture.triggers import Triggers
from tests.support.events import MONDAY, focus

EDITOR = Window(1, "Code")


def looks(samples):
    triggers, seconds = Triggers(), []
    for second, sample in enumerate(samples):
        if triggers.is_due(sample):
            seconds.append(second)
            triggers.looked(changed=False, read=True)
    return seconds


def test_a_still_screen_is_looked_at_less_and_steady_typing_now_and_then():
    assert looks(Sample(EDITOR, n + 1, False) for n in range(40)) == [1, 3, 7, 15, 25, 35]
    typing = [Sample(EDITOR, 0.1, False, Inputs(keys=4))] * 25
    assert looks([*typing, Sample(EDITOR, 0.9, False, Inputs(keys=1))]) == [11, 22, 25]


def test_the_budget_holds_whatever_reading_costs():
    budget, spent = Budget(0.03, now=0), 0
    for second in range(3600):
        if budget.allows(second):
            budget.spend(1.5, second)
            spent += 1.5
    assert spent == pytest.approx(0.03 * 3600 + SAVED_SECONDS, abs=1.5)


@pytest.mark.parametrize(("app", "present"), [("zoom", True), ("Code", False)])
def test_a_call_with_a_still_picture_is_not_idle(tmp_path, app, present):
    for stream, state in ("pcm0p", "state: RUNNING"), ("pcm0c", "closed"):
        (status := tmp_path / "card0" / stream / "sub0/status").parent.mkdir(parents=True)
        status.write_text(state)
    assert not in_call(100, tmp_path), "sound is only played"
    status.write_text("state: RUNNING\nowner_pid: 9")

    tracker = Tracker({"user": "me", "device": "d", "timezone": "UTC"}, "en")
    for second in range(400):
        at = MONDAY + timedelta(seconds=second)
        tracker.observe(
            Moment(at, app, "", MONDAY, changed=False, in_call=in_call(second, tmp_path))
        )
    assert tracker.away is not present


@pytest.mark.parametrize(
    ("app", "inputs", "mode"),
    [
        ("Code", [4, 3, 80], "browse"),
        ("firefox", [300, 2, 0], "operate"),
        ("Code", None, "operate"),
    ],
)
def test_counts_of_input_tell_browsing_from_operating(stages, app, inputs, mode):
    (row,) = [r for r in stages.deliver([focus(0, 2, app, inputs=inputs)]) if r.level == "2min"]
    assert row.interaction_mode == mode


@pytest.mark.parametrize(
    ("hours", "inside", "outside"),
    [
        ("Mon-Fri 09:00-18:00", ["Mon 09:00", "Fri 17:59"], ["Mon 18:00", "Sat 10:00"]),
        (
            "monday – friday 9-12，13：30~18; Sat 10-13",
            ["Tue 13:30", "Sat 12:00"],
            ["Tue 12:30", "Sat 14:00"],
        ),
        ("Sun-Thu 22:00-06:00", ["Mon 05:00", "Fri 05:59"], ["Fri 23:00", "Sun 05:00"]),
        ("0-24", ["Wed 00:00", "Sun 23:59"], []),
    ],
)
def test_working_hours(hours, inside, outside):
    def within(text):
        day = 2 + ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"].index(text[:3])
        return is_within(hours, datetime.fromisoformat(f"2026-03-0{day}T{text[4:]}"))

    assert all(map(within, inside)) and not any(map(within, outside))


@pytest.mark.parametrize("hours", ["9-5", "9-12, 1-5", "weekdays", "Mon 9am-5pm", "25-26"])
def test_unclear_hours_are_refused(hours):
    with pytest.raises(Problem, match="`hours`"):
        is_within(hours, MONDAY)


def test_a_timed_pause_ends_by_itself_and_hours_pause_too(deskstream):
    assert "paused until" in deskstream.run("pause", "1h 30min").stderr
    until = datetime.fromisoformat((deskstream.home / "capture/paused").read_text())
    assert (until - datetime.now(UTC)) / timedelta(minutes=90) == pytest.approx(1, abs=0.01)
    assert "length of time" in deskstream.run("pause", "soon", status=1).stderr
    control = Control(Settings(home=deskstream.home))
    assert control.paused()
    control.pause(datetime.now(UTC))
    assert not control.paused()

    deskstream.set(hours=f"{datetime.now(UTC) + timedelta(days=3):%a} 9-17")
    assert "outside working hours" in deskstream.run("resume").stderr
    deskstream.set(hotkey="s")
    assert "ctrl+alt+s" in deskstream.run("resume", status=1).stderr
