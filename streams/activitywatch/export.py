"""The files that ActivityWatch exports."""

import codecs
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import IO

import msgspec
from msgspec import Raw, Struct

from deskstream.infra.errors import Problem
from deskstream.infra.settings import Settings
from deskstream.schemas.events import Event, Refused
from deskstream.schemas.fields import utc_now
from deskstream.streams.activitywatch.buckets import (
    AFK,
    NEEDED_FIELD,
    WINDOW,
    Bucket,
    Data,
    decode,
    to_reading,
)
from deskstream.streams.activitywatch.convert import Context, as_event, newest_in, stretches
from deskstream.streams.intake import refusal
from deskstream.streams.privacy import Privacy

MAX_EXPORT_BYTES = 2 << 30
HEAD_BYTES = 64 << 10

_EXPORT_KEY = re.compile(rb'"(?:buckets|events)"\s*:\s*[{\[]')
_OWN_TYPE = re.compile(rb'"type"\s*:\s*"(?:focus|idle|screen|label)"')


class _Bucket(Struct):
    id: str = ""
    type: str | None = None
    hostname: str | None = None
    events: list[Raw] | None = None


class _Export(_Bucket):
    """With no `buckets`, the file is itself one."""

    buckets: dict[str, _Bucket] | list[_Bucket] | None = None


def is_export(file: IO[bytes]) -> bool:
    """Tells an export from JSON Lines by how it starts."""
    head = file.read(HEAD_BYTES).removeprefix(codecs.BOM_UTF8).lstrip()
    file.seek(0)
    if (line := head.partition(b"\n")[0].rstrip()).endswith(b"}"):
        head = line
    return head.startswith(b"{") and bool(_EXPORT_KEY.search(head)) and not _OWN_TYPE.search(head)


class Exports:
    """Files are converted together, since one may say which of another's windows were private."""

    def __init__(self, settings: Settings, user: str, timezone: str | None) -> None:
        self._settings, self._user, self._timezone = settings, user, timezone
        self._hosts: defaultdict[str, list[Bucket]] = defaultdict(list)
        self._known: dict[Data, Data] = {}
        self.files = 0
        self.unread: set[str] = set()
        """The types of the buckets that had events, and were left out."""

    def add(self, file: IO[bytes], name: str) -> Iterator[Refused]:
        """Yields a refusal for each bad event."""
        self._timezone = self._timezone or self._settings.zone()
        now = utc_now()
        for bucket_id, found in _buckets(file, name):
            if found.type not in NEEDED_FIELD:
                if found.events:
                    self.unread.add(f"{found.type!r:.60}")
                continue
            bucket = Bucket(bucket_id, found.type)
            self._hosts[(found.hostname or "unknown")[:200]].append(bucket)
            for index, event in enumerate(found.events or ()):
                try:
                    start, end, data = to_reading(event, bucket.type, now)
                except Problem as problem:
                    # No excerpt: the event may be of an excluded window.
                    yield refusal(self._user, f"{name}:{bucket_id[:200]}[{index}]", b"", problem)
                else:
                    bucket.readings.append((start, end, self._known.setdefault(data, data)))
        self.files += 1

    def devices(self) -> list[str]:
        """The hosts that measured time."""
        return [
            host
            for host, buckets in self._hosts.items()
            if any(bucket.readings and bucket.type in (WINDOW, AFK) for bucket in buckets)
        ]

    def events(self) -> Iterator[Event]:
        privacy, devices = Privacy(self._settings.exclude), self.devices()
        # A browser's extension often does not know its host.
        strays = [b for host, some in self._hosts.items() if host not in devices for b in some]
        for device in devices:
            buckets, now = self._hosts[device] + strays, utc_now()
            context = Context(buckets, privacy, newest_in(self._hosts[device]))
            source = {
                "user": self._user,
                "device": device,
                "timezone": self._timezone,
                "language": self._settings.language,
            }
            for stretch in stretches(buckets, context, live=False):
                try:
                    yield as_event(stretch, source, privacy, now)
                except Problem as problem:
                    yield refusal(self._user, f"{device} at {stretch[0]}", b"", problem)


def _buckets(file: IO[bytes], name: str) -> list[tuple[str, _Bucket]]:
    if file.seek(0, 2) > MAX_EXPORT_BYTES:
        raise Problem(
            f"{name}: over the limit of {MAX_EXPORT_BYTES:,} bytes; export one bucket at a time"
        )
    file.seek(0)
    if file.read(len(codecs.BOM_UTF8)) != codecs.BOM_UTF8:
        file.seek(0)
    try:
        export = decode(msgspec.json.Decoder(_Export), file.read())
    except Problem as problem:
        raise Problem(
            f"{name}: not a whole ActivityWatch export ({problem}); export it again"
        ) from None
    if isinstance(export.buckets, dict):
        return list(export.buckets.items())
    return [(b.id, b) for b in ([export] if export.buckets is None else export.buckets)]
