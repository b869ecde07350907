"""The page in real Chromium, and the API beside it."""

import shutil
from contextlib import contextmanager

import httpx
from playwright.sync_api import expect, sync_playwright

from deskstream.app.tokens import page_link

expect.set_options(timeout=60_000)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


def address_of(machine):
    return int((machine.home / "state/port").read_text()), (machine.home / "token").read_text()


def api_of(machine):
    port, token = address_of(machine)
    headers = {"Authorization": f"Bearer {token}"}
    return httpx.Client(
        base_url=f"http://127.0.0.1:{port}/api/", headers=headers, timeout=120, trust_env=False
    )


@contextmanager
def page_of(browser, machine, **options):
    """Signed in. It fails if a script does, if the policy is broken, or if a request leaves."""
    port, token = address_of(machine)
    base, faults = f"http://127.0.0.1:{port}", []
    context = browser.new_context(base_url=base, **options)
    context.grant_permissions(["clipboard-read", "clipboard-write"])
    context.set_default_timeout(60_000)
    page = context.new_page()
    page.on("pageerror", faults.append)
    page.on("console", lambda said: "Content Security" in said.text and faults.append(said.text))
    page.on("request", lambda sent: base not in sent.url and faults.append(sent.url))
    try:
        page.goto(page_link(port, token))
        expect(page.locator("main[data-view]")).to_be_visible()
        yield page
    finally:
        context.close()
    assert faults == []


def visit(page, view, query=""):
    """Returns once that view is drawn anew."""
    page.goto("about:blank")
    page.goto(f"/#/{view}?{query}")
    expect(page.locator(f"main[data-view={view}]")).to_be_visible()
