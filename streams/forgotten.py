"""What forget markers leave of events. Every way into the archive, and out of it, passes here."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from deskstream.infra.files import replace_durably
from deskstream.infra.settings import Settings
from deskstream.schemas.actions import Source
from deskstream.schemas.events import (
    CardEvent,
    Delegated,
    Description,
    DirectoryEdit,
    Event,
    Focus,
    Forget,
    Frame,
    Idle,
    Interpreted,
    Label,
    Manual,
    Planned,
    Refused,
    Revoked,
    Screen,
    Shared,
    Shown,
    TeamTasks,
)
from deskstream.schemas.fields import EPOCH, HOUR, LENGTH, TICK
from deskstream.streams.archive import stamp
from deskstream.streams.catalogue import app_key

ECHO = 2
"""A prompt shows so many earlier summaries, and so its reply may repeat them."""

E = TypeVar("E", bound=Event)


class Forgotten:
    def __init__(self, markers: Iterable[Forget] = ()) -> None:
        self._markers: defaultdict[str, dict[int, Forget]] = defaultdict(dict)
        self.add(markers)

    def add(self, markers: Iterable[Forget]) -> None:
        for marker in markers:
            self._markers[marker.user].setdefault(marker.id, marker)

    def kept(self, events: Sequence[E]) -> Sequence[E]:
        """A span that lies partly in a forgotten period comes back as the pieces outside it."""
        if not self._markers:
            return events
        kept: list[E] = []
        for event in events:
            pieces = [event]
            if event.user in self._markers:
                for marker in self._markers[event.user].values():
                    pieces = [piece for whole in pieces for piece in _left(whole, marker)]
            kept += pieces
        return kept


def is_app(app: str, marker: Forget) -> bool:
    return not marker.app or app_key(app) == app_key(marker.app)


def _left(event: E, marker: Forget) -> Iterator[E]:
    if isinstance(event, Focus | Idle | Label | Manual):
        hit = is_app(event.app, marker) if isinstance(event, Focus) else not marker.app
        # A correction made afterwards is the person's own new word.
        hit = hit and getattr(event, "at", EPOCH) <= marker.at
        if hit and event.start < marker.end and marker.start <= max(event.start, event.end):
            for start, end in (event.start, marker.start), (marker.end, event.end):
                if start < end:
                    piece = replace(event, start=start, end=end)
                    stamp([piece], event.arrived)
                    yield piece
            return
    elif _is_forgotten(event, marker):
        return
    yield event


def _is_forgotten(event: Event, marker: Forget) -> bool:
    if isinstance(event, Forget | Revoked | TeamTasks | Refused):
        return False
    if isinstance(event, Screen | Frame | Shared):
        return marker.start <= event.at < marker.end and is_app(event.app, marker)
    if isinstance(event, Delegated):
        return marker.start <= event.at < marker.end and not marker.app
    if isinstance(event, Interpreted):
        own = Shown(event.at, event.at + TICK, (event.app,))
        return _covers(marker, own) or (
            event.made <= marker.at and _covers(marker, event.shown or own)
        )
    if isinstance(event, Planned) and any(_covers(marker, seen) for seen in event.revised_by):
        return True
    if isinstance(event, Planned | CardEvent):
        source = event.source or Source()
        if source.type == "summary":
            return marker.start < event.at < marker.end + HOUR and event.made <= marker.at
        return marker.start <= event.at < marker.end and is_app(source.app_package, marker)
    if getattr(event, "at", EPOCH) > marker.at:
        return False
    if shown := _shown_to_model(event):
        return _covers(marker, shown)
    return marker.person


def _covers(marker: Forget, shown: Shown) -> bool:
    of_app = not shown.apps or any(is_app(app, marker) for app in shown.apps)
    return of_app and shown.start < marker.end and marker.start < shown.end


def _shown_to_model(event: Event) -> Shown | None:
    """None unless a model wrote the event."""
    if isinstance(event, Description):
        return event.shown or Shown(event.start - ECHO * LENGTH[event.level], event.end)
    if isinstance(event, DirectoryEdit) and event.entry.proposed:
        return event.shown or Shown(EPOCH, event.at + TICK)
    return None


def markers_file(settings: Settings) -> Path:
    return settings.home / "forgotten.jsonl"


def remember(file: Path, markers: Sequence[Forget]) -> None:
    """Keeps markers beside the store, so that they outlive it."""
    known = {marker.id: marker for marker in (*remembered(file), *markers)}
    replace_durably(file, msgspec.json.Encoder().encode_lines(known.values()))


def remembered(file: Path) -> list[Forget]:
    return msgspec.json.Decoder(Forget).decode_lines(file.read_bytes()) if file.exists() else []
