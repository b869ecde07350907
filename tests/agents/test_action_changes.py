"""Times that are moved, disputed or left open, and events that are cancelled."""

from datetime import timedelta
from unittest.mock import Mock

import pytest

from deskstream.agents.actions.cards import is_sure
from deskstream.agents.actions.planner import Planner
from deskstream.agents.actions.sightings import WINDOW
from deskstream.schemas.actions import (
    CALENDAR,
)
from deskstream.schemas.events import Planned, Screen
from tests.agents.test_action_rules import NEW_YORK, WEDNESDAY, drafts, table

CHANGED = table("""
    Tomorrow's 3pm review is pushed back an hour | 03-05T16:00 | sure
    Ann: review tomorrow at 3pm // Ann: pushed back an hour | 03-05T16:00 | sure
    Ann: review tomorrow at 3pm // Bob: can we push it by 30 minutes? | 03-05T15:30 | sure
    Review tomorrow at 3pm // The review is postponed by a week | 03-12T15:00 | sure
    Review tomorrow at 3pm // moved up half an hour | 03-05T14:30 | sure
    Review tomorrow at 3pm // We'll start 15 minutes later | 03-05T15:15 | sure
    Review tomorrow at 3pm // pushed back an hour // delayed another 30 min | 03-05T16:30 | sure
    Review tomorrow at 3pm // moved to 4pm // pushed back an hour | 03-05T17:00 | sure
    Review tomorrow at 3pm, pushed back an hour to 4pm | 03-05T16:00 | sure
    Review tomorrow at 3pm // moved forward an hour | 03-05T14:00 | asks
    Review tomorrow at 3pm // it's been pushed back a bit | 03-05T15:00 | asks
    Review tomorrow at 3pm // my train is delayed 20 minutes | 03-05T15:00 | sure
    Interview tomorrow at 3pm, please arrive 15 minutes early | 03-05T15:00 | sure
    Dinner tomorrow at 7pm // moved to 8 | 03-05T20:00 | sure
    明天下午三点的组会推迟一小时 | 03-05T16:00 | sure
    张三：明天下午三点开组会 // 张三：推迟一小时 | 03-05T16:00 | sure
    明天下午三点开组会 // 组会提前半小时 | 03-05T14:30 | sure
    明天下午三点的评审往后推两天 | 03-07T15:00 | sure
    明天下午三点的评审延期一周 | 03-12T15:00 | sure
    明天下午三点的组会推迟一小时到四点 | 03-05T16:00 | sure
    明天下午三点开组会 // 组会要推迟一会儿 | 03-05T15:00 | asks
    明天下午三点面试，请提前十分钟到 | 03-05T15:00 | sure
    Ann: review tomorrow at 3pm? // Bob: how about 5? | 03-05T17:00 | asks
    Ann: review tomorrow at 3pm? // Bob: Can't do 3, what about 4:30? | 03-05T16:30 | asks
    Ann: review tomorrow at 3pm? // Bob: can we do Friday instead? | 03-06T15:00 | asks
    Ann: review tomorrow at 3pm? // Bob: 4pm? | 03-05T16:00 | asks
    Ann: review tomorrow at 3pm? // Bob: 3pm works | 03-05T15:00 | sure
    Ann: dinner tomorrow at 7pm? // Bob: how about 8? | 03-05T20:00 | asks
    Ann: review tomorrow at 3pm // Bob: 5 works better for me | 03-05T17:00 | asks
    Ann: review tomorrow at 3pm // Bob: I have a clash, would 5pm be possible? | 03-05T17:00 | asks
    Ann: review tomorrow at 3pm // Bob: how about 5 in my office? | 03-05T17:00 | asks
    Ann: review tomorrow at 3pm // Bob: an hour later? | 03-05T16:00 | asks
    Ann: review tomorrow at 3pm // Bob: let's do it an hour later | 03-05T16:00 | sure
    Ann: review tomorrow at 3pm // Bob: I'll be 10 minutes late | 03-05T15:00 | sure
    Review tomorrow at 3pm // Let's push the review back by two hours | 03-05T17:00 | sure
    Review tomorrow at 3pm to push the release for 2 weeks | 03-05T15:00 | sure
    Meeting tomorrow at 3pm about the delayed launch | 03-05T15:00 | sure
    Meeting tomorrow at 3pm to change the 30 minute timeout | 03-05T15:00 | sure
    明天下午三点开会，我晚十分钟到 | 03-05T15:00 | sure
    明天下午三点开会，大家提前十分钟 | 03-05T15:00 | sure
    明天下午三点开会 // 三点不行，五点可以吗 | 03-05T17:00 | asks
    Review tomorrow at 3pm // actually Friday is my day off | 03-05T15:00 | sure
    how about 5? | 03-04T17:00 | asks
    张三：明天下午三点开会？ // 李四：四点怎么样？ | 03-05T16:00 | asks
    张三：明天上午十点开会？ // 李四：要不两点吧 | 03-05T14:00 | asks
    Lunch tomorrow at 12 or 1? | 03-05T12:00 | asks
    Lunch tomorrow, 12 or 1? | 03-05T12:00 | asks
    Call tomorrow 7 or 8pm | 03-05T19:00 | asks
    Call tomorrow at 10:15 or 10:45 | 03-05T10:15 | asks
    Call tomorrow at 9am or 9pm | 03-05T09:00 | asks
    Review on March 10 or 11 at 2pm | 03-10T14:00 | asks
    明天下午三点或者四点开会 | 03-05T15:00 | asks
    周四或五下午三点开会 | 03-05T15:00 | asks
    周五下午三四点开会 | 03-06T15:00 | asks
    Review tomorrow morning | 03-05T09:00 | asks
    Dinner tonight | 03-04T19:00 | asks
    明天下午开组会 | 03-05T14:00 | asks
    Review tomorrow at 3pm // Is the review cancelled? | 03-05T15:00 | sure
    Review tomorrow at 3pm // The review is not cancelled | 03-05T15:00 | sure
""")


@pytest.mark.parametrize(("text", "start", "verdict"), CHANGED)
def test_a_time_that_is_moved_disputed_or_left_open(text: str, start: str, verdict: str) -> None:
    [draft] = [draft for draft in drafts(text) if draft.type == CALENDAR]
    assert str(draft.slots["start_time"])[5:16] == start
    assert is_sure(draft) == (verdict == "sure")


def inbox_after(*screens: str) -> list[str]:
    """The titles of the open events, with a ? if in doubt. A screen may start with `chat>`."""
    log: list[Planned] = []
    archive, sink = Mock(), Mock(**{"during.return_value": []})
    for n, shown in enumerate(screens):
        chat, _, text = shown.rpartition(">")
        now = WEDNESDAY + timedelta(minutes=20 * n)
        window = {"app": "Slack", "title": chat or "team", "text": text}
        screen = Screen(user="ada", at=now, device="desk", timezone=str(NEW_YORK), **window)
        histories = {plan.plan_id: [p for p in log if p.plan_id == plan.plan_id] for plan in log}
        archive.events.return_value = {"ada": [screen]}
        archive.plan_histories = lambda spans, own=histories: dict.fromkeys(spans, own)
        log += Planner(archive, sink, False).plan({"ada": [(now, now + WINDOW)]}, now)
    return [
        f"{offer.action.slots['title']}{'?' * offer.action.requires_confirmation}"
        for plan in {plan.plan_id: plan for plan in log}.values()
        for offer in plan.offers
        if offer.expires > now and offer.action.type == CALENDAR
    ]


REVIEW, GROUP = "Design review tomorrow at 3pm", "明天下午两点开组会"
OFF = "the 3pm review is cancelled"


@pytest.mark.parametrize(
    ("screens", "left"),
    [
        ([REVIEW, OFF], []),
        ([REVIEW, f"other>{OFF}"], []),
        ([REVIEW, f"{REVIEW}\nsorry, cancelled"], []),
        ([REVIEW, "Cancelling tomorrow's design review, sorry"], []),
        ([REVIEW, "Tomorrow's meeting is called off"], []),
        ([REVIEW, OFF, REVIEW], []),
        ([GROUP, "组会取消了"], []),
        ([GROUP, "明天的組會不開了"], []),
        ([GROUP, "老师出差，明天下午的会取消"], []),
        ([GROUP, "明天上午的会取消"], ["组会"]),
        ([GROUP, "组会取消了吗"], ["组会"]),
        ([GROUP, "组会没有取消"], ["组会"]),
        ([GROUP, "订单取消了"], ["组会"]),
        ([REVIEW, "the 4pm review is cancelled"], ["Design review"]),
        ([REVIEW, "the budget review is cancelled"], ["Design review"]),
        ([REVIEW, "Friday's review is cancelled"], ["Design review"]),
        ([REVIEW, "Is the review cancelled?"], ["Design review"]),
        ([REVIEW, "If the review is cancelled, go home"], ["Design review"]),
        ([REVIEW, "I can no longer find the review doc"], ["Design review"]),
        ([REVIEW, "never mind"], ["Design review"]),
        ([REVIEW, "other>the review is cancelled"], ["Design review"]),
        ([f"{OFF}\n{REVIEW}"] * 2, ["Design review"]),
        ([REVIEW, OFF, "Back on: design review at 3pm tomorrow", OFF], ["Design review"]),
        (
            [REVIEW, "Code review Friday 1pm", "review cancelled"],
            ["Design review?", "Code review?"],
        ),
        ([REVIEW, "The design review is pushed back an hour"], ["Design review?"]),
        ([REVIEW, f"{REVIEW}\npushed back an hour"], ["Design review"]),
        ([GROUP, "组会推迟一小时"], ["组会?"]),
    ],
)
def test_a_later_cancellation_or_move(screens: list[str], left: list[str]) -> None:
    assert inbox_after(*screens) == left
