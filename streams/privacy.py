"""What may be recorded about a window. Applied before an event is stored or sent anywhere."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from msgspec.structs import replace

from deskstream.schemas.actions import MAX_TEXT
from deskstream.schemas.events import (
    MAX_TITLE,
    Call,
    Description,
    DirectoryEdit,
    Event,
    Focus,
    Frame,
    PlanEvent,
    Screen,
    Shared,
)
from deskstream.schemas.fields import PRIVATE, Sends
from deskstream.streams.catalogue import BROWSING, app_key, recognise
from deskstream.streams.redaction import redact

_VAULTS = r"1password|bitwarden|vaultwarden|keepass|lastpass|dashlane|enpass|nordpass|proton ?pass"
_SECRET_APP = re.compile(
    rf"{_VAULTS}|\bkeeper|seahorse|kwallet|keychain|qtpass|pinentry|askpass|gcr-prompter|polkit"
    r"|authenticator|authy|tor ?browser|^(?:passwords|secrets|private|密码|钥匙串访问)$"
)
_PRIVATE_TITLE = re.compile(
    r"\bprivate browsing\W*$|[(\[](?:incognito|private|inprivate|inkognito|无痕模式|无痕)[)\]]"
    r"|\binprivate\b|(?:- |new )incognito(?: tab)?(?: -|$)|privater modus|navigation privée"
    r"|navegación privada|隐私浏览|隱私瀏覽|无痕(?:模式|浏览|式)|無痕|プライベートブラウジング",
    re.IGNORECASE,
)
_VAULT_PAGE = re.compile(
    rf"{_VAULTS}|password manager|密码管理|passwords\.google|about:logins", re.I
)
_HELD_BACK: dict[Sends, tuple[type, ...]] = {
    "time": (Screen, Shared, Frame, PlanEvent, Description, Call),
    "text": (Frame,),
    "images": (),
}


class Privacy:
    def __init__(self, exclude: Iterable[str] = ()) -> None:
        self.window = lru_cache(maxsize=4096)(self._window)
        self.exclude(exclude)

    def exclude(self, words: Iterable[str]) -> None:
        self._words = [word.casefold() for word in words]
        self.window.cache_clear()

    def excludes(self, app: str, title: str, url: str = "") -> bool:
        if _SECRET_APP.search(app_key(app)) or _PRIVATE_TITLE.search(title):
            return True
        if _is_private_firefox(app, title):
            return True
        if recognise(app, "").kind in (BROWSING, None) and _VAULT_PAGE.search(f"{title} {url}"):
            return True
        return any(word in f"{app}\n{title}\n{url}".casefold() for word in self._words)

    def clean(self, event: Event) -> bool:
        """Redacts the event in place. False if nothing of it may be kept."""
        if isinstance(event, Focus | Screen):
            event.app, event.title, event.url = self.window(event.app, event.title, event.url)
        elif isinstance(event, Shared):
            event.app, event.title, _ = self.window(event.app, event.title)
        if isinstance(event, Screen | Shared):
            if event.app == PRIVATE:
                return False
            event.text = redact(event.text)[: MAX_TEXT if isinstance(event, Shared) else None]
        return True

    def _window(self, app: str, title: str, url: str = "") -> tuple[str, str, str]:
        if self.excludes(app, title, url):
            return PRIVATE, "", ""
        # The mark can be longer than the secret.
        return app, redact(title)[:MAX_TITLE], redact(url)[:MAX_TITLE]


def allowed_out(events: Iterable[Event], sends: Sends) -> Iterator[Event]:
    """What may leave a desktop. With `time`, nothing that a screen showed or that came of it."""
    for event in events:
        if sends == "time" and isinstance(event, DirectoryEdit) and event.entry.proposed:
            continue
        if sends == "time" and isinstance(event, Focus):
            yield replace(event, title="", url="")
        elif not isinstance(event, _HELD_BACK[sends]):
            yield event


def _is_private_firefox(app: str, title: str) -> bool:
    """In every language, only a private window has more in its title's end than the brand."""
    brand = "Mozilla Firefox"
    is_firefox = "firefox" in app.lower() or app == "Navigator"
    return is_firefox and brand in title and re.split(" [-—–] ", title)[-1] != brand
