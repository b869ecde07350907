from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bench.actions import NOW, as_captured, rows, score
from deskstream.agents.actions.rules.parser import messages_in
from deskstream.agents.actions.rules.times import time_in
from deskstream.agents.directory import edited
from deskstream.schemas.actions import (
    CALENDAR,
    COPY,
    MAX_ACTIONS,
    NAVIGATE,
    OPEN_URL,
    REPLY,
    SURE,
    TODO,
    VAGUE,
    Draft,
)
from deskstream.schemas.directory import Directory, Entry, Task
from deskstream.schemas.events import DirectoryEdit
from deskstream.streams.redaction import redact

NEW_YORK = ZoneInfo("America/New_York")
WEDNESDAY = datetime(2026, 3, 4, 10, 12, tzinfo=NEW_YORK)
REQUIRED = {
    CALENDAR: ("title", "start_time"),
    TODO: ("title",),
    NAVIGATE: ("destination_text",),
    REPLY: ("reply_text",),
    COPY: ("text",),
    OPEN_URL: ("url",),
}


def drafts(text: str, locale: str = "en-US", *, strict: bool = False) -> list[Draft]:
    messages = messages_in(text, WEDNESDAY, locale, strict=strict)
    return [draft for message in messages for draft in message.drafts]


def table(rows: str) -> list[list[str]]:
    return [row.strip().replace(" // ", "\n").split(" | ") for row in rows.strip().splitlines()]


def test_the_example_of_the_specification() -> None:
    now = datetime(2026, 1, 24, 10, 12, 30, tzinfo=ZoneInfo("Asia/Shanghai"))
    [message] = messages_in("明天下午两点在新主楼B座512开组会", now, "zh-CN")
    [draft] = message.drafts
    assert draft.slots == {
        "title": "组会",
        "start_time": "2026-01-25T14:00:00+08:00",
        "end_time": "2026-01-25T15:00:00+08:00",
        "location_text": "新主楼B座512",
    }
    assert draft.slot_confidence == {"title": 0.9, "start_time": 0.78, "location_text": 0.85}
    assert "明天下午两点" in [evidence.text_snippet for evidence in draft.evidence]


EVENTS = table("""
    Design review // When: Thu 3pm // Where: Room 4 | Design review | 03-05T15:00
    Let's meet tomorrow. 3pm at the cafe. | Meeting | 03-05T15:00
    Could we have the planning meeting on // Friday at 3pm? | Planning meeting | 03-06T15:00
    Ann: budget review Friday 2pm // Bob: ok // Ann: moved to 4pm | Budget review | 03-06T16:00
    Yesterday 14:02 // Ann // lunch tomorrow at 12? | Lunch | 03-04T12:00
    Sent: Monday, March 2, 2026 4:15 PM // Demo in 3 days at 11am | Demo | 03-05T11:00
    Meeting with Dr. Patel on the 12th at 11 | Meeting with Dr. Patel | 03-12T11:00
    Board meeting on 12 March 2026, 14.30-16.00 | Board meeting | 03-12T14:30
    Your appointment was moved from Mar 5 at 2pm to Mar 9 at 4pm | Appointment | 03-09T16:00
    Can't do lunch today, how about Friday at 1? | Lunch | 03-06T13:00
    We have a retro at half past three | Retro | 03-04T15:30
    Dinner at Luigi's, 7:30 Saturday | Dinner | 03-07T19:30
    Zoom call in half an hour | Zoom call | 03-04T10:42
    Workshop tomorrow 11-1pm | Workshop | 03-05T11:00
    Interview March 19, 11am PT | Interview | 03-19T14:00
    Don't forget the dentist tomorrow at 4 | Dentist | 03-05T16:00
    周五下午3点到5点在302会议室做季度复盘 | 季度复盘 | 03-06T15:00
    下周三上午9:30和王总开会 | 和王总开会 | 03-11T09:30
    两点半开组会 | 组会 | 03-04T14:30
    明天的会推迟到下周一上午十点 | 会议 | 03-09T10:00
    时间：3月6日（周五）下午3点 // 地点：行政楼201 // 主题：安全培训 | 安全培训 | 03-06T15:00
    星期一 14:02 // 下周二晚上七点一刻聚餐 | 聚餐 | 03-10T19:15
    我们明天下 // 午两点开组会 | 组会 | 03-05T14:00
    明天2pm在Zoom开weekly meeting | weekly meeting | 03-05T14:00
    北京时间3月10日上午9点答辩 | 答辩 | 03-09T21:00
    Tomorrow at 15:00: dentist | Dentist | 03-05T15:00
    Friday at 3: dentist | Dentist | 03-06T15:00
    Doctor's appointment tomorrow at 3pm | Doctor's appointment | 03-05T15:00
    Doctor Patel will see you tomorrow at 3pm | Doctor Patel | 03-05T15:00
    Hi Tom, tomorrow at 3pm works | Meeting | 03-05T15:00
    Hi Tom, // Tomorrow at 3pm in Room 4? | Meeting | 03-05T15:00
    明天下午三点的会别忘了 | 会议 | 03-05T15:00
    明天下午三点的会你来吗 | 会议 | 03-05T15:00
    明天的高数课调到下午两点 | 高数课 | 03-05T14:00
    您预约的洗牙时间为明天15:00 | 洗牙 | 03-05T15:00
    师傅明天上午九点上门修空调 | 上门修空调 | 03-05T09:00
    下週二上午十點半在會議室面試 | 面試 | 03-10T10:30
""")


@pytest.mark.parametrize(("text", "title", "start"), EVENTS)
def test_events(text: str, title: str, start: str) -> None:
    [draft] = drafts(text)
    assert (draft.slots["title"], str(draft.slots["start_time"])[5:16]) == (title, start)


TODOS = table("""
    Please review the draft by end of week | Review the draft | 03-06T23:59
    Can you send me the deck? I need it by Friday. | Send me the deck | 03-06T23:59
    Could you take a look at my PR before EOD? | Take a look at my PR | 03-04T18:00
    remind me to call Jo at 5pm | Call Jo | 03-04T17:00
    请于3月10日前提交开题报告 | 提交开题报告 | 03-10T23:59
    月底前把发票寄给我 | 把发票寄给我 | 03-31T23:59
    下班前把周报发群里 | 把周报发群里 | 03-04T18:00
    小李，周五前把报告发给小王 | 把报告发给小王 | 03-06T23:59
    明天开会前把报告发给小王 | 把报告发给小王 | 03-05T23:59
    请在本周五（3月6日）前交报销单 | 交报销单 | 03-06T23:59
    明天3点左右前交报销单 | 交报销单 | 03-05T15:00
    提醒：周五前交报销单 | 交报销单 | 03-06T23:59
    Report due Friday // The deadline is pushed back a week | Report | 03-13T23:59
    方案明天给我 | 方案给我 | 03-05T23:59
    王经理，报价单周五发我 | 报价单发我 | 03-06T23:59
    Hi Tom, the report is due Friday | Report | 03-06T23:59
    Hi Tom, can you send it by Friday? | Send it | 03-06T23:59
    Could you send the updated // budget by Friday? | Send the updated budget | 03-06T23:59
    Please review the quarterly // figures by Friday. | Review the quarterly figures | 03-06T23:59
""")


@pytest.mark.parametrize(("text", "title", "due"), TODOS)
def test_todos(text: str, title: str, due: str) -> None:
    [draft] = drafts(text)
    assert (draft.type, draft.slots["title"], str(draft.slots["due_time"])[5:16]) == (
        TODO,
        title,
        due,
    )


OTHERS = table("""
    see www.shop.example/bar. | url | https://www.shop.example/bar
    看这个https://a.example/x，挺好 | url | https://a.example/x
    (docs: https://a.example/f_(x)) | url | https://a.example/f_(x)
    Your confirmation number is ABX42K | text | ABX42K
    取件码8-3-2041 | text | 8-3-2041
    How do I get to Pier 39? | destination_text | Pier 39
    meet me at 221b baker street | destination_text | 221b baker street
    come to 45 west 3rd st | destination_text | 45 west 3rd st
    地址是上海市徐汇区漕溪北路88号 | destination_text | 上海市徐汇区漕溪北路88号
    你觉得这版怎么样？ | reply_text | 收到，我看一下。
""")


@pytest.mark.parametrize(("text", "slot", "value"), OTHERS)
def test_links_codes_places_and_replies(text: str, slot: str, value: str) -> None:
    assert [draft.slots for draft in drafts(text)] == [{slot: value}]


@pytest.mark.parametrize("place", [" in R...", " in Ro…", " at Cafe Ro...", "，在新主楼B…"])
def test_a_place_that_is_cut_short_is_left_out(place: str) -> None:
    [draft] = drafts(f"Design review tomorrow at 2pm{place}")
    assert "location_text" not in draft.slots


@pytest.mark.parametrize(
    ("old", "done", "new", "kept"),
    [
        ("2026-03-06 23:59", False, "2026-03-13 23:59", "2026-03-06 23:59"),
        ("2026-03-13 23:59", False, "2026-03-06 23:59", "2026-03-06 23:59"),
        ("2026-03-06", False, "2026-03-06 09:00", "2026-03-06 09:00"),
        ("2026-03-06 23:59", True, "2026-03-13 23:59", "2026-03-13 23:59"),
        ("2026-03-06 23:59", False, "", "2026-03-06 23:59"),
        ("spring", False, "2026-03-13 23:59", "2026-03-13 23:59"),
    ],
)
def test_a_to_do_keeps_its_earlier_open_due_date(old: str, done: bool, new: str, kept: str) -> None:
    edit = DirectoryEdit(user="ada", at=WEDNESDAY, action="add", entry=Entry(name="Pay", due=new))
    [task] = edited(Directory((Task(name="Pay", due=old, done=done),)), edit).tasks
    assert (task.due, task.done) == (kept, False)


NOTHING = table("""
    Ann: lunch tomorrow at 12? // Bob: sure // Ann: sorry, lunch is cancelled
    张三：明天下午三点开评审会 // 张三：会议取消
    The meeting took place on March 2 at 3pm
    No standup tomorrow at 10
    I'm in a meeting until 3
    standup notes from Monday are in the wiki
    Happy birthday! Hope today is great
    meeting Feb 30 at 3pm
    Today // Dana Lee 10:32 AM // Monday, March 2nd // 昨天 10:30
    2026-03-05 09:58:31 INFO meeting scheduled
    schedule("meeting tomorrow at 3pm")
    Please check your connection and try again
    Navigate to Settings > General
    Error code 5003
    it is 2 miles down the road
    we went to 3 different street markets
    快一点，这个方案有两点问题
    我今天开了一天的会
""")


@pytest.mark.parametrize("text", [row[0] for row in NOTHING])
def test_text_that_asks_for_nothing(text: str) -> None:
    assert drafts(text) == []


@pytest.mark.parametrize("text", ["passcode is 482913", "https://a.example/?token=abc123def456"])
def test_nothing_redacted_is_offered(text: str) -> None:
    assert drafts(text) and not drafts(redact(text))


@pytest.mark.parametrize(
    ("phrase", "lowest", "highest"),
    [
        ("2026-03-25 14:00", 0.8, 1),
        ("明天下午两点", SURE, 0.79),
        ("明天下午", VAGUE, 0.69),
        ("next Friday 3pm", VAGUE, 0.69),
        ("tomorrow at 7", VAGUE, 0.69),
        ("9am", VAGUE, 0.69),
        ("下周找时间", 0, VAGUE),
    ],
)
def test_confidence_bands(phrase: str, lowest: float, highest: float) -> None:
    when = time_in(phrase, WEDNESDAY, "en-US")
    assert when and lowest <= when.confidence <= highest


@pytest.mark.parametrize("phrase", ["Tuesday, March 11 at 2pm", "March 8 at 2:30am", "5/4 at 2pm"])
def test_two_readings_are_a_conflict(phrase: str) -> None:
    when = time_in(phrase, WEDNESDAY, "en")
    assert when and when.conflict


@pytest.mark.parametrize(("locale", "day"), [("en-US", "2026-05-04"), ("en-GB", "2026-04-05")])
def test_the_locale_orders_a_date(locale: str, day: str) -> None:
    [draft] = drafts("call on 5/4 at 2pm", locale)
    assert str(draft.slots["start_time"]).startswith(day) and not draft.conflict


def test_whole_days_end_at_the_midnight_after_the_last() -> None:
    [draft] = drafts("conference March 7-9")
    assert draft.slots["all_day"] is True
    assert draft.slots["start_time"] == "2026-03-07T00:00:00-05:00"
    assert draft.slots["end_time"] == "2026-03-10T00:00:00-04:00"


@pytest.mark.parametrize("above", ["", "Bob 10:31 AM\nsounds good\n", "Today\nnice work\n"])
def test_a_slice_is_the_same_whatever_scrolls_by(above: str) -> None:
    text = f"{above}[10:32] Ann: lunch tomorrow at 12?\nBob: sure"
    [message] = messages_in(text, WEDNESDAY, "en-US")
    assert text[message.start : message.end] == "lunch tomorrow at 12?"


def test_strict_takes_only_what_is_plainly_personal() -> None:
    assert drafts("Let's meet tomorrow at 3pm", strict=True)
    assert drafts("请周五前提交报告", strict=True)
    for text in (
        "The review is tomorrow at 3pm",
        'Type "meet me tomorrow at 3pm"',
        "www.a.example",
    ):
        assert messages_in(text, WEDNESDAY, "en-US", strict=True) == []


def test_an_ordinary_day_gives_no_card() -> None:
    screens = [row["text"] for row in rows("ordinary-day")]
    found = [(s, m) for s in screens for m in messages_in(s, NOW, "en-US", strict=True)]
    assert [text[m.start : m.end] for text, m in found if m.drafts] == []
    assert [m.text for row in rows("ordinary-day") for m in as_captured(row) if m.drafts] == []


def test_the_tune_split_is_read_right() -> None:
    def is_missed(row: dict) -> bool:
        counts, _ = score(row)
        return any(
            counts[k, "false"] or counts[k, "right"] < counts[k, "wanted"] for k, _ in counts
        )

    assert [row["text"] for row in rows("tune") if is_missed(row)] == []


PIECES = sorted({word for row in EVENTS + TODOS + OTHERS for word in row[0].split()})
PIECES += [
    "\n",
    "\ud800",
    "İ",
    "9999-12-31",
    "0000-01-01",
    "24:00",
    "2月30日",
    "utc+99",
    "\0",
    "Today",
]


@settings(max_examples=300, deadline=None)
@given(
    st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=14).map(" ".join),
    st.just(WEDNESDAY) | st.datetimes(timezones=st.just(NEW_YORK)),
    st.booleans(),
)
@example("meeting 9999-12-31 at 11:30pm", WEDNESDAY, False)
def test_any_text_gives_drafts_that_quote_it(text: str, now: datetime, strict: bool) -> None:
    time_in(text, now, "en")
    for message in messages_in(text, now, "en", strict=strict):
        assert len(message.drafts) <= MAX_ACTIONS
        for draft in message.drafts:
            quoted = {evidence.slot: evidence.text_snippet for evidence in draft.evidence}
            assert all(q and q in text[message.start : message.end] for q in quoted.values())
            for slot in REQUIRED[draft.type]:
                assert draft.slots[slot] and slot in quoted and slot in draft.slot_confidence
