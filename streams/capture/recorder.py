"""The capture loop: sample → exclude → hash → read changed text → redact → spool."""

import logging
import sys
import threading
import time
from collections import deque
from contextlib import closing
from datetime import UTC, datetime, timedelta

import xxhash

from deskstream.infra.errors import Problem, Unavailable
from deskstream.infra.settings import Settings, load_settings
from deskstream.schemas.answers import CaptureState
from deskstream.schemas.events import Frame, Screen
from deskstream.schemas.fields import PRIVATE, utc_now
from deskstream.streams.capture.control import Control
from deskstream.streams.capture.desktop import Desktop, Sample
from deskstream.streams.capture.incognito import IncognitoCheck
from deskstream.streams.capture.keyframes import Keyframes
from deskstream.streams.capture.reader import Reader
from deskstream.streams.capture.tracker import Moment, Source, Tracker
from deskstream.streams.privacy import Privacy

FLUSH_SECONDS = 30
"""Every zone's 2-minute boundaries fall on a multiple of this."""
KNOWN_FRAMES = 8
"""A blinking cursor goes back and forth between frames that were already seen."""
RECONNECT_SECONDS = 10

log = logging.getLogger(__name__)


def open_desktop() -> Desktop:
    if sys.platform != "linux":
        raise Unavailable("capture runs only on Linux with X11; `ingest` works everywhere")
    from deskstream.streams.capture.x11 import X11

    return X11()


class Recorder:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._control = Control(settings)
        self._privacy = Privacy(settings.exclude)
        source = Source(user=settings.user, device=self._control.device(), timezone=settings.zone())
        self._tracker = Tracker(source, settings.language)
        self._config_changed = 0
        self._known: deque[str] = deque(maxlen=KNOWN_FRAMES)
        self._state = CaptureState("stopped", utc_now())

    def run(self, stop: threading.Event) -> None:
        with closing(Reader(self._privacy, Keyframes(self._settings), self._emit)) as reader:
            try:
                while not stop.is_set():
                    try:
                        with closing(open_desktop()) as desktop:
                            self._record(desktop, reader, stop)
                    except Unavailable as problem:
                        self._tracker.stop()
                        self._become(CaptureState("unavailable", utc_now(), self._explain(problem)))
                        self._flush()
                        stop.wait(RECONNECT_SECONDS)
            finally:
                self._become(CaptureState("stopped", utc_now()))

    def _record(self, desktop: Desktop, reader: Reader, stop: threading.Event) -> None:
        incognito = IncognitoCheck(desktop, reader)
        flushed = time.time() // FLUSH_SECONDS
        while not stop.wait(1.005 - time.time() % 1):
            now = datetime.now(UTC).replace(microsecond=0)
            incognito.forget_closed_windows()
            self._follow_exclusions()
            if self._control.paused():
                self._tracker.stop()
                self._become(CaptureState("paused", now))
            else:
                sample = desktop.sample()
                app, title, _ = self._privacy.window(sample.app, sample.title)
                if incognito.may_be_private(sample):
                    app, title = PRIVATE, ""
                last_input = now - timedelta(seconds=int(sample.idle_seconds))
                changed = None
                if app != PRIVATE and not sample.locked:
                    changed = self._look(desktop, reader, sample)
                self._tracker.observe(Moment(now, app, title, last_input, sample.locked, changed))
                self._become(CaptureState("recording", now))
            if flushed != (flushed := now.timestamp() // FLUSH_SECONDS):
                self._flush()

    def _look(self, desktop: Desktop, reader: Reader, sample: Sample) -> bool | None:
        """Whether the window's pixels changed. If so, they go to the reader."""
        frame = desktop.grab(sample)
        if frame is None:
            return None
        frame_id = xxhash.xxh3_64_hexdigest(frame.pixels.data)
        if frame_id in self._known:
            return False
        self._known.append(frame_id)
        membership = self._settings.membership
        if not (self._tracker.away or (membership and membership.sends == "time")):
            screen = Screen(
                **self._tracker.source,
                at=utc_now(),
                app=sample.app,
                title=sample.title,
                text="",
                frame_id=frame_id,
            )
            reader.offer(sample.window, screen, frame.pixels)
        return True

    def _explain(self, problem: Unavailable) -> str:
        watchers = self._settings.activitywatch_port
        return f"{problem}; ActivityWatch's watchers are recorded" if watchers else str(problem)

    def _follow_exclusions(self) -> None:
        """Somebody who adds a word expects it to hold at once."""
        file = self._settings.home / "config.yaml"
        if file.exists() and (changed := file.stat().st_mtime_ns) != self._config_changed:
            self._config_changed = changed
            try:
                self._privacy.exclude(load_settings().exclude)
            except Problem as problem:
                log.warning("The earlier exclusions stay: %s", problem)

    def _emit(self, event: Screen | Frame) -> None:
        self._control.spool.put([event])
        self._state.last_text_at = event.at

    def _become(self, state: CaptureState) -> None:
        if (state.state, state.detail) != (self._state.state, self._state.detail):
            log.info("Capture is %s%s", state.state, state.detail and f": {state.detail}")
            state.last_text_at, self._state = self._state.last_text_at, state
            self._flush()

    def _flush(self) -> None:
        self._tracker.source["timezone"] = self._settings.zone()
        self._control.spool.put(self._tracker.take())
        self._state.at = utc_now()
        self._control.announce(self._state)
