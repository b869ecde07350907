"""Each view and flow in Chromium, against one running `up`."""

import base64
import io
import json
import re
from datetime import UTC, datetime, timedelta
from importlib import resources

import httpx
import pytest
import yaml
from PIL import Image
from playwright.sync_api import expect

from tests.support.browser import api_of, page_of, visit
from tests.support.cli import Deskstream, eventually
from tests.support.events import TASKS, focus, idle, screen

DAY = datetime.now(UTC).replace(hour=9, minute=0, second=0, microsecond=0) - timedelta(days=2)
ON = f"day={DAY:%F}"
HOSTILE = "<img src=x onerror=alert(1)> =cmd() [a](http://x) __proto__"
VIEWS = (
    "day",
    "week",
    "month",
    "team",
    "search",
    "actions",
    "tasks",
    "delegated",
    "sql",
    "replay",
    "status",
)
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True}


def a_day(user):
    """09:00 billing, 09:40 mail, 09:50 idle, 10:00 nothing, 11:00 a page for 20 minutes."""
    Image.new("RGB", (64, 48), "red").save(jpeg := io.BytesIO(), "JPEG")
    seen = screen(1, f"48 passed in 3.1s\n{HOSTILE}", base=DAY)
    events = [
        focus(0, 40, base=DAY),
        focus(40, 60, "Thunderbird", "Inbox", base=DAY),
        idle(50, 60, base=DAY),
        focus(120, 140, "firefox", HOSTILE, base=DAY),
        focus(0, 10, base=DAY - timedelta(days=7)),
        seen,
        seen | {"type": "frame", "jpeg": base64.b64encode(jpeg.getvalue()).decode()},
    ]
    return [event | {"user": user} for event in events]


@pytest.fixture(scope="module")
def up(tmp_path_factory):
    machine = Deskstream(tmp_path_factory.mktemp("page") / "home")
    with machine.running("up"):
        yield machine


@pytest.fixture(scope="module")
def api(up):
    with api_of(up) as client:
        yield client


def send(api, events):
    assert api.post("events", content="\n".join(map(json.dumps, events))).json() == []
    api.post("settle").raise_for_status()


@pytest.fixture
def user(api, request):
    """A person of this test's own."""
    name, now = request.node.name[5:30], datetime.now(UTC).isoformat()
    send(api, [{"type": "directory", "user": name, "at": now, "directory": yaml.safe_load(TASKS)}])
    send(api, a_day(name))
    return name


@pytest.fixture
def page(browser, up):
    with page_of(browser, up) as opened:
        yield opened


def hour(api, user):
    (row, *_) = api.get("day", params={"user": user, "day": f"{DAY:%F}"}).json()["hours"]
    return {s["label"]: s["minutes"] for s in row["time_distribution"] + row["miscellaneous"]}


def test_empty_views_say_why(page):
    for view, why in (
        ("day", "Capture cannot see this desktop: DISPLAY is not set"),
        ("week", "Capture cannot see this desktop"),
        ("team", "This desktop is in no team"),
        ("actions", "Nothing waits for you"),
        ("tasks", "No tasks yet"),
        ("status", "No model is set"),
    ):
        visit(page, view)
        expect(page.locator("main")).to_contain_text(why)
    visit(page, "day", "day=2099-01-01")
    expect(page.locator("main")).to_contain_text("in the future")
    visit(page, "day", "day=soon")
    expect(page.locator("main")).to_contain_text("'soon' is not a day")


def test_a_link_signs_one_browser_in_once(browser, up):
    link = up.run("open", "--no-browser").stdout.strip()
    assert (up.home / "token").read_text() not in link
    for shown in "h1", "code:text('deskstream open')":
        with browser.new_context() as context:
            (page := context.new_page()).goto(link)
            expect(page.locator(shown)).to_be_visible()
            assert "ticket" not in page.url and context.cookies() == []


def test_the_day_opens_down_to_text_and_frames(page, user):
    visit(page, "day", f"user={user}")
    expect(page.locator(".heading")).to_contain_text("this is the latest day")
    expect(page.locator(".figures dd")).to_have_text(
        ["1h 10m09:00–11:20", "40m", "1", "10m", "1h 00m"]
    )
    expect(page.locator(".gap")).to_have_text("Not observed for 1h 00m")
    expect(page.locator(".strip .idle")).to_have_attribute("title", "09:50 Idle · 10m")

    for depth in range(3):
        page.locator(f".row.depth{depth}").first.click()
    expect(page.locator(".row.depth1")).to_have_count(6)
    expect(page.locator(".inspector pre")).to_contain_text(HOSTILE)
    expect(page.locator(".inspector img")).to_have_js_property("naturalWidth", 64)
    page.keyboard.press("Escape")
    expect(page.locator(".inspector")).to_have_count(0)
    for _ in range(2):
        page.keyboard.press("+")
    expect(page.locator(".row.depth2")).to_have_count(40)
    expect(page.locator(".row.depth2").last).to_contain_text("<img src=x")
    expect(page.locator("main img")).to_have_count(0)

    page.keyboard.press("c")
    expect(page.get_by_role("status")).to_have_text("Copied")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied.startswith("**Done**\n- Billing rewrite") and r"\<img src=x" in copied


def test_a_correction_changes_the_hours_totals(page, api, user):
    visit(page, "day", f"user={user}&{ON}")
    assert hour(api, user) == {"Billing rewrite": 40, "Email": 10}
    box = page.locator(".strip").bounding_box()
    page.mouse.move(box["x"] + box["width"] * 10 / 180, box["y"] + 10)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * 20 / 180, box["y"] + 10, steps=3)
    page.mouse.up()
    expect(page.get_by_label("From")).to_have_value("09:10")
    page.get_by_label("To", exact=True).fill("9:25")
    page.keyboard.press("Enter")
    expect(page.locator(".inspector .totals")).to_contain_text("15m")
    page.get_by_label("This was really").fill("Hiring")
    page.keyboard.press("Enter")

    expect(page.locator(".row.depth0").first).to_contain_text("Billing rewrite25mHiring15mEmail10m")
    assert hour(api, user) == {"Billing rewrite": 25, "Hiring": 15, "Email": 10}
    page.get_by_role("button", name="Remove my label").click()
    expect(page.locator(".row.depth0").first).to_contain_text("Billing rewrite40m")


def test_times_follow_the_clock_when_it_changes(page, api):
    spring, trip = datetime(2026, 3, 28, 23, tzinfo=UTC), datetime(2026, 4, 2, 3, tzinfo=UTC)
    days = [
        focus(0, 2, base=spring, timezone="Europe/Berlin"),
        focus(0, 2, base=trip, timezone="Asia/Kathmandu"),
        focus(240, 242, base=trip, timezone="Asia/Dubai"),
    ]
    send(api, [event | {"user": "clocks"} for event in days])
    visit(page, "day", "user=clocks&day=2026-03-29")
    page.locator(".row").first.click()
    for typed, shown in ("4:00", "04:00"), ("24:00", "00:00"), ("1:30", "01:30"):
        page.get_by_label("To", exact=True).fill(typed)
        page.keyboard.press("Enter")
        expect(page.get_by_label("To", exact=True)).to_have_attribute("value", shown)

    page.locator("[type=date]").press_sequentially("0402")
    page.keyboard.press("Enter")
    expect(page.locator(".figures small")).to_have_text("08:45–11:02")
    expect(page.locator(".heading")).to_contain_text("Asia/Kathmandu → Asia/Dubai")
    expect(page.locator(".ticks span").first).to_have_text("08")
    expect(page.locator(".ticks span").last).to_have_text("11")


def test_a_range_is_forgotten_only_once_agreed(page, api, user):
    span = {"user": user, "start": DAY.isoformat(), "end": (DAY + timedelta(hours=1)).isoformat()}
    (picture,) = api.get("screens", params=span).json()["pictures"]
    visit(page, "day", f"user={user}&{ON}")
    for key in "j", "Enter":
        page.keyboard.press(key)
    page.get_by_role("button", name="Forget…").click()
    page.get_by_role("button", name="Cancel").click()
    assert "Email" in hour(api, user)
    page.get_by_role("button", name="Forget…").click()
    page.get_by_role("button", name="Forget", exact=True).click()

    expect(page.get_by_role("status")).to_have_text("Forgotten")
    expect(page.locator(".row.depth0 time")).to_have_text(["11:00"])
    assert api.get("screens", params=span).json() == {"screens": [], "pictures": []}
    wanted = {"user": user, "at": picture["at"], "picture": picture["id"]}
    assert api.get("frame", params=wanted).status_code == 400
    week = api.get("period", params={"user": user, "day": f"{DAY:%F}"}).json()
    assert sum(task["seconds"] for task in week["time"]) == 20 * 60


def test_new_time_appears_by_itself_but_not_over_typing(page, api, user):
    visit(page, "day", f"user={user}&{ON}")
    active = page.locator(".figures dd").first
    send(api, [focus(180, 190, base=DAY, user=user)])
    expect(active).to_contain_text("1h 20m")

    page.locator(".row").first.click()
    page.get_by_label("This was really").fill("Half a na")
    send(api, [focus(190, 200, base=DAY, user=user)])
    page.wait_for_timeout(3500)
    expect(page.get_by_label("This was really")).to_have_value("Half a na")
    page.get_by_label("Close").click()
    expect(active).to_contain_text("1h 30m")


def test_a_redraw_keeps_the_focus_and_what_was_typed(page, api):
    def arrives(text):
        api.post("actions", json={"text": text, "user": "redraw"})

    arrives("Debrief on the candidate next Tuesday afternoon?")  # it opens, with a checkbox
    visit(page, "actions", "user=redraw")
    page.get_by_label("Message").fill("Half a mess")
    page.get_by_role("button", name="Dismiss").focus()
    arrives("Dentist on Friday at 9am")
    expect(page.locator(".card")).to_have_count(2)
    expect(page.get_by_role("button", name="Dismiss").last).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator(".card")).to_have_count(1)
    page.get_by_label("Person").focus()
    arrives("Lunch on Sunday at noon")
    expect(page.locator(".card")).to_have_count(2)
    expect(page.get_by_label("Message")).to_have_value("Half a mess")


def test_week_and_month_compare_and_lead_to_their_days(page, user):
    visit(page, "week", f"user={user}&{ON}")
    expect(page.locator(".compared li").first).to_have_text("Billing rewrite+30m40m")
    expect(page.locator(".cells i[title]").first).to_have_attribute("title", "9:00 · 50m")
    with page.expect_download() as download:
        page.get_by_role("button", name="Timesheet").click()
    assert f"{DAY:%F},Billing rewrite,measured,0.6667,40" in download.value.path().read_text()
    visit(page, "month", f"user={user}&{ON}")
    page.locator(f"[data-key='{DAY:%F}']").click()
    expect(page.locator(".gap")).to_be_visible()
    page.keyboard.press("[")
    expect(page.locator(".empty")).to_contain_text("Nothing was observed")


def test_a_confirmed_card_reaches_the_calendar_feed(page):
    visit(page, "actions", "user=cards")
    page.get_by_label("Message").fill("Debrief on the candidate next Tuesday afternoon?")
    page.get_by_role("button", name="Add").click()
    expect(page.locator("mark.doubtful")).to_have_text("next Tuesday afternoon")
    start, feed = page.locator("input.doubtful"), page.get_by_label("Calendar feed").input_value()
    assert "VEVENT" not in httpx.get(feed, trust_env=False).text
    start.fill("2031-05-06T15:30")
    page.get_by_label("Place").fill("Room 4")
    page.get_by_role("button", name="Confirm").click()

    expect(page.locator(".empty")).to_be_visible()
    calendar = httpx.get(feed, trust_env=False).text
    assert calendar.count("BEGIN:VEVENT") == 1 and "LOCATION:Room 4" in calendar
    assert "DTSTART:20310506T153000Z" in calendar and "DTEND:20310506T163000Z" in calendar
    page.get_by_role("button", name="Handled").click()
    expect(page.locator(".tag")).to_have_text("Done")


def test_an_all_day_card_is_moved_whole_and_a_double_click_decides_one(page, api):
    for text in "Dentist on Sunday at 9am", "Conference all day on Friday":
        api.post("actions", json={"text": text, "user": "whole"})
    visit(page, "actions", "user=whole")
    card = page.locator(".card", has_text="Conference")
    expect(card.locator("dd")).to_have_text([re.compile(r"^Fri[^:]*$")] * 2 + ["✓"])
    card.get_by_role("button", name="Edit").click()
    card.get_by_label("Start").fill("2031-05-06T00:00")
    expect(card.get_by_label("End")).to_have_value("2031-05-07T00:00")
    card.get_by_role("button", name="Confirm").click()
    expect(card).to_have_count(0)
    assert "DTSTART;VALUE=DATE:20310506" in api.get("calendar?user=whole").text

    page.get_by_role("button", name="Confirm").dispatch_event("click", {"detail": 2})
    assert page.locator(".card:not([aria-busy])").count() == 1


def test_cards_are_decided_by_key_and_by_swipe(browser, up, api):
    texts = "Review tomorrow at 2pm", "Dentist on Friday at 9am", "Lunch on Sunday at noon"
    for text in *texts, "Interview on Thursday at 4pm":
        api.post("actions", json={"text": text, "user": "keys"})
    with page_of(browser, up, **PHONE) as page:
        visit(page, "actions", "user=keys")
        cards, touch = page.locator(".card"), page.context.new_cdp_session(page)
        page.keyboard.press("j")
        for key, left in ("x", 3), ("Enter", 2):
            page.keyboard.press(key)
            expect(cards).to_have_count(left)
            expect(cards.first).to_be_focused()
        for start, end, left in (60, 120, 2), (60, 300, 1), (300, 60, 0):
            y = cards.first.locator("blockquote").bounding_box()["y"] + 5
            for kind, x in ("Start", start), ("Move", (start + end) / 2), ("Move", end), ("End", 0):
                points = [{"x": x, "y": y}] if x else []
                touch.send(
                    "Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points}
                )
            expect(cards).to_have_count(left)
    decided = [card["status"] for card in api.get("actions?user=keys").json()]
    assert decided == ["dismissed", "done", "done", "dismissed"]


def test_tasks_are_edited_accepted_merged_and_given_time(page, api, user):
    edit = {"type": "directory_edit", "user": user, "at": DAY.isoformat(), "action": "add"}
    send(api, [edit | {"entry": {"name": name, "proposed": True}} for name in ("Payments", "Zoo")])
    visit(page, "tasks", f"user={user}")
    suggestion = page.locator(".suggestion")
    suggestion.filter(has_text="Payments").get_by_label("Merge into").select_option(
        "Billing rewrite"
    )
    suggestion.filter(has_text="Payments").get_by_role("button", name="Merge").click()
    expect(suggestion).to_have_count(1)
    suggestion.get_by_role("button", name="Accept").click()
    expect(suggestion).to_have_count(0)

    page.get_by_label("Edit Zoo").click()
    page.locator("dialog").get_by_label("Words in").fill("lion， tiger")
    page.locator("dialog").get_by_label("Name").fill("Email")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("status")).to_contain_text("taken")
    page.locator("dialog").get_by_label("Name").fill("Animals")
    page.get_by_role("button", name="Save").click()
    page.get_by_label("Animals is done").click()
    expect(page.locator(".finished", has_text="Animals")).to_contain_text("lion, tiger")
    page.get_by_label("Edit Tax rules").click()
    page.get_by_role("button", name="Remove").click()
    page.locator("dialog").last.get_by_role("button", name="Remove").click()
    expect(page.get_by_label("Edit Tax rules")).to_have_count(0)
    billing, _ = api.get("directory", params={"user": user}).json()["tasks"]
    assert billing["aliases"] == ["Payments"] and len(billing["subtasks"]) == 1

    page.locator(".unsorted input").fill("Billing rewrite")
    page.keyboard.press("Enter")
    expect(page.locator("main")).to_contain_text("Nothing to sort")
    report = api.get("report", params={"user": user, "day": f"{DAY:%F}"}).json()
    assert report["time"][0]["seconds"] == 3600


def test_a_new_task_reaches_the_past_by_a_replay(page, api, user):
    visit(page, "tasks", f"user={user}")
    page.get_by_label("Name").fill("Safety")
    page.get_by_label("Words, with commas").fill("onerror")
    page.get_by_role("button", name="Add").click()
    expect(page.get_by_label("Edit Safety")).to_be_visible()
    page.get_by_role("link", name="A replay applies").click()
    page.get_by_role("button", name="Estimate").click()
    expect(page.locator(".figures dd").nth(1)).not_to_have_text("0")
    page.get_by_role("button", name="Start the replay").click()

    expect(page.get_by_role("heading", name="Replayed")).to_be_visible()
    expect(page.locator("progress")).to_have_js_property("value", 1)
    visit(page, "day", f"user={user}&{ON}")
    expect(page.locator("aside .totals")).to_contain_text("Safety20m")


def test_a_replay_shows_the_models_share_and_stops_at_a_slow_click(page):
    spent = {"awaiting_model": 30, "calls": 10, "tokens": 0}
    run = {"share": 1, "progress": spent, "ended": False, "problem": ""}

    def answer(route):
        if route.request.method == "DELETE":
            run.update(ended=True, problem="interrupted")
        route.fulfill(json=run)

    page.route("**/api/replay/run*", answer)
    visit(page, "replay")
    expect(page.locator("progress")).to_have_js_property("value", 0.25)
    page.get_by_role("button", name="Stop").click(delay=700)
    expect(page.get_by_role("heading", name="Paused")).to_be_visible()


def test_the_console_reads_and_exports_text_as_text(page):
    visit(page, "sql")
    for query, place, shown in (
        ("SELECT number FROM numbers(5000)", ".answer .note", "The first 1,000 rows"),
        ("DROP TABLE events", ".problem", "read-only"),
        ("SELECT 18446744073709551615 AS n, '=1+<b>' AS t", "tbody", "18446744073709551615=1+<b>"),
    ):
        page.get_by_label("SQL").fill(query)
        page.keyboard.press("Control+Enter")
        expect(page.locator(place)).to_contain_text(shown)
    with page.expect_download() as download:
        page.get_by_role("button", name="Export CSV").click()
    assert download.value.path().read_text("utf-8-sig") == "n,t\n18446744073709551615,'=1+<b>\n"


def test_status_pauses_and_resumes_capture(page, up):
    page.route("**/api/sql*", lambda _: None)  # as behind a long query
    page.keyboard.press(page.get_by_role("link", name="Status").get_attribute("data-shortcut"))
    page.get_by_role("button", name="Pause 15 min").click()
    expect(page.locator("#top .capture")).to_have_text("Paused")
    until = datetime.fromisoformat((up.home / "capture/paused").read_text())
    assert timedelta(minutes=13) < until - datetime.now(UTC) <= timedelta(minutes=15)
    page.get_by_role("button", name="Resume", exact=True).click()
    eventually(lambda: not (up.home / "capture/paused").exists())


def test_the_page_says_when_deskstream_is_away_and_comes_back(page):
    page.route("**/api/stream*", lambda route: route.fulfill(body="event: ready\r\n\r\n"))
    visit(page, "actions")
    page.get_by_label("Message").fill("Half a mess")
    page.keyboard.press("Escape")
    page.route("**/api/**", away := lambda route: route.abort())
    expect(page.locator("#top .capture")).to_have_count(0)
    expect(page.get_by_label("Message")).to_have_value("Half a mess")
    page.get_by_role("link", name="SQL").click()
    expect(page.locator("main[data-view=sql]")).to_contain_text("deskstream is not running")
    page.unroute("**/api/**", away)
    expect(page.get_by_label("SQL")).to_be_visible()


def test_every_view_fits_a_phone_in_chinese_and_dark(browser, up, user):
    with page_of(browser, up, **PHONE) as page:
        page.get_by_label("Light or dark").click()
        page.get_by_role("button", name="中文").click()
        for view in VIEWS:
            visit(page, view, f"user={user}&{ON}")
            expect(page.locator("h1")).to_be_visible()
            assert page.evaluate("document.documentElement.scrollWidth") <= 360, view
        expect(page.locator("h1")).to_have_text("状态")
        expect(page.locator("body")).to_have_css("background-color", "rgb(20, 21, 23)")


def test_each_sentence_has_its_chinese():
    files = resources.files("deskstream.app") / "page"
    scripts = "".join(file.read_text("utf-8") for file in files.iterdir())
    chinese = dict(re.findall(r'^  "(.*)": "(.*)",$', (files / "zh.js").read_text("utf-8"), re.M))
    assert set(re.findall(r'\bt\("([^"]*)"', scripts)) == chinese.keys()
    for english, translated in chinese.items():
        assert sorted(re.findall(r"{\d}", english)) == sorted(re.findall(r"{\d}", translated))
