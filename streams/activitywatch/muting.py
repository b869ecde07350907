"""The time that watchers may not speak for: a pause, or our own capture was recording.

They report late, and queue what they could not deliver, so this outlives the process.
"""

from bisect import bisect_right
from datetime import datetime, timedelta

import msgspec

from deskstream.infra.files import replace_durably
from deskstream.schemas.fields import FOREVER, Span
from deskstream.streams.capture.control import Control

MAX_SPANS = 1000
NOTICE = timedelta(seconds=3)
"""Our own capture has run for less than this when it is seen to."""


class Muting:
    def __init__(self, control: Control, own_capture: bool) -> None:
        self._control, self._own_capture = control, own_capture
        self._file = control.folder / "muted.json"
        self.spans: list[Span] = []
        if self._file.exists():
            self.spans = msgspec.json.decode(self._file.read_bytes(), type=list[Span])

    def check(self, now: datetime) -> bool:
        """Whether they are muted now."""
        state = self._control.state().state
        if state in ("recording", "unavailable"):
            self._own_capture = state == "recording"
        muted = self._own_capture or state == "paused"
        if muted != bool(self.spans and self.spans[-1][1] == FOREVER):
            span = (self._since(now), FOREVER) if muted else (self.spans.pop()[0], now)
            self.spans = [*self.spans, span][-MAX_SPANS:]
            replace_durably(self._file, msgspec.json.encode(self.spans))
        return muted

    def covers(self, start: datetime, end: datetime) -> bool:
        index = bisect_right(self.spans, (start, FOREVER))
        return index > 0 and end <= self.spans[index - 1][1]

    def _since(self, now: datetime) -> datetime:
        return self._control.paused_since() or now - NOTICE
