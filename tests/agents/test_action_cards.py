"""From sightings to cards, on the stages with a clock that the test sets."""

from datetime import UTC, datetime, timedelta

import msgspec
import pytest

from deskstream.agents.actions.edits import edited_slots
from deskstream.agents.actions.suggestions import drafts_in
from deskstream.app.render import report_markdown, report_text
from deskstream.app.render_cards import cards_text
from deskstream.infra.errors import Problem
from deskstream.infra.zones import zone_named
from deskstream.schemas.answers import Day, Report
from deskstream.schemas.results import ActionPlan
from tests.support.events import at, chat, focus, screen

BASE = datetime(2026, 1, 24, 2, 12, tzinfo=UTC)  # 10:12 on a Saturday in Shanghai
DAY = 24 * 60
MEETING = "明天下午两点在新主楼B座512开组会"
REVIEW = "Design review tomorrow at 2pm in Room 4"


def show(stages, minute, text, **more):
    event = chat(minute, text, base=BASE, **more)
    return stages.deliver([event], at(minute + 1, BASE))


def cards(stages):
    return stages.pipeline.inbox.cards(stages.user)


def decide(stages, card, minute, choice, device="laptop"):
    fields = {"at": card.created_at.isoformat(), "made": at(minute, BASE).isoformat()}
    fields |= {"plan_id": card.plan_id, "card": card.dedup_key, "action": card.type}
    event = {"type": "decision", "choice": choice, "device": device, "slots": card.slots, **fields}
    return stages.deliver([event], at(minute, BASE))


def test_a_chat_message_becomes_one_card_with_its_evidence(stages):
    results = show(stages, 0, f"Lab\n王老师\n{MEETING}\n好的\n发送")
    [plan] = [result for result in results if isinstance(result, ActionPlan)]
    [card] = cards(stages)
    assert card.slots == {
        "title": "组会",
        "start_time": "2026-01-25T14:00:00+08:00",
        "end_time": "2026-01-25T15:00:00+08:00",
        "location_text": "新主楼B座512",
    }
    assert card.title == "创建日程：组会（明天 14:00）"
    assert (card.raw_text, card.source.app_package) == (MEETING, "WeChat")
    assert all(evidence.text_snippet in plan.raw_text for evidence in card.evidence)
    assert not plan.debug and not card.requires_confirmation


@pytest.mark.parametrize("text", [MEETING, REVIEW])
def test_a_message_seen_again_in_any_way_makes_one_card(stages, text):
    show(stages, 0, f"hello\n{text}")
    first = cards(stages)
    show(stages, 1, f"hello\n{text}\nok")
    show(stages, 30, f"{text}\nok")
    show(stages, 31, text, device="desk", app="微信", title="")
    show(stages, 32, text[:-3])
    show(stages, DAY, text)
    show(stages, 20 * DAY, text)
    assert len(first) == 1 and cards(stages) == first


@pytest.mark.parametrize("text", [MEETING, REVIEW, "Please send me the Q3 report by Friday"])
@pytest.mark.parametrize("slip", ["", "l", "雨"])
def test_no_single_misread_character_makes_a_second_card(stages, text, slip):
    show(stages, 0, text)
    misread = [text[:n] + slip + text[n + 1 :] for n in range(len(text))]
    screens = [chat(DAY + 3 * n, line, base=BASE) for n, line in enumerate(misread)]
    stages.deliver(screens, at(DAY + 200, BASE))
    assert [card.raw_text for card in cards(stages)] == [text]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (MEETING, MEETING.replace("两点", "三点")),
        (MEETING, MEETING.replace("明天", "后天")),
        (REVIEW, REVIEW.replace("2pm", "4pm")),
        ("Please review pull request 12 by Monday", "Please review pull request 13 by Monday"),
        ("Please review pull request 9 by Monday", "Please review pull request 10 by Monday"),
        (MEETING, MEETING.replace("两点", "两点半")),
        (MEETING, f"2026年1月31日 10:00\n{MEETING}"),
    ],
)
def test_messages_that_only_look_alike_make_two(stages, one, other):
    show(stages, 0, one)
    show(stages, 7 * DAY if "\n" in other else 30, other)
    assert len(cards(stages)) == 2


def test_a_message_that_is_being_typed_keeps_its_first_key(stages):
    show(stages, 0, "Design review tomorrow at 2pm")
    [first] = cards(stages)
    show(stages, 1, REVIEW)
    [card] = cards(stages)
    assert (card.dedup_key, card.slots["location_text"]) == (first.dedup_key, "Room 4")


def test_shared_texts_are_not_taken_for_misreadings(stages):
    for minute, name in enumerate(("Tom", "Tim", "Tom")):
        event = {"type": "shared", "at": at(minute, BASE).isoformat(), "timezone": "UTC"}
        stages.deliver([event | {"text": f"Please call {name} by Monday"}], at(minute, BASE))
    assert [card.slots["title"] for card in cards(stages)] == ["Call Tom", "Call Tim"]


PREVIEW = "王老师: 明天下午两点在新主楼B…"


@pytest.mark.parametrize("texts", [[f"{PREVIEW}\n{MEETING}"], [PREVIEW, MEETING, PREVIEW]])
def test_a_chat_lists_preview_gives_way_to_its_message(stages, texts):
    for n, text in enumerate(texts):
        show(stages, 30 * n, text, title=f"chat {n}")
    assert [card.raw_text for card in cards(stages)] == [MEETING]


@pytest.mark.parametrize(
    ("minute", "confirmed", "hours"),
    [(30, False, ["16"]), (DAY, False, ["16"]), (3, True, ["14", "16"])],
)
def test_a_move_revises_an_open_card_and_follows_a_confirmed_one(stages, minute, confirmed, hours):
    show(stages, 0, REVIEW)
    if confirmed:
        decide(stages, cards(stages)[0], 2, "confirm")
    for later in minute, minute + 20:
        show(stages, later, f"ok {later}\n{REVIEW}\nThe design review is moved to 4pm")
    found = cards(stages)
    assert [card.slots["start_time"][:13] for card in found] == [f"2026-01-25T{h}" for h in hours]
    assert found[-1].requires_confirmation == (minute == DAY)


@pytest.mark.parametrize("confirmed", [False, True])
@pytest.mark.parametrize(
    ("text", "off"), [(MEETING, "组会取消了"), (REVIEW, "the 2pm review is cancelled")]
)
def test_a_cancellation_ends_a_card_unless_it_is_confirmed(stages, text, off, confirmed):
    show(stages, 0, text)
    if confirmed:
        decide(stages, cards(stages)[0], 2, "confirm")
    [before] = cards(stages)
    show(stages, 30, off)
    show(stages, 60, text)
    [card] = cards(stages)
    assert card.dedup_key == before.dedup_key
    assert card.expires_at == (before.expires_at if confirmed else at(30, BASE))


@pytest.mark.parametrize(
    ("day", "start", "all_day"),
    [
        ("2030-02-01", "2030-02-01T14:00", None),
        ("1 Feb 2030 all day", "2030-02-01T00:00", True),
    ],
)
def test_a_new_day_keeps_the_hour(stages, day, start, all_day):
    show(stages, 0, REVIEW)
    slots = edited_slots(cards(stages)[0], {"start_time": day})
    assert (slots["start_time"][:16], slots.get("all_day")) == (start, all_day)


def test_old_history_makes_no_card_but_its_messages_are_known(stages):
    days = [chat(day * DAY, text, base=BASE) for day, text in ((-90, REVIEW), (-5, MEETING))]
    assert not stages.deliver(days, BASE)
    show(stages, 0, MEETING)
    assert not cards(stages)


def test_replay_and_repeats_leave_a_dismissed_card_dismissed(stages):
    show(stages, 0, MEETING)
    decide(stages, cards(stages)[0], 5, "dismiss")
    before = cards(stages)
    span = {"start": at(-60, BASE).isoformat(), "end": at(9, BASE).isoformat()}
    replay = {"type": "replay", "replay": "again", "at": span["end"], **span}
    stages.deliver([replay, chat(0, MEETING, base=BASE)], at(10, BASE))
    assert cards(stages) == before and before[0].status == "dismissed"


def test_the_first_of_two_machines_holds_a_card_for_a_minute(stages):
    show(stages, 0, MEETING)
    [card] = cards(stages)
    decide(stages, card, 5, "confirm", "laptop")
    decide(stages, card, 5.5, "confirm", "desk")
    assert cards(stages)[0].device == "laptop"
    decide(stages, card, 6.1, "confirm", "desk")
    assert cards(stages)[0].device == "desk"


def test_our_own_reports_and_inbox_make_no_card(stages):
    show(stages, 0, MEETING)
    asks = ["Please send me the budget by Friday", "Let's meet on Tuesday at 4pm for the review"]
    day = BASE.date()
    report = Report(
        user="ada", first_day=day, last_day=day, timezone="Asia/Shanghai", days=[Day(day, 60)]
    )
    report.next_steps = asks
    inbox = cards_text([msgspec.structs.replace(cards(stages)[0], raw_text=asks[1])])
    show(stages, 10, report_text(report), app="xterm")
    show(stages, 20, inbox, app="xterm")
    verdict = "Add to calendar: Lunch with my team (tomorrow 14:00): In the calendar feed"
    show(stages, 25, verdict, app="xterm")
    show(stages, 30, report_markdown(report), app="Slack")
    show(stages, 40, asks[1], app="firefox", title="Actions · deskstream — Mozilla Firefox")
    assert len(cards(stages)) == 1
    show(stages, 50, report_markdown(report) + "Can you call the printer by Monday?", app="Slack")
    assert "printer" in cards(stages)[1].title


def test_an_hours_blocker_becomes_one_to_do_and_a_failed_build_none(stages):
    for hour in 48, 108:
        events = [
            focus(hour, hour + 9, "Slack", "team", base=BASE),
            screen(hour + 1, "blocked on the VAT table from finance", "Slack", "team", base=BASE),
            focus(hour + 10, hour + 20, "xterm", "make", base=BASE),
            screen(hour + 11, "error: no rule to make target", "xterm", "make", base=BASE),
        ]
        stages.deliver(events, at(hour + 61, BASE))
    assert all("no rule" in row.blockers for row in stages.rows("1h"))
    [card] = cards(stages)
    assert (card.type, card.source.type) == ("ADD_TODO", "summary")
    assert "VAT table" in card.slots["title"] and card.requires_confirmation


def test_a_reader_takes_an_unknown_type_and_missing_fields():
    fields = {"dedup_key": "k", "user": "u", "plan_id": "p", "created_at": BASE.isoformat()}
    fields |= {"timezone": "UTC", "locale": "en", "actions": [{"type": "PAY_BILL", "new": 1}]}
    [action] = msgspec.convert(fields, ActionPlan).actions
    assert action.type == "PAY_BILL" and action.requires_confirmation


def suggested(text, /, **fields):
    empty = {"message": 1, "title": "", "time_words": "", "place": "", "text": ""}
    now = BASE.astimezone(zone_named("Asia/Shanghai")) + timedelta(days=2)
    return drafts_in({"actions": [empty | fields]}, 1, text, now, "en")


@pytest.mark.parametrize(
    "fields",
    [
        {"type": "CREATE_CALENDAR_EVENT", "title": "Review", "time_words": "Friday at 9am"},
        {"type": "CREATE_CALENDAR_EVENT", "title": "Review", "time_words": "Room"},
        {"type": "CREATE_CALENDAR_EVENT", "title": "Wire the money", "time_words": "tomorrow"},
        {"type": "NAVIGATE", "place": "Room 5"},
        {"type": "OPEN_URL", "text": "https://evil.example/"},
        {"type": "OPEN_URL", "text": "https://docs.example"},
        {"type": "OPEN_URL", "text": "file:///etc/passwd"},
        {"type": "COPY_TEXT", "text": "4821"},
    ],
)
def test_a_model_cannot_add_what_the_text_does_not_say(fields):
    with pytest.raises(Problem):
        suggested(f"{REVIEW}, code 482193, https://docs.example.org/a file:///etc/passwd", **fields)


def test_a_quote_that_changes_the_time_needs_a_check():
    event = {"type": "CREATE_CALENDAR_EVENT", "title": "组会"}
    assert suggested("下周三下午两点开组会", time_words="周三下午两点", **event)[0].conflict
    assert not suggested("下周三下午两点开组会", time_words="下周三下午两点", **event)[0].conflict
