"""The capture loop: sample → exclude → look when a trigger says so → read → redact → spool."""

import logging
import threading
import time
import traceback
from collections import deque
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta
from functools import partial

import xxhash

from deskstream.infra.errors import Problem
from deskstream.infra.settings import Settings
from deskstream.schemas.answers import CaptureState
from deskstream.schemas.events import Event, Screen
from deskstream.schemas.fields import PRIVATE, utc_now
from deskstream.streams.capture import framing
from deskstream.streams.capture.browsers import Browsers
from deskstream.streams.capture.control import Control
from deskstream.streams.capture.desktop import Desktop, NoPixels, Sample
from deskstream.streams.capture.platforms import open_desktop
from deskstream.streams.capture.reader import Reader
from deskstream.streams.capture.snap import Snap
from deskstream.streams.capture.tracker import Moment, Source, Tracker
from deskstream.streams.capture.triggers import Triggers
from deskstream.streams.privacy import Privacy

FLUSH_SECONDS = 30
"""Every zone's 2-minute boundaries fall on a multiple of this."""
LIST_SECONDS = 5
KNOWN_FRAMES = 4
"""A blinking cursor goes back and forth between frames that were already seen."""
RECONNECT_SECONDS = 10

log = logging.getLogger(__name__)


class Recorder:
    def __init__(self, settings: Settings, control: Control) -> None:
        self._settings, self._control = settings, control
        self._privacy = Privacy(settings.exclude)
        source = Source(user=settings.user, device=control.device(), timezone=settings.zone())
        self._tracker, self._triggers = Tracker(source, settings.language), Triggers()
        self._reader = Reader(settings, self._privacy, self._emit)
        self._browsers = Browsers(self._privacy, self._reader)
        self._snap = Snap(
            source, self._privacy, self._reader, self._browsers, self._is_watching, self._emit
        )
        self._reads = not (settings.membership and settings.membership.sends == "time")
        self._seen: deque[str] = deque(maxlen=KNOWN_FRAMES)
        self._read: deque[str] = deque(maxlen=KNOWN_FRAMES)
        self._still, self._locked, self._no_pixels = False, False, ""
        self._state = CaptureState("stopped", utc_now())

    def run(self, stop: threading.Event) -> None:
        try:
            while not stop.is_set():
                try:
                    with closing(open_desktop(self._settings.hotkey)) as desktop:
                        self._record(desktop, stop)
                except Exception as problem:  # one odd window must not end capture, or `up`
                    self._tracker.stop()
                    self._become(CaptureState("unavailable", utc_now(), self._explain(problem)))
                    self._flush()
                    stop.wait(RECONNECT_SECONDS)
        finally:
            self._become(CaptureState("stopped", utc_now()))  # first, since a reading can be long
            self._reader.close()

    def _record(self, desktop: Desktop, stop: threading.Event) -> None:
        flushed, focused = time.time() // FLUSH_SECONDS, 0
        while not stop.wait(1.005 - time.time() % 1):
            now, sample = datetime.now(UTC).replace(microsecond=0), desktop.sample()
            if focused != (focused := sample.window.id) or now.second % LIST_SECONDS == 0:
                self._triggers.notice_apps(windows := desktop.open_windows())
                self._browsers.keep_only(windows)
            if self._privacy.exclude(self._control.limits.current().exclude):
                self._browsers.forget_pages()
            if why := self._control.why_paused():
                self._tracker.stop()
                self._triggers.hold()
                self._become(CaptureState("paused", now, why))
            else:
                self._observe(desktop, sample, now)
                parts = self._reader, self._control.spool, self._control.limits
                faults = self._no_pixels, *(part.problem for part in parts)
                warnings = [*desktop.warnings, *filter(None, faults)]
                self._become(CaptureState("recording", now, warnings=warnings))
            if flushed != (flushed := now.timestamp() // FLUSH_SECONDS):
                self._flush()

    def _observe(self, desktop: Desktop, sample: Sample, now: datetime) -> None:
        window, changed, self._locked = sample.window, None, sample.locked
        app, title, _ = self._privacy.window(window.app, window.title)
        verdict = app == PRIVATE or self._browsers.verdict(window)
        try:
            if verdict is False and not sample.locked:
                changed = self._look(desktop, sample)
            else:
                app, title, self._still = PRIVATE, "", False
                self._triggers.hold()
                if verdict is None and not (sample.locked or self._tracker.away):
                    self._browsers.look_at(desktop, window)
        except NoPixels as problem:
            self._no_pixels, self._still = str(problem), False
            self._triggers.looked(changed=False, read=False)
        if sample.hotkey and self._reads and not sample.locked:
            self._snap.start()
        last_input = now - timedelta(seconds=int(sample.idle_seconds))
        facts = sample.locked, changed, sample.inputs, sample.in_call, sample.blind
        self._tracker.observe(Moment(now, app, title, last_input, *facts))

    def _look(self, desktop: Desktop, sample: Sample) -> bool | None:
        """Whether the pixels changed, if that is known. New ones go to the reader."""
        window, triggers = sample.window, self._triggers
        if not triggers.is_due(sample):
            self._still &= sample.idle_seconds >= 1 and triggers.cause == "timer"
            return False if self._still else None
        if self._settings.area == "screen":
            picture = framing.of_region(desktop, None, window, self._browsers.may_show)
        else:
            picture = framing.of_window(desktop, window)
        self._no_pixels, self._still = "", False
        if not picture:
            return None
        frame_id = xxhash.xxh3_64_hexdigest(picture.pixels.data)
        self._still = frame_id in self._seen
        if not self._still:
            self._seen.append(frame_id)
        wanted = triggers.cause != "timer" or frame_id not in self._read
        wanted = wanted and self._reads
        # The tracker hears of a return only after this look, so its trigger has to wait.
        if wanted and self._reader.ready and not self._tracker.away:
            wanted, pointer = False, desktop.pointer()
            self._read.append(frame_id)
            screen = Screen(
                **self._tracker.source,
                at=utc_now(),
                app=window.app,
                title=window.title,
                text="",
                frame_id=frame_id,
                trigger=triggers.cause,
                process=window.process,
                pointer=pointer and picture.point(*pointer),
            )
            self._reader.record(screen, picture.pixels, partial(self._browsers.allows, picture))
        triggers.looked(changed=not self._still, read=not wanted)
        return not self._still

    def _is_watching(self) -> bool:
        return not (self._locked or self._control.paused())

    def _explain(self, problem: Exception) -> str:
        if not isinstance(problem, Problem):  # its text might quote a private window
            place = traceback.extract_tb(problem.__traceback__)[-1]
            return f"{type(problem).__name__} in {place.name}, line {place.lineno}; trying again"
        watchers = self._settings.activitywatch_port
        return f"{problem}; ActivityWatch's watchers are recorded" if watchers else str(problem)

    def _emit(self, event: Event) -> None:
        self._control.spool.put([event])
        self._state.last_text_at = utc_now()

    def _become(self, state: CaptureState) -> None:
        old = self._state
        if (state.state, state.detail, state.warnings) != (old.state, old.detail, old.warnings):
            said = "; ".join(filter(None, [state.detail, *state.warnings]))
            log.info("Capture is %s%s", state.state, said and f": {said}")
            state.last_text_at, self._state = old.last_text_at, state
            self._flush()

    def _flush(self) -> None:
        with suppress(Problem):  # the machine's zone has lost its name, so the last one stays
            self._tracker.source["timezone"] = self._settings.zone()
        self._control.spool.put(self._tracker.take())
        self._state.at = utc_now()
        self._control.announce(self._state)
