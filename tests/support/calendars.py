"""A real CalDAV server, Radicale, with one calendar."""

import subprocess
import sys
from contextlib import contextmanager

import httpx
import icalendar

from deskstream.infra.ports import free_port
from tests.support.cli import stop
from tests.support.servers import wait_for_port


def events_in(ics):
    return icalendar.Calendar.from_ical(ics).walk("VEVENT")


@contextmanager
def radicale(folder):
    """Gives the calendar's URL, with its login."""
    folder.mkdir()
    (folder / "users").write_text("ada:p@ss")
    port = free_port()
    options = f"""--config= --server-hosts 127.0.0.1:{port} --storage-filesystem-folder {folder}
        --auth-type htpasswd --auth-htpasswd-filename {folder}/users --auth-delay 0
        --auth-htpasswd-encryption plain --logging-level error"""
    process = subprocess.Popen([sys.executable, "-m", "radicale", *options.split()])
    try:
        wait_for_port(port, process)
        url = f"http://ada:p%40ss@127.0.0.1:{port}/ada/work/"
        httpx.request("MKCALENDAR", url).raise_for_status()
        yield url
    finally:
        stop(process)
