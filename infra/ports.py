"""Ports to listen on."""

import socket

from deskstream.infra.errors import Problem

LOOPBACK = "127.0.0.1"
EVERY_INTERFACE = "0.0.0.0"


def listen(port: int, setting: str, host: str = LOOPBACK) -> socket.socket:
    """Port 0 takes any free one."""
    try:
        listener = socket.create_server((host, port))
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0].lower()
        raise Problem(f"cannot use port {port} ({cause}); choose another with {setting}") from None
    # Connections inherit this. Without it, an answer's body waits 40 ms for its head's receipt.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def bind_address(host: str) -> str:
    """A team's servers listen beyond loopback only if desktops reach them by another name."""
    return LOOPBACK if host in (LOOPBACK, "localhost") else EVERY_INTERFACE


def free_port() -> int:
    with listen(0, "") as probe:
        return int(probe.getsockname()[1])
