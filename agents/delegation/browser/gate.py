"""The browser's only way out: a proxy that sees every connection, a redirect's too."""

import asyncio
import contextlib
import ipaddress
import socket
from collections.abc import Callable, Collection
from urllib.parse import urlsplit

from deskstream.agents.delegation.browser.sites import Site
from deskstream.infra.ports import LOOPBACK

REFUSED = b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"
UNREACHABLE = REFUSED.replace(b"403 Forbidden", b"502 Bad Gateway")
CONNECT_SECONDS = 15


def may_reach(site: Site, address: str, named: bool, own_ports: Collection[int]) -> bool:
    """Whoever owns a name chooses its address, so this machine is reached only when spelt out."""
    ip = ipaddress.ip_address(address.partition("%")[0])
    ip = getattr(ip, "ipv4_mapped", None) or ip
    if ip.is_global:
        return True
    spelt_out = site.host in ("localhost", str(ip))
    here = ip.is_loopback or ip.is_unspecified
    return named and not ip.is_link_local and site.port not in own_ports and (spelt_out or not here)


class Gate:
    def __init__(self, allowed: Callable[[], list[Site]], own_ports: Collection[int]) -> None:
        self._allowed, self._own_ports = allowed, own_ports
        self.suppliers: set[Site] = set()
        """Other sites from which an allowed page loads its pictures, styles and scripts."""
        self._open: set[asyncio.StreamWriter] = set()

    async def start(self) -> str:
        self._server = await asyncio.start_server(self._serve, LOOPBACK, 0)
        return f"http://{LOOPBACK}:{self._server.sockets[0].getsockname()[1]}"

    def close(self) -> None:
        self._server.close()
        for writer in self._open:
            writer.close()

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._open.add(writer)
        try:
            await self._forward(reader, writer)
        except (OSError, ValueError, EOFError, asyncio.LimitOverrunError, asyncio.CancelledError):
            writer.write(UNREACHABLE)
        finally:
            self._open.discard(writer)
            writer.close()

    async def _forward(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        first, *headers = (await reader.readuntil(b"\r\n\r\n")).decode("latin-1").split("\r\n")[:-2]
        method, target, version = first.split(" ")
        url = urlsplit(f"//{target}" if method == "CONNECT" else target)
        if not (addresses := await self._addresses(url.hostname or "", port := url.port or 80)):
            writer.write(REFUSED)
            return
        theirs, onward = await _connect(addresses, port)
        if method == "CONNECT":
            writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        else:  # closed after one answer, or the browser would send another site's request this way
            path = url._replace(scheme="", netloc="").geturl() or "/"
            lines = [f"{method} {path} {version}", *_closing(headers)]
            onward.write("\r\n".join(lines).encode("latin-1"))
        sending = asyncio.create_task(_pour(reader, onward))
        try:
            if method != "CONNECT":
                status, *headers = (
                    (await theirs.readuntil(b"\r\n\r\n")).decode("latin-1").split("\r\n")[:-2]
                )
                writer.write("\r\n".join([status, *_closing(headers)]).encode("latin-1"))
            await _pour(theirs, writer)
        finally:
            sending.cancel()
            onward.close()

    async def _addresses(self, host: str, port: int) -> list[str]:
        """The name is not even looked up unless it is wanted, since a lookup carries data too."""
        site, allowed = Site(host, 0 if port in (80, 443) else port), self._allowed()
        if not (site in self.suppliers or any(own.covers(site) for own in allowed)):
            return []
        found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
        addresses = (str(entry[4][0]) for entry in found)
        return [a for a in addresses if may_reach(site, a, site in allowed, self._own_ports)]


def _closing(headers: list[str]) -> list[str]:
    kept = (line for line in headers if not line.lower().startswith(("connection:", "proxy-")))
    return [*kept, "Connection: close", "", ""]


async def _connect(
    addresses: list[str], port: int
) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
    for address in addresses:
        with contextlib.suppress(OSError):
            async with asyncio.timeout(CONNECT_SECONDS):
                return await asyncio.open_connection(address, port)
    raise ConnectionError


async def _pour(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with contextlib.suppress(OSError), contextlib.closing(writer):
        while data := await reader.read(1 << 16):
            writer.write(data)
            await writer.drain()
