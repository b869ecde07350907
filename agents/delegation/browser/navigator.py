"""Works towards one goal in a browser. Its model sees the task, the goal and the pages."""

import re

import msgspec
from playwright.async_api import Error

from deskstream.agents.delegation.browser.guard import Guard
from deskstream.agents.delegation.browser.sight import Sight, picture_of
from deskstream.agents.delegation.browser.sites import Site, site_of
from deskstream.agents.delegation.browser.tabs import KEYS, MAX_SCROLLS, Tabs, open_tabs
from deskstream.agents.delegation.session import Session
from deskstream.infra.errors import Problem
from deskstream.schemas.delegation import BrowserAction, navigator_reply

MAX_FAILURES = 4
"""In a row."""
HISTORY_SHOWN = 12


async def browse(session: Session, goal: str, start: str, found: list[str]) -> str:
    """What it caches goes into `found` at once, in case the step is cut short."""
    guard = Guard(session)
    try:
        async with open_tabs(guard, session.task.terms) as tabs:
            return await _Navigator(session, guard, tabs, found).run(goal, start)
    except Error as error:
        raise Problem(f"the browser failed: {_cause(error)}") from None


def _cause(error: Error | Problem) -> str:
    return str(error).partition("\n")[0][:300]


class _Navigator:
    def __init__(self, session: Session, guard: Guard, tabs: Tabs, found: list[str]) -> None:
        self._session, self._guard, self._tabs, self._found = session, guard, tabs, found
        self._history: list[str] = []
        self._failures = 0
        self._logins: set[Site] = set()

    async def run(self, goal: str, start: str) -> str:
        session, terms = self._session, self._session.task.terms
        state: dict[str, str] = {}
        if re.fullmatch(r"\S+[.:]\S+", start):
            await self._do([BrowserAction(name="go_to_url", text=start)], Sight(""))
        # One request is left over for the step to record the outcome.
        while session.requests_left > 1 and self._failures < MAX_FAILURES:
            if (sight := await self._tabs.look()).asks_for_login:
                sight = await self._past_login(sight)
            self._history += self._guard.news.values()
            self._guard.news.clear()
            pictured = terms.screenshots and sight.parts
            values = {
                "goal": goal,
                "state": state,
                "sight": sight,
                "tabs": self._tabs.urls(),
                "found": self._found,
                "history": self._history[-HISTORY_SHOWN:],
                "keys": KEYS,
                "max_scrolls": MAX_SCROLLS,
            }
            images = [await picture_of(self._tabs.page, sight)] if pictured else []
            reply = await session.request(
                "navigator", navigator_reply(terms.max_actions), values, images
            )
            state = reply["current_state"]
            if done := await self._do(msgspec.convert(reply["action"], list[BrowserAction]), sight):
                return self._outcome("Succeeded" if done.success else "Failed", done.text)
        return self._outcome("Failed", f"it did not finish. Last: {'; '.join(self._history[-3:])}")

    async def _do(self, actions: list[BrowserAction], sight: Sight) -> BrowserAction | None:
        """Gives the `done` action, if it gets to one."""
        self._failures += not actions
        for number, action in enumerate(actions, 1):
            if action.name == "done":
                return action
            said = " ".join(filter(None, (action.name, str(action.index or ""), action.text[:80])))
            if action.name == "cache_content":
                self._found += [action.text] * (action.text not in self._found)
                continue
            try:
                await self._tabs.do(action, sight)
            except (Error, Problem) as error:
                self._history.append(f"{said}: failed, so try another way. {_cause(error)}")
                self._failures += 1
                break
            self._history.append(f"{said}: done")
            self._failures = 0
            if number < len(actions):
                before, sight = sight, await self._tabs.look()
                if (sight.shape(), sight.above) != (before.shape(), before.above):
                    self._history.append("The page changed, so the later actions were left out")
                    break
        return None

    async def _past_login(self, sight: Sight) -> Sight:
        if (site := site_of(sight.url)) in self._logins:
            return sight
        self._guard.person_drives = shown = self._session.task.terms.show_browser
        try:
            # An earlier yes was about a window that has closed, and its login with it.
            asked = False
            while not asked:
                now = await self._session.confirm(f"login {site}", "login", site, once=shown)
                asked = now or not shown
            self._logins.add(site)
        finally:
            self._guard.person_drives = False
        return await self._tabs.look()

    def _outcome(self, verdict: str, text: str) -> str:
        return "\n".join([f"{verdict}: {text}", *(f"Cached: {one}" for one in self._found)])
