"""Brings a person to the page."""

import contextlib
import logging
import sys

from deskstream.app.home import Home
from deskstream.app.terminal import show, warn
from deskstream.app.tokens import page_link
from deskstream.infra.desktop import need_browser, open_in_browser
from deskstream.infra.errors import Problem
from deskstream.infra.ports import LOOPBACK
from deskstream.infra.settings import Settings

log = logging.getLogger(__name__)


def announce(settings: Settings, port: int) -> None:
    """Only a terminal gets a link that signs in. A log may be read by others."""
    if sys.stderr.isatty():
        log.info("The page is at %s", page_link(port, Home(settings).token()))
    else:
        log.info("The page is at http://%s:%d, and `deskstream open` signs in", LOOPBACK, port)


def open_page(settings: Settings, port: int, browser: bool = True) -> None:
    token = Home(settings).token()
    if browser:
        with contextlib.suppress(Problem):
            need_browser()
            open_in_browser(page_link(port, token))
            warn("The page is open in your browser. For another browser, this link works once:")
    show(page_link(port, token) + "\n")
