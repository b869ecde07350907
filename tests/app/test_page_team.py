"""The page on a team's desktops, through real Kafka and the team's API."""

import json
import ssl
from datetime import timedelta

import httpx
import pytest
from playwright.sync_api import expect

from deskstream.infra.ports import free_port
from tests.support.browser import api_of, page_of, visit
from tests.support.cli import Deskstream, eventually
from tests.support.events import TASKS, focus, recent_hour, screen
from tests.support.team import membership_of, publish, running_team

HOUR = recent_hour()
SERVING = "Serving the page"


@pytest.fixture(scope="module")
def desktops(tmp_path_factory):
    with running_team(tmp_path_factory.mktemp("team"), clickhouse=False) as team:
        tasks = team.operator.file("tasks.yaml", TASKS.partition("behaviors")[0])
        team.operator.run("tasks", "import", tasks, "--team")
        ada, bo = team.join("ada", "--send", "images"), team.join("bo")
        seen = screen(1, "ada's secret: dentist tomorrow at 9am", "Slack", "secret", base=HOUR)
        work = [focus(0, 30, base=HOUR), focus(30, 40, "firefox", "secret clinic", base=HOUR)]
        publish(ada, [*work, seen, seen | {"type": "frame", "jpeg": "c2VjcmV0"}])
        with ada.running("open", SERVING), bo.running("open", SERVING), api_of(ada) as api:
            eventually(lambda: "1800" in api.get(f"team/report?day={HOUR:%F}").text)
            yield ada, bo


def test_teammates_see_what_the_switch_shares(desktops, browser):
    ada, bo = desktops
    with page_of(browser, ada) as hers, page_of(browser, bo) as his:
        for page in hers, his:
            visit(page, "team", f"day={HOUR:%F}")
        expect(his.locator(".person").first).to_have_text("ada40mBilling rewrite30mOther10m")
        expect(his.locator(".person").last).to_contain_text("No data, which does not mean no work")
        for shared in 1, 0:
            hers.get_by_label("Teammates read").click()
            expect(his.locator(".person li", has_text="invoice.py")).to_have_count(shared)

        visit(his, "day", f"user=ada&day={HOUR:%F}")
        expect(his.locator("main")).to_contain_text("only ada sees that")
        visit(hers, "status")
        expect(hers.locator("table").first.locator("tbody tr")).to_have_count(1)
        visit(hers, "day", f"day={HOUR:%F}")
        hers.locator(".row").first.click()
        hers.get_by_label("This was really").fill("Billing rewrite")
        hers.keyboard.press("Enter")
        expect(hers.locator(".row").first).to_contain_text("Billing rewrite40m")


def test_no_route_gives_one_person_anothers_data(desktops):
    ada, bo = desktops
    at, end = HOUR.isoformat(), (HOUR + timedelta(hours=1)).isoformat()
    with api_of(ada) as hers:
        (picture,) = hers.get("screens", params={"start": at, "end": end}).json()["pictures"]
        query = {"at": picture["at"], "picture": picture["id"], "start": at, "end": end}
        assert hers.get("frame", params=query).content == b"secret"
        key = eventually(lambda: hers.get("actions").json())[0]["dedup_key"]
        (hit,) = eventually(lambda: hers.post("search", json={"query": "secret"}).json()["hits"])
    query |= {"id": hit["id"], "asked": at, "day": f"{HOUR:%F}", "replay": "r", "key": key}
    own = membership_of(bo)
    direct = httpx.Client(
        base_url=f"{own['api']}/api/",
        headers={"Authorization": f"Bearer {own['token']}"},
        verify=ssl.create_default_context(cadata=own["ca"]),
        timeout=60,
        trust_env=False,
    )
    span = {"user": "ada", "start": at, "end": end, "at": at}
    writes = {
        "actions/confirm": {"user": "ada", "key": key},
        "actions/dismiss": {"user": "ada", "key": key},
        "forget": span,
        "search": {"user": "ada", "query": "secret"},
        "replay/run": {"user": "ada"},
        "directory": span | {"type": "directory_edit", "action": "add", "entry": {"name": "x"}},
    }
    with direct, api_of(bo) as local:
        for client in direct, local:
            paths = client.get("openapi.json").json()["paths"]
            for path in (path for path in paths if "get" in paths[path] and "/api/" in path):
                route = path.removeprefix("/api/")
                names = [one["name"] for one in paths[path]["get"].get("parameters", [])]
                if "user" in names and route != "calendar/path":
                    assert client.get(route, params=query | {"user": "ada"}).status_code == 403, (
                        path
                    )
                if route != "stream":
                    answer = client.get(route, params=query | {"topic": "summaries.2min"})
                    assert answer.status_code < 500 and "secret" not in answer.text, path
            assert client.post("search", json={"query": "secret"}).json()["hits"] == []
            for route, body in writes.items():
                refused = (
                    [403] if client is local or route in ("directory", "search") else [404, 405]
                )
                assert client.post(route, json=body).status_code in refused, route
        feed = local.get("calendar/path?user=ada").text
        assert local.get(local.base_url.join(feed)).status_code == 403
        assert direct.get("status", headers={"Host": "other.example"}).status_code == 403


def test_capture_is_paused_while_the_team_is_away(desktops, browser, tmp_path):
    cut_off = Deskstream(tmp_path / "home")
    own = membership_of(desktops[0]) | {"api": f"https://127.0.0.1:{free_port()}"}
    (cut_off.home / "team").mkdir()
    (cut_off.home / "team/desktop.json").write_text(json.dumps(own))
    with cut_off.running("open", SERVING), page_of(browser, cut_off) as page:
        expect(page.locator("main")).to_contain_text("cannot reach the team")
        page.get_by_role("link", name="Status").click()
        page.get_by_role("button", name="Pause 15 min").click()
        eventually((cut_off.home / "capture/paused").exists)


def test_a_smaller_choice_holds_for_a_page_that_is_open(desktops):
    _, bo = desktops
    bo.run("sharing", "--send", "time")
    with api_of(bo) as api:
        assert "no text leaves" in api.post("actions", json={"text": "Lunch at 1pm"}).text
        assert api.post("events", json=screen(0, "typed", user="bo", base=HOUR)).json() == []
        api.post("settle")
        assert "typed" not in api.get("events").text
