"""Events as JSON Lines, one object to a line."""

import codecs
import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import IO, Any

from deskstream.infra.errors import Problem
from deskstream.infra.settings import Settings
from deskstream.infra.zones import zone_named
from deskstream.schemas.events import (
    Event,
    Frame,
    Interpreted,
    Label,
    Rebuild,
    Refused,
    Replay,
    Retried,
    Ruling,
    Screen,
)
from deskstream.schemas.fields import utc_now
from deskstream.streams.intake import MAX_LINE_BYTES, TYPES, checked, read_fields, refusal, to_event
from deskstream.streams.privacy import Privacy

IMPORTABLE = {
    tag: kind
    for tag, kind in TYPES.items()
    if not issubclass(kind, Ruling | Replay | Rebuild | Retried | Refused)
}
"""What happened, and nothing that gives an order."""


@dataclass
class Importer:
    """`user` and `timezone` fill in for lines that have none."""

    settings: Settings
    user: str
    timezone: str | None = None
    rename: bool = False
    """Every line is `user`'s, whomever it names."""

    def read(self, file: IO[bytes], name: str) -> Iterator[Event]:
        """Yields a `Refused` for each bad line."""
        privacy = Privacy(self.settings.exclude)
        excluded: set[tuple[str, str, datetime]] = set()
        for number, line in enumerate(_lines(file, name), 1):
            if line.isspace() or not line:
                continue
            fields: dict[str, Any] = {}
            try:
                fields = read_fields(line)
                event = to_event(self._completed(fields), utc_now(), IMPORTABLE)
                if not privacy.clean(event):
                    if isinstance(event, Screen):
                        excluded.add((event.user, event.device, event.at))
                    continue
                # These have no title to be known by. An export puts pictures after screens.
                if isinstance(event, Frame | Interpreted) and (
                    (event.user, event.device, event.at) in excluded
                    or privacy.excludes(event.app, "")
                ):
                    continue
                if len(line) > MAX_LINE_BYTES // 4:
                    checked(event)  # defaults and redaction marks may have taken it over the limit
            except Problem as problem:
                event = self._refusal(fields, f"{name}:{number}", problem)
            yield event

    def labels(self, file: IO[bytes]) -> Iterator[Label]:
        """Only the good labels, without parsing the lines that cannot be one."""
        for line in _lines(file, ""):
            if b'"label"' in line or rb"\u006" in line:  # JSON may escape the word's letters
                with contextlib.suppress(Problem):
                    event = to_event(self._completed(read_fields(line)), utc_now(), IMPORTABLE)
                    if isinstance(event, Label):
                        yield event

    def _completed(self, fields: dict[str, Any]) -> dict[str, Any]:
        user = None if self.rename else fields.get("user")
        fields["user"] = (user.strip() if isinstance(user, str) else user) or self.user
        if fields.get("device") is None:
            fields["device"] = "imported"
        if fields.get("timezone") is None:
            fields["timezone"] = self.timezone or self._own_zone_if_it_fits(fields)
        return fields

    def _own_zone_if_it_fits(self, fields: dict[str, Any]) -> str | None:
        try:
            time = datetime.fromisoformat(fields.get("start") or fields["at"])
            own_offset = time.astimezone(zone_named(self._own_zone)).utcoffset()
        except (KeyError, TypeError, ValueError, OverflowError):
            return None
        if time.tzinfo is None or fields.get("type") == "label":
            return None
        if time.utcoffset() and time.utcoffset() != own_offset:
            raise Problem(
                f"no `timezone`, and the offset is not that of {self._own_zone};"
                " add `timezone` or pass --timezone"
            )
        return self._own_zone

    @cached_property
    def _own_zone(self) -> str:
        return self.settings.zone()

    def _refusal(self, fields: dict[str, Any], source: str, problem: Problem) -> Refused:
        owner = fields.get("user")
        if not isinstance(owner, str) or not 0 < len(owner) <= 200:
            owner = self.user
        # No excerpt: the line may be of an excluded window, and the person still has the file.
        return refusal(owner, source, b"", problem)


def _lines(file: IO[bytes], name: str) -> Iterator[bytes]:
    """Holds no more of an oversized line than it takes to see that it is one."""
    line = file.readline(MAX_LINE_BYTES + 1).removeprefix(codecs.BOM_UTF8)
    if b"\0" in line[:64]:
        raise Problem(f"{name}: not UTF-8 text; unpack it, or save it as UTF-8")
    if line.strip() == b"[" or line.lstrip().startswith(b"[{"):
        raise Problem(f"{name}: a JSON array; write one object to a line, as `jq -c '.[]'` does")
    while line:
        rest = line
        while rest and not rest.endswith(b"\n"):
            rest = file.readline(MAX_LINE_BYTES)
        yield line.removeprefix(codecs.BOM_UTF8)
        line = file.readline(MAX_LINE_BYTES + 1)
