"""A Chromium with a fresh profile behind the guard, and the actions that can be done in it."""

import asyncio
import contextlib
import os
import shutil
from collections.abc import AsyncIterator
from urllib.parse import quote_plus

from playwright.async_api import BrowserContext, Error, Page, Request, async_playwright

from deskstream.agents.delegation.browser.guard import Guard, end
from deskstream.agents.delegation.browser.sight import Sight, look
from deskstream.agents.delegation.browser.sites import whole
from deskstream.agents.delegation.session import Halt
from deskstream.infra.errors import Problem
from deskstream.schemas.delegation import BrowserAction, Terms

MAX_TABS = 8
MAX_SCROLLS = 10
SETTLE_SECONDS = 0.4
LOAD_SECONDS = 10
KEYS = (
    "Enter",
    "Space",
    "Tab",
    "Escape",
    "Backspace",
    "ArrowUp",
    "ArrowDown",
    "ArrowLeft",
    "ArrowRight",
)


@contextlib.asynccontextmanager
async def open_tabs(guard: Guard, terms: Terms) -> AsyncIterator["Tabs"]:
    path = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    proxy = await guard.gate.start()
    async with contextlib.AsyncExitStack() as stack:
        stack.callback(guard.gate.close)
        playwright = await stack.enter_async_context(async_playwright())
        try:
            browser = await playwright.chromium.launch(
                executable_path=path,
                channel=None if path else "chrome",
                headless=not terms.show_browser,
                chromium_sandbox=not hasattr(os, "geteuid")
                or os.geteuid() != 0,  # root cannot have it
                proxy={"server": proxy, "bypass": "<-loopback>"},
                args=["--webrtc-ip-handling-policy=disable_non_proxied_udp", "--disable-quic"],
                env={
                    name: value
                    for name, value in os.environ.items()
                    if not name.startswith(("OPENAI_", "DESKSTREAM_"))
                },
            )
        except Error as error:  # nothing that the model could try would help
            needs = "Chromium or Chrome" + ", and a display for `show_browser`" * terms.show_browser
            cause = error.message.partition("\n")[0]
            raise Halt(f"the browser did not start; it needs {needs} ({cause})") from None
        context = await browser.new_context(accept_downloads=False, service_workers="block")
        context.set_default_timeout(20_000)
        context.on("request", guard.on_request)
        context.on("dialog", guard.on_dialog)
        await context.route("**", guard.on_route)
        await context.route_web_socket(
            "**", lambda socket: socket.close()
        )  # it could carry any order
        yield Tabs(guard, terms, context, await context.new_page())


class Tabs:
    def __init__(self, guard: Guard, terms: Terms, context: BrowserContext, page: Page) -> None:
        self._guard, self._terms, self._context, self.page = guard, terms, context, page
        self._scrolls = 0
        self._awaited: set[Request] = set()
        """Pages that were asked for, and have not begun to come."""
        context.on("request", lambda r: self._awaited.update([r] * r.is_navigation_request()))
        context.on("response", lambda response: self._awaited.discard(response.request))
        context.on("requestfailed", lambda request: self._awaited.discard(request))

    def urls(self) -> list[str]:
        return [page.url[:200] for page in self._context.pages]

    async def look(self) -> Sight:
        """A page that has got outside the allowed sites is not shown."""
        if self.page.is_closed():
            self.page = (
                self._context.pages[-1] if self._context.pages else await self._context.new_page()
            )
        for tries_left in range(3, -1, -1):
            try:
                async with asyncio.timeout(30):
                    await self._loaded()
                    sight = (
                        await look(self.page, self._guard.allows)
                        if self._guard.allows(self.page.url)
                        else Sight("about:blank")
                    )
                self._guard.links.update([sight.url], (part.href for part in sight.elements))
                return sight
            except (Error, TimeoutError):  # it moved on while it was being read
                await asyncio.sleep(SETTLE_SECONDS * tries_left)
        raise Problem("the page cannot be read")

    async def do(self, action: BrowserAction, sight: Sight) -> None:
        guard, before = self._guard, set(self._context.pages)
        guard.detour, guard.approved = "", None
        try:
            try:
                await self._do(action, sight)
            except Error:
                if not guard.detour:
                    raise
            for _ in range(3):  # a detour may lead to another
                await self._settle()
                while not guard.held.empty():
                    await guard.release(guard.held.get_nowait())
                    await self._settle()
                self.page = next((p for p in self._context.pages if p not in before), self.page)
                if not (url := guard.detour):
                    break
                guard.detour, guard.acting, guard.approved = "", False, None
                await self._open(url)
        finally:
            guard.acting = False
            while not guard.held.empty():
                await end(guard.held.get_nowait(), False)

    async def _settle(self) -> None:
        """Waits for a slow site's answer too, which may be the next page or a detour."""
        await asyncio.sleep(SETTLE_SECONDS)
        for _ in range(round(2 * LOAD_SECONDS / SETTLE_SECONDS)):
            if not (self._awaited and self._guard.held.empty()):
                return
            await asyncio.sleep(SETTLE_SECONDS)
        self._awaited.clear()

    async def _loaded(self) -> None:
        """A page that never finishes is read as far as it has come."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(LOAD_SECONDS):
                await self.page.wait_for_load_state("domcontentloaded")

    async def _do(self, action: BrowserAction, sight: Sight) -> None:
        guard, pages, text = self._guard, self._context.pages, action.text
        match action.name:
            case "go_to_url" | "open_tab":
                await self._open(whole(text.strip()), new_tab=action.name == "open_tab")
            case "search":
                await self._open(self._terms.search + quote_plus(text), query=text)
            case "go_back":
                await self.page.go_back(wait_until="commit")
            case "switch_tab" | "close_tab":
                if not 1 <= action.index <= len(pages):
                    raise Problem(f"there is no tab {action.index}")
                page = pages[action.index - 1]
                await (page.close() if action.name == "close_tab" else page.bring_to_front())
                self.page = self.page if page.is_closed() else page
            case "next_page" | "previous_page":
                if self._scrolls >= MAX_SCROLLS:
                    raise Problem(
                        f"you have scrolled {MAX_SCROLLS} times; finish with what you have"
                    )
                await sight.scroll(1 if action.name == "next_page" else -1)
                self._scrolls += 1
            case "click":
                part, element = await sight.element(action.index)
                await guard.before_pressing(sight.url, part)
                guard.acting = True
                await element.click(no_wait_after=True)
            case "type" | "select":
                part, element = await sight.element(action.index)
                is_option = action.name == "select"
                if is_option and text not in part.options:
                    raise Problem("that is not one of its options")
                await guard.before_typing(sight.url, part, "" if is_option else text)
                guard.acting = True
                await (
                    element.select_option(index=part.options.index(text))
                    if is_option
                    else element.fill(text)
                )
            case "send_keys":
                await self._press(text.strip(), sight)

    async def _press(self, key: str, sight: Sight) -> None:
        """No letters and no shortcuts: those could type, paste, or pass a warning."""
        if key not in KEYS or not sight.url.startswith("http"):
            raise Problem(f"on a web page, the keys are {', '.join(KEYS)}")
        if key in ("Enter", "Space"):
            if not (focused := next((part for part in sight.elements if part.focused), None)):
                raise Problem("no element in sight has the focus; click one")
            await self._guard.before_pressing(sight.url, focused, enter=key == "Enter")
        self._guard.acting = True
        await self.page.keyboard.press(key)

    async def _open(self, url: str, new_tab: bool = False, query: str = "") -> None:
        url = await self._guard.before_opening(url, query)
        if new_tab and len(self._context.pages) >= MAX_TABS:
            raise Problem(f"{MAX_TABS} tabs are open; close one")
        if new_tab:
            self.page = await self._context.new_page()
        try:
            response = await self.page.goto(url, wait_until="commit")
            await self._loaded()
        except Error as error:
            if self._guard.detour:
                return
            if "ERR_CERT" in error.message or "ERR_SSL" in error.message:
                raise Problem("refused: the browser warns that this site is not secure") from None
            raise
        if response and not response.ok and not self._guard.detour:
            raise Problem(f"the answer was HTTP {response.status}")
