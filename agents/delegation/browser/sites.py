"""Which sites and addresses are the person's own choice."""

import re
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from deskstream.agents.delegation.task_file import Task, is_yes
from deskstream.infra.errors import Problem

# Without a scheme, only endings that no file has: `notes.md` is a Moldovan site too.
_ADDRESS = re.compile(
    r"https?://[!#-;=?-~]+|(?<![\w@.-])(?:www\.[a-z0-9.-]+|(?:[a-z0-9-]+\.)+"
    r"(?:com|org|net|edu|gov|io|cn|de|uk|fr|jp|dev|app))(?![\w-])(?:/[!#-;=?-~]*)?",
    re.I | re.A,
)


class Site(NamedTuple):
    host: str
    port: int
    """0 for the web's usual two."""

    def __str__(self) -> str:
        return (f"[{self.host}]" if ":" in self.host else self.host) + f":{self.port}" * bool(
            self.port
        )

    def covers(self, other: "Site") -> bool:
        own = self.host.removeprefix("www.")
        return self.port == other.port and (other.host == own or other.host.endswith(f".{own}"))


def whole(address: str) -> str:
    return address if re.match(r"[a-z][a-z0-9+.-]*:(?!\d)", address, re.I) else f"https://{address}"


def site_of(url: str) -> Site:
    try:
        parts = urlsplit(url)
        host = (parts.hostname or "").encode("idna").decode()
        # A browser reads a backslash or a user name otherwise than this does.
        if (
            parts.scheme in ("http", "https")
            and re.fullmatch(r"[\w.:-]+", host)
            and not re.search(r"[\\@\s]", parts.netloc)
        ):
            return Site(host, 0 if parts.port in (None, 80, 443) else parts.port or 0)
    except ValueError:
        pass
    raise Problem("refused: only http and https addresses can be opened")


def addresses_in(text: str) -> list[str]:
    found = []
    for address in _ADDRESS.findall(text):
        while address[-1] in ".,;:!?'" or (
            address[-1] == ")" and address.count(")") > address.count("(")
        ):
            address = address[:-1]
        found.append(whole(address))
    return found


def same_address(one: str, other: str) -> bool:
    first, second = (unquote(url).partition("://")[2].rstrip("/") for url in (one, other))
    return first == second


def allowed_sites(task: Task) -> list[Site]:
    granted = [a.permit[5:] for a in task.asks if a.permit.startswith("site ") and is_yes(a.answer)]
    sites = []
    for address in *addresses_in(task.own_words()), *map(whole, (*task.terms.sites, *granted)):
        try:
            sites.append(site_of(address))
        except Problem:
            continue
    return sites
