"""One line that lets one desktop join as one person. Nothing is stored until it is used."""

import base64
import hmac
import json
import re
import secrets
import ssl
import time

import msgspec

from deskstream.infra.errors import Forbidden, Problem
from deskstream.infra.team import Server
from deskstream.schemas.answers import Invitation

VALID_DAYS = 7
PREFIX = "deskstream1-"


def invite(server: Server, user: str) -> str:
    device, expires = f"desktop-{secrets.token_hex(6)}", int(time.time()) + VALID_DAYS * 86400
    code = _code(server, user, device, expires)
    packed = msgspec.json.encode(Invitation(server.api, server.ca, user, device, expires, code))
    return PREFIX + base64.urlsafe_b64encode(packed).decode().rstrip("=")


def read_invitation(text: str) -> Invitation:
    """Mail and chat wrap and quote long lines, and people paste the words around them too."""
    letters = re.sub(r"[^A-Za-z0-9_-]", "", text)
    packed = re.split(f"(?i){PREFIX}?", letters, maxsplit=1)[-1] + "AAA"
    unpacked = base64.urlsafe_b64decode(packed[: len(packed) // 4 * 4]).decode(errors="replace")
    try:
        invitation = msgspec.convert(json.JSONDecoder().raw_decode(unpacked)[0], Invitation)
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=invitation.ca)
    except (ValueError, TypeError, ssl.SSLError):
        raise Problem("that is not a whole invitation; copy all of the line") from None
    if not invitation.api.startswith("https://"):
        raise Problem("that invitation does not name a team's server; ask for another")
    return invitation


def check(server: Server, invitation: Invitation) -> None:
    expected = _code(server, invitation.user, invitation.device, invitation.expires)
    if not hmac.compare_digest(expected.encode(), invitation.code.encode()):
        raise Forbidden("this team did not make that invitation; ask for another")
    if invitation.expires < time.time():
        raise Forbidden(f"the invitation is over {VALID_DAYS} days old; ask for another")


def _code(server: Server, user: str, device: str, expires: int) -> str:
    return server.derive("invitation", user, device, str(expires))
