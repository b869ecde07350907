"""Decides what the browser may open, type, press and send. No word of the model's is trusted."""

import asyncio
import contextlib
import re
from collections.abc import Callable, Iterable
from urllib.parse import parse_qsl, urldefrag, urlsplit

import xxhash
from playwright.async_api import Dialog, Error, Request, Route

from deskstream.agents.delegation.browser.gate import Gate
from deskstream.agents.delegation.browser.sight import Form, Part
from deskstream.agents.delegation.browser.sites import (
    addresses_in,
    allowed_sites,
    same_address,
    site_of,
)
from deskstream.agents.delegation.session import Session
from deskstream.agents.delegation.task_file import one_line
from deskstream.infra.errors import Problem
from deskstream.infra.settings import Settings

LEAST_QUOTE = 3
MAX_SHOWN = 2000
MAX_VALUE = 300

_DESTRUCTIVE = re.compile(
    r"\b(?:delete|remove|destroy|erase|discard|cancel|unsubscribe|deactivate|revoke|reset|archive"
    r"|buy|pay|purchase|checkout|order now|place order|transfer"
    r"|send|submit|publish|confirm|approve|merge)(?![a-z])"
    r"|删除|移除|清空|取消|注销|退订|购买|支付|付款|下单|转账|发送|提交|发布|确认|批准",
    re.I,
)


def _own_ports(settings: Settings) -> set[int]:
    served, team = settings.folder("state") / "port", settings.server or settings.membership
    places = settings.metrics, settings.kafka, settings.clickhouse, team.api if team else ""
    ports = [*re.findall(r"(?:^|:)(\d+)(?=$|[,/])", ",".join(places))]
    ports += [served.read_text()] if served.exists() else []
    return {*map(int, ports), settings.port, settings.activitywatch_port} - {0}


def _key(kind: str, *parts: object) -> str:
    return f"{kind} {xxhash.xxh3_128_hexdigest(repr(parts).encode())}"


class Guard:
    def __init__(self, session: Session) -> None:
        self._session, self._own_ports = session, _own_ports(session.settings)
        self.gate = Gate(lambda: allowed_sites(session.task), self._own_ports)
        self.links: set[str] = set()
        """Addresses that pages gave, which therefore hold nothing of the person's."""
        self.acting = self.person_drives = False
        self.approved: Callable[[Request], bool] | None = None
        """Knows the one request that the person's last yes was about."""
        self.news: dict[str, str] = {}
        """What happened that the model cannot see: the latest of each kind."""
        self._pressed = ""
        self._doubted: set[str] = set()
        """The presses after which the page itself asked whether one is sure."""
        self.detour = ""
        """Where a page tried to go, outside the allowed sites."""
        self.held: asyncio.Queue[Route] = asyncio.Queue()
        """Requests that would change something, until the person has been asked."""

    def allows(self, url: str) -> bool:
        try:
            return any(own.covers(site_of(url)) for own in allowed_sites(self._session.task))
        except Problem:
            return False

    async def before_opening(self, url: str, query: str = "") -> str:
        """Gives the address to open. `query` is the part of a search's that the model wrote."""
        site, task = site_of(url), self._session.task
        if site.port in self._own_ports:
            raise Problem("refused: that is deskstream's own port")
        if len(url) > MAX_SHOWN:
            raise Problem(f"the address is over the limit of {MAX_SHOWN:,} characters")
        known = (*addresses_in(task.own_words()), *self.links)
        parts, is_home = urlsplit(url), site in allowed_sites(task)
        bare = is_home and parts.path in ("", "/") and not (parts.query or parts.fragment)
        twin = url if url in known else next((own for own in known if same_address(url, own)), "")
        if twin:  # spelt as it was given, since escapes and slashes could carry a message
            url = f"{parts.scheme}://{twin.partition('://')[2]}"
        given = bare or self._is_quote(query) or bool(twin)
        if not self.allows(url):
            await self._session.confirm(f"site {site}", "site", url)
            shown = [ask.text for ask in self._session.task.asks if ask.permit == f"site {site}"]
            given = given or any(f" {url}{mark}" in text for text in shown for mark in "?？")
        if not given:
            await self._session.confirm(_key("address", url), "address", url)
        return url

    async def before_typing(self, url: str, part: Part, text: str) -> None:
        """A page reads each letter as it is typed, so typing is sending."""
        if part.is_secret or part.type == "file":
            raise Problem("refused: password, payment and file fields are never filled")
        if not part.editable:  # the words would go to the field that it labels, unchecked
            raise Problem("that is not a field; click it instead")
        if text and not self._is_quote(text):
            site = site_of(url)
            await self._session.confirm(_key("type", site, text), "type", text, part.text, site)

    async def before_pressing(self, url: str, part: Part, enter: bool = False) -> None:
        if part.type == "file":
            raise Problem("refused: files are never uploaded")
        place = urlsplit(url)._replace(query="", fragment="").geturl()
        self._pressed = key = _key("press", place, part.text, part.href)
        words = f"{part.text} {part.href.partition('//')[2].partition('/')[2]}"
        if (form := part.form) and (enter or part.type in ("submit", "image")):
            if form.has_password:
                raise Problem("refused: a form with a password in it is never sent")
            fields = ", ".join(f"{name}={_shown(value, MAX_VALUE)}" for name, value in form.fields)
            shown = _shown(f"{form.action} {fields}")
            key = _key("submit", place, part.text, form)
            await self._session.confirm(key, "submit", part.text, place, shown, once=True)
            self.approved = lambda request: _sends(request, form)
        elif key in self._doubted or _DESTRUCTIVE.search(words):
            await self._session.confirm(key, "press", part.text, place, once=True)
            self.approved = lambda request: site_of(request.url) == site_of(url)

    async def release(self, route: Route) -> None:
        request, allowed = route.request, False
        body = (request.post_data_buffer or b"").decode(errors="replace")
        try:
            key = _key("send", request.method, request.url, body)
            await self._session.confirm(
                key, "send", _shown(request.url), _shown(f"{request.method} {body}"), once=True
            )
            allowed = True
        finally:
            await end(route, allowed)

    async def on_route(self, route: Route) -> None:
        request = route.request
        reads, allowed = request.method in ("GET", "HEAD", "OPTIONS"), self.allows(request.url)
        if self.person_drives or (reads and not (allowed or request.is_navigation_request())):
            self._supply(request.url)
            await end(route, True)
        elif reads or request.resource_type == "ping":
            await end(route, reads and allowed)
        elif allowed and self.approved and self.approved(request):
            self.approved = None
            await end(route, True)
        elif allowed and self.acting:
            self.held.put_nowait(route)
        else:
            self.news["request"] = f"Not sent: the page's {request.method} to {request.url[:100]}"
            await end(route, False)

    def on_request(self, request: Request) -> None:
        """Unlike a route, this hears of redirects."""
        leaves = request.is_navigation_request() and request.method == "GET"
        if leaves and not self.allows(request.url) and _is_top(request):
            self.detour = request.url
            self.links.add(request.url)

    async def on_dialog(self, dialog: Dialog) -> None:
        accepts = bool(self.approved) or self.person_drives or dialog.type == "beforeunload"
        self.news["dialog"] = f"The page said: {dialog.message[:300]}"
        if dialog.type == "confirm" and not accepts:
            self._doubted.add(self._pressed)
            self.news["dialog"] += " (Cancelled. Press it again to have the person asked.)"
        with contextlib.suppress(Error):
            await (dialog.accept() if accepts else dialog.dismiss())

    def _supply(self, url: str) -> None:
        try:
            self.gate.suppliers.add(site_of(url))
        except Problem:
            return

    def _is_quote(self, text: str) -> bool:
        """Whether it is the person's own words. Single letters, or odd spaces or capitals, could
        spell anything."""
        words = one_line(self._session.task.own_words())
        spellings = words, words.lower(), words.title()
        return len(text.encode()) >= LEAST_QUOTE and any(text in own for own in spellings)


async def end(route: Route, allowed: bool) -> None:
    """A refusal shows no error page, so the last one stays."""
    with contextlib.suppress(Error):  # its tab has closed
        await (route.continue_() if allowed else route.abort("aborted"))


def _sends(request: Request, form: Form) -> bool:
    """A script may change a form as it goes, or send something else in its place."""

    def plain(fields: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
        return [(name, value.replace("\r\n", "\n")) for name, value in fields]

    body = (request.post_data_buffer or b"").decode(errors="replace")
    sent = plain(parse_qsl(body, keep_blank_values=True))
    return request.url == urldefrag(form.action).url and sent == plain(form.fields)


def _is_top(request: Request) -> bool:
    try:
        return request.frame.parent_frame is None
    except Error:  # a new tab has no frame yet
        return True


def _shown(text: str, most: int = MAX_SHOWN) -> str:
    return text.strip()[:most] + "…" * (len(text) > most)
