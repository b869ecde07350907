"""A team's devices: enrolling them, knowing them by their tokens, and revoking them."""

import asyncio
import hmac
import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

import msgspec
from msgspec.structs import replace

from deskstream.app.team import invitations
from deskstream.infra.clickhouse import ClickHouse
from deskstream.infra.errors import Forbidden, Problem
from deskstream.infra.settings import Settings
from deskstream.infra.team import Membership, Server
from deskstream.schemas.answers import Device, JoinRequest
from deskstream.schemas.events import Choices, Enrolled, Event, Revoked
from deskstream.schemas.fields import utc_now
from deskstream.streams import topics
from deskstream.streams.archive import Archive, stamp
from deskstream.streams.intake import MAX_CLOCK_LEAD
from deskstream.streams.signing import Sender, signer_for

_LAST_SEEN = """
    SELECT user, s.device AS device, max(s.end) AS at
    FROM (
        SELECT user, stretches.device AS devices, stretches.end AS ends FROM stored_summaries_2min
        WHERE window_start > now() - INTERVAL 30 DAY AND {user:String} IN ('', user))
    ARRAY JOIN CAST(arrayZip(devices, ends), 'Array(Tuple(device String, end DateTime64(3)))') AS s
    GROUP BY user, device"""

_enrolling = threading.Lock()


class _Seen(msgspec.Struct):
    user: str
    device: str
    at: datetime


@dataclass
class Members:
    settings: Settings
    store: ClickHouse
    append: Callable[[Sequence[Event]], None]

    def enrol(self, request: JoinRequest) -> Membership:
        """The log has the enrolment before the desktop has a key, so its events come after."""
        from deskstream.infra.kafka_logins import Logins, to_write
        from deskstream.infra.kafka_quotas import DESKTOP_QUOTA, set_quota

        server, invitation = self._server, request.invitation
        invitations.check(server, invitation)
        sender = user, device = Sender(invitation.user, invitation.device)
        with _enrolling:
            if any(event.device == device for event in self._events(user)):
                raise Forbidden("the invitation has been used; ask for another")
            asyncio.run(set_quota(self.settings.cluster(), device, DESKTOP_QUOTA))
            rights = to_write([topics.EVENTS, topics.FRAMES])
            password = Logins(self.settings.cluster()).add(device, rights)
            now, consent = utc_now(), msgspec.structs.asdict(request.consent)
            event = Enrolled(
                user=user, at=now, device=device, name=request.name, sends=request.sends
            )
            self.append([event, Choices(user=user, at=now, **consent)])
            self._note_at_once(event)
        return Membership(
            kafka=server.kafka,
            kafka_user=device,
            kafka_password=password,
            api=server.api,
            ca=server.ca,
            user=user,
            device=device,
            signing_key=signer_for(server, sender).key,
            token=self.token_of(sender),
            sends=request.sends,
        )

    def revoke(self, user: str, device: str) -> Device:
        """With no user, anyone's. Every step can be repeated."""
        from deskstream.infra.kafka_logins import Logins

        found = next((one for one in self._devices(user) if one.device == device), None)
        if not found:
            raise Problem(f"there is no device {device!r:.60}; see `deskstream devices list`")
        event = Revoked(user=found.user, at=found.revoked or utc_now(), device=device)
        self._note_at_once(event)
        self.append([event])
        Logins(self.settings.cluster()).remove(device)
        return replace(found, revoked=event.at)

    def devices(self, user: str) -> list[Device]:
        """With no user, everyone's."""
        rows = self.store.rows(_Seen, _LAST_SEEN, {"user": user})
        seen = {(row.user, row.device): row.at for row in rows}
        return [replace(d, last_seen=seen.get((d.user, d.device))) for d in self._devices(user)]

    def senders_of(self, user: str) -> list[Sender]:
        return [Sender(user, d.device) for d in _devices(self._events(user)) if not d.revoked]

    def token_of(self, sender: Sender) -> str:
        return (
            f"{sender.user.encode().hex()}.{sender.device}.{self._server.derive('token', *sender)}"
        )

    def holder_of(self, token: str) -> Sender | None:
        try:
            user, device, _ = token.split(".")
            sender = Sender(bytes.fromhex(user).decode(), device)
        except ValueError:
            return None
        genuine = hmac.compare_digest(token.encode(), self.token_of(sender).encode())
        return sender if genuine and sender in self.senders_of(sender.user) else None

    @property
    def _server(self) -> Server:
        return self.settings.team_server()

    def _events(self, user: str) -> list[Enrolled | Revoked]:
        return Archive(self.store).standing([user], Enrolled, Revoked)[user]

    def _devices(self, user: str) -> list[Device]:
        return _devices(
            self._events(user) if user else Archive(self.store).rulings(Enrolled, Revoked)
        )

    def _note_at_once(self, event: Enrolled | Revoked) -> None:
        """The API must not wait for a worker. Dated late, so that the log's own copy decides."""
        stamp([copy := replace(event)], utc_now() + MAX_CLOCK_LEAD)
        Archive(self.store).add([copy])


def _devices(events: Iterable[Enrolled | Revoked]) -> list[Device]:
    devices: dict[tuple[str, str], Device] = {}
    for event in sorted(events, key=lambda event: (isinstance(event, Revoked), event.at)):
        old = devices.get(key := (event.user, event.device))
        if isinstance(event, Enrolled):
            first = old.enrolled if old else event.at
            devices[key] = Device(*key, event.name, event.sends, first, None, None)
        elif old:
            old.revoked = old.revoked or event.at
    return sorted(devices.values(), key=lambda device: (device.user, device.enrolled))
