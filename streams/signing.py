"""Who sent a record. A device's key is derived from the team's secret, so workers keep none."""

import hmac
from collections.abc import Mapping
from typing import NamedTuple

import msgspec

from deskstream.infra.settings import Settings
from deskstream.infra.team import Server

SIGNER_HEADER = "deskstream-signer"
SIGNATURE_HEADER = "deskstream-signature"


class Sender(NamedTuple):
    user: str
    device: str


OPERATOR = Sender("", "")
"""Workers, the API and the operator's commands, which may write for anyone."""


class Signer(NamedTuple):
    sender: Sender
    key: str

    def headers(self, value: bytes) -> list[tuple[str, bytes]]:
        signature = hmac.new(self.key.encode(), value, "sha256").hexdigest().encode()
        return [(SIGNER_HEADER, msgspec.json.encode(self.sender)), (SIGNATURE_HEADER, signature)]


def signer_for(server: Server, sender: Sender) -> Signer:
    return Signer(sender, server.derive("signing", *sender))


def own_signer(settings: Settings) -> Signer | None:
    if own := settings.membership:
        return Signer(Sender(own.user, own.device), own.signing_key)
    return signer_for(settings.server, OPERATOR) if settings.server else None


def sender_of(server: Server, headers: Mapping[str, bytes], value: bytes) -> Sender | None:
    """None unless the signature is that sender's."""
    try:
        sender = msgspec.json.decode(headers.get(SIGNER_HEADER) or b"", type=Sender)
    except (msgspec.DecodeError, UnicodeError):
        return None
    expected = dict(signer_for(server, sender).headers(value))[SIGNATURE_HEADER]
    return sender if hmac.compare_digest(expected, headers.get(SIGNATURE_HEADER) or b"") else None
