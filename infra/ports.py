"""Loopback ports."""

import socket

from deskstream.infra.errors import Problem

LOOPBACK = "127.0.0.1"


def listen(port: int, setting: str) -> socket.socket:
    """Port 0 takes any free one."""
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0].lower()
        raise Problem(f"cannot use port {port} ({cause}); choose another with {setting}") from None


def free_port() -> int:
    with listen(0, "") as probe:
        return int(probe.getsockname()[1])
