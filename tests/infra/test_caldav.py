"""What Radicale, which the tests of actions use, never does."""

import threading
from hashlib import md5
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.request import parse_http_list, parse_keqv_list

import pytest

from deskstream.infra.caldav import put_event
from deskstream.infra.errors import Problem, Unavailable


def digest(*parts):
    return md5(":".join(parts).encode()).hexdigest()


class DigestOnly(BaseHTTPRequestHandler):
    def do_PUT(self):
        ics = self.rfile.read(int(self.headers["Content-Length"]))
        scheme, _, rest = self.headers.get("Authorization", "").partition(" ")
        given = parse_keqv_list(parse_http_list(rest)) if scheme == "Digest" else {}
        if given.get("response") == digest(digest("ada:dav:p@ss"), "n", digest("PUT", self.path)):
            self.server.events[self.path] = ics
            self.send_response(self.server.status)
        else:
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Digest realm="dav", nonce="n"')
        self.end_headers()


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), DigestOnly) as server:
        server.events, server.status = {}, 201
        server.url = f"http://ada:p%40ss@127.0.0.1:{server.server_port}/work/"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_a_server_that_takes_only_digest(server):
    put_event(server.url, "one", b"event")
    assert server.events == {"/work/one.ics": b"event"}
    with pytest.raises(Problem, match="user name and password"):
        put_event(server.url.replace("p%40ss", "wrong"), "two", b"event")


def test_a_failing_server_is_not_blamed_on_the_address(server):
    server.status = 503
    with pytest.raises(Unavailable, match="try again"):
        put_event(server.url, "one", b"event")
