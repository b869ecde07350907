"""The API's guards, its description and its stream, and the MCP server."""

import asyncio
import json
import re
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import pytest
from mcp import Client, StdioServerParameters

from deskstream.app import tokens
from tests.support.browser import address_of, api_of, chromium
from tests.support.cli import Deskstream
from tests.support.events import focus, screen

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def up(tmp_path_factory):
    machine = Deskstream(tmp_path_factory.mktemp("api") / "home")
    with machine.running("up"):
        theirs = focus(0, 60, title="their secret", user="other")
        machine.ingest(
            [
                focus(0, 70),
                screen(1, "48 passed in 3.1s"),
                theirs,
                screen(1, "passed", user="other"),
            ]
        )
        yield machine


@pytest.fixture
def api(up):
    with api_of(up) as client:
        yield client


@pytest.fixture
def other_site():
    """Gives its address, and the paths that were asked of it."""
    asked = []

    class Site(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(b"1\n")

        do_HEAD = do_POST = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


def routes(api):
    paths = api.get("openapi.json").json()["paths"]
    return {(verb.upper(), path): said for path, own in paths.items() for verb, said in own.items()}


def test_every_route_is_described_and_in_the_manual(api):
    found, manual = routes(api), (ROOT / "docs/api.md").read_text()
    assert all(said["description"] for said in found.values())
    listed = set(re.findall(r"`(GET|POST|DELETE) (/[\w/.]+)`", manual))
    assert listed - {("POST", "/api/join"), ("GET", "/api/openapi.json")} == found.keys()


def test_every_route_needs_the_token(api, up):
    port, token = address_of(up)
    query = "user=me&token=x"
    for verb, path in *routes(api), ("GET", "/api/openapi.json"):
        for wrong in "x", tokens.feed_token(token, "me"):
            headers = {"Authorization": f"Bearer {wrong}"}
            url = f"http://127.0.0.1:{port}{path}?{query}"
            assert api.request(verb, url, headers=headers, content=wrong).status_code == 401, path


def test_other_hosts_and_origins_are_refused_even_with_the_token(api, up):
    port, _ = address_of(up)
    for path in "status", f"http://127.0.0.1:{port}/":
        for headers, status in (
            ({"Host": f"localhost:{port}", "Origin": f"http://localhost:{port}"}, 200),
            ({"Host": f"rebound.example:{port}"}, 403),
            ({"Host": "127.0.0.1.example"}, 403),
            ({"Origin": "http://127.0.0.1:1"}, 403),
            ({"Origin": "null"}, 403),
        ):
            answer = api.get(path, headers=headers)
            assert answer.status_code == status, headers
            assert "default-src 'none'" in answer.headers["content-security-policy"]
    assert api.get(f"http://127.0.0.1:{port}/page/..%2Fcli.py").status_code == 404


def test_another_site_in_the_same_browser_gets_nothing(up, other_site):
    port, token = address_of(up)
    base = f"http://127.0.0.1:{port}"
    with chromium() as browser:
        page = browser.new_page()
        page.goto(tokens.page_link(port, token))
        page.wait_for_selector("h1")
        page.goto(other_site[0])
        attempts = """async base => [
            localStorage.length, document.cookie,
            await fetch(`${base}/api/status`).then(() => "read", () => ""),
            await fetch(`${base}/api/capture/pause`, {method: "POST", mode: "no-cors"})
                .then(() => "", () => ""),
            await new Promise(onload => document.body.append(
                Object.assign(document.createElement("iframe"), {src: base, onload}))) && ""]"""
        assert not any(page.evaluate(attempts, base))
        assert not page.frames[1].query_selector("#top")
    assert not (up.home / "capture/paused").exists()


def test_a_ticket_is_good_only_while_fresh_and_for_this_process(monkeypatch):
    def ticket(token="secret"):
        return tokens.page_link(1, token).partition("=")[2]

    earlier, tickets = ticket(), tokens.Tickets("secret")
    assert not any(map(tickets.redeem, (earlier, ticket("other"), "", "9" * 5000, "².x")))
    assert tickets.redeem(ticket())
    monkeypatch.setattr(tokens, "TICKET_SECONDS", 0)
    assert not tickets.redeem(ticket())


@pytest.mark.parametrize("own", [False, True])
def test_sql_reaches_no_file_and_no_address(api, up, other_site, own):
    site, asked = other_site
    for query in (
        f"SELECT * FROM url('{site}/a', LineAsString)",
        f"DESCRIBE url('{site}/a.csv')",
        f"EXPLAIN SELECT * FROM url('{site}/a.csv')",
        f"SELECT * FROM s3('{site}/bucket/a.csv', NOSIGN)",
        f"SELECT * FROM '{site}/a.csv'",
        f"SELECT * FROM `{up.file('local.csv', 'on the disk')}`",
        f"SELECT * FROM file('{up.home}/token', LineAsString)",
        "SELECT 1 SETTINGS max_execution_time = 0",
    ):
        answer = api.post("sql", json={"query": query, "own": own})
        assert answer.status_code == 400 and not asked, query


def test_bad_requests_name_the_cause(api):
    for route, cause in (
        ("period?length=year", "length"),
        ("screens?start=2026-03-02T09:00:00Z", "end"),
        ("screens?start=2026-03-02T09:00:00Z&end=2026-03-03T09:00:00Z", "an hour"),
        ("stream?topic=events", "no results go to"),
        (f"results?topic=plans&after={10**30}", "after"),
    ):
        answer = api.get(route)
        assert answer.status_code == 400 and cause in answer.json()["error"], route


def test_the_stream_gives_results_and_resumes(api):
    def first(count, **options):
        with api.stream("GET", "stream?topic=summaries.1h&after=0", **options) as answer:
            lines = (line[6:] for line in answer.iter_lines() if line.startswith('data: {"'))
            return [json.loads(next(lines)) for _ in range(count)]

    rows = first(3)
    assert sorted(row["active_seconds"] for row in rows) == [600, 3600, 3600]
    assert first(1, headers={"Last-Event-ID": str(rows[1]["revision"])}) == rows[2:]


def test_a_week_under_way_is_compared_with_as_many_days(api):
    today = datetime.now(UTC).date()
    found = api.get("period?user=nobody").json()
    assert found["before"] == [
        str(today - timedelta(7 + today.weekday())),
        str(today - timedelta(7)),
    ]


def test_a_real_client_calls_each_tool_as_that_person(api, up):
    for user in "me", "other":
        api.post("actions", json={"text": f"Review with {user} tomorrow at 2pm", "user": user})
    calls = [
        ("report", {"day": "2026-03-02"}),
        ("report", {"day": "2026-03-02", "period": "month"}),
        ("summaries", {"day": "2026-03-02", "level": "10min", "from_hour": 10}),
        ("sql", {"query": "SELECT DISTINCT user FROM merge('^stored_summaries')"}),
        ("open_actions", {}),
        ("search", {"query": "passed"}),
        ("sql", {"query": "DROP TABLE events"}),
        ("sql", {"query": "SELECT * FROM numbers(501)"}),
        ("report", {"day": "soon"}),
    ]

    async def ask():
        server = StdioServerParameters(command=up.command, args=["mcp"], env=up.env)
        async with Client(server) as client:
            tools = (await client.list_tools()).tools
            return tools, [await client.call_tool(*call) for call in calls]

    tools, results = asyncio.run(ask())
    assert {tool.name for tool in tools} == {name for name, _ in calls}
    assert all(tool.annotations.read_only_hint for tool in tools)
    assert [result.is_error for result in results] == [False] * 6 + [True] * 3
    day, month, tens, users, cards, found, *errors = (result.content[0].text for result in results)
    assert json.loads(day)["active_seconds"] == json.loads(month)["time"][0]["seconds"] == 4200
    assert [row["window_start"] for row in json.loads(tens)] == ["2026-03-02T10:00:00Z"]
    assert users == '{"user":"me"}\n'
    assert [card["user"] for card in json.loads(cards)] == ["me"]
    assert [hit["snippet"] for hit in json.loads(found)["hits"]] == ["48 passed in 3.1s"]
    assert all(map(str.__contains__, errors, ("read-only", "500 rows", "not a day")))


def test_open_serves_the_page_when_nothing_runs(deskstream):
    with deskstream.running("open", ready="Nothing is being recorded"), api_of(deskstream) as api:
        assert api.get("capture").json()["capture"]["state"] == "stopped"
        assert "deskstream" in httpx.get(api.base_url.join("/"), trust_env=False).text
