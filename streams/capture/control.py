"""How other commands see and steer capture: through files in the home folder."""

import contextlib
import secrets
from datetime import UTC, datetime, timedelta

import msgspec

from deskstream.infra.files import replace_durably
from deskstream.infra.settings import Settings
from deskstream.schemas.answers import CaptureState, Status
from deskstream.schemas.fields import EPOCH, FOREVER, Span, to_tick, utc_now
from deskstream.streams.capture.limits import Limits
from deskstream.streams.spool import Spool

STALE = timedelta(seconds=45)


class Control:
    def __init__(self, settings: Settings) -> None:
        self.folder = settings.folder("capture")
        self._membership = own = settings.membership
        # What was recorded before joining a team, or for another team, must not go to this one.
        spool = settings.folder(f"spool-{own.device}" if own else "spool")
        self.spool = Spool(spool, settings.spool_megabytes << 20)
        self.limits = Limits(settings)
        self._pause = self.folder / "paused"
        self._state = self.folder / "state.json"

    def device(self) -> str:
        """Not the hostname, which changes and would split a person's history."""
        if self._membership:
            return self._membership.device
        file = self.folder / "device"
        if not file.exists():
            replace_durably(file, f"desktop-{secrets.token_hex(4)}".encode())
        return file.read_text().strip()

    def paused(self) -> bool:
        return bool(self.why_paused())

    def why_paused(self) -> str:
        """Empty if it is not."""
        now, (_, until) = utc_now(), self._pause_span()
        if until == FOREVER:
            return "until `resume`"
        if until > now:
            return f"until {until.astimezone():%a %H:%M}"
        return "" if self.limits.current().is_working_time(now) else "outside working hours"

    def paused_since(self) -> datetime | None:
        since, until = self._pause_span()
        return since if until > utc_now() else None

    def pause(self, until: datetime = FOREVER) -> None:
        """An empty file comes first, since a full disk still takes one."""
        self._pause.write_bytes(b"")
        if until < FOREVER:
            replace_durably(self._pause, until.isoformat().encode())

    def resume(self) -> None:
        self._pause.unlink(missing_ok=True)

    def announce(self, state: CaptureState) -> None:
        with contextlib.suppress(OSError):  # a full disk must not end capture
            replace_durably(self._state, msgspec.json.encode(state))

    def state(self) -> CaptureState:
        state = CaptureState("stopped", EPOCH)
        if self._state.exists():
            state = msgspec.json.decode(self._state.read_bytes(), type=CaptureState)
        if utc_now() - state.at > STALE:
            state.state, state.detail, state.warnings = "stopped", "", []
        if why := self.why_paused():
            state.state, state.detail = "paused", why
        return state

    def status(self) -> Status:
        return Status(str(self.folder.parent), self.state(), len(self.spool.waiting()))

    def _pause_span(self) -> Span:
        try:
            since, written = self._pause.stat().st_mtime, self._pause.read_text(errors="replace")
        except FileNotFoundError:
            return EPOCH, EPOCH
        try:
            until = datetime.fromisoformat(written.strip()).astimezone(UTC)
        except ValueError:  # it is empty, or spoilt
            until = FOREVER
        return to_tick(datetime.fromtimestamp(since, UTC)), until
