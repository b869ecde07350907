"""What may be recorded about a window. Applied before an event is stored or sent anywhere."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from msgspec.structs import replace

from deskstream.infra.settings import EXCLUSION_KINDS, read_exclusion
from deskstream.schemas.actions import MAX_TEXT
from deskstream.schemas.events import (
    MAX_TITLE,
    Call,
    Delegated,
    Description,
    DirectoryEdit,
    Event,
    Focus,
    Frame,
    Interpreted,
    PlanEvent,
    Screen,
    Shared,
)
from deskstream.schemas.fields import PRIVATE, Sends
from deskstream.streams import private_defaults
from deskstream.streams.addresses import Address, addresses_in
from deskstream.streams.catalogue import BROWSING, app_key, recognise
from deskstream.streams.redaction import redact

_BROWSER = re.compile(
    r"browser|浏览器|瀏覽器|chrom(?:e|ium)|firefox|waterfox|floorp|thorium|^360se"
)
_DEFAULT_URLS = [Address.of(url) for url in private_defaults.ADDRESSES.split()]
_HELD_BACK: dict[Sends, tuple[type, ...]] = {
    "time": (Screen, Shared, Frame, PlanEvent, Description, Interpreted, Call, Delegated),
    "text": (Frame,),
    "images": (),
}


class Privacy:
    def __init__(self, exclude: Iterable[str] = ()) -> None:
        self._entries: tuple[str, ...] | None = None
        self.exclude(exclude)

    def exclude(self, words: Iterable[str]) -> bool:
        """Each is a plain word, or starts with `app:`, `title:` or `url:`. True if they are new."""
        if (words := tuple(words)) == self._entries:
            return False
        self._entries = words
        entries = [(kind, text.casefold()) for kind, text in map(read_exclusion, words) if text]
        self._words, self._apps, self._titles, urls = (
            [text for kind, text in entries if kind == wanted] for wanted in ("", *EXCLUSION_KINDS)
        )
        self._urls = [Address.of(url) for url in urls]
        # A new cache, since another thread may be about to put an old answer in the last.
        self.window = lru_cache(maxsize=4096)(self._window)
        return True

    @property
    def has_urls(self) -> bool:
        """Whether the person has set any `url:` entry."""
        return bool(self._urls)

    def excludes(self, app: str, title: str, url: str = "") -> bool:
        if private_defaults.is_private(app, title, url):
            return True
        if url:
            address = Address.of(url)
            if any(rule.covers(address) for rule in (*self._urls, *_DEFAULT_URLS)):
                return True
        return (
            any(name in app.casefold() or app_key(name) == app_key(app) for name in self._apps)
            or any(words in title.casefold() for words in self._titles)
            or any(word in f"{app}\n{title}\n{url}".casefold() for word in self._words)
        )

    def excludes_page(self, app: str, lines: Sequence[str]) -> bool:
        """`lines` are what OCR read at the top of a window, where a browser shows the address."""
        if recognise(app, "").kind is not BROWSING and not _BROWSER.search(app.lower()):
            return False
        rules = (*self._urls, *_DEFAULT_URLS)
        return any(rule.may_cover(read) for read in addresses_in(lines) for rule in rules)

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
        if isinstance(event, Screen):
            for shape in event.shapes:
                # A secret is known by its neighbours, so only what the whole text kept stays.
                shape.text, shape.label = (
                    t if t in event.text else "" for t in (shape.text, shape.label)
                )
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
            yield replace(event, title="", url="", inputs=None)
        elif not isinstance(event, _HELD_BACK[sends]):
            yield event
