"""Puts an event into a CalDAV calendar (RFC 4791, 5.3.2)."""

from functools import partial
from urllib.parse import quote

from deskstream.infra.errors import Problem, Unavailable

TIMEOUT_SECONDS = 20


def put_event(calendar: str, name: str, ics: bytes) -> None:
    """The same name again replaces the event. No message shows the URL's password."""
    import httpx

    try:
        url = httpx.URL(f"{calendar.rstrip('/')}/{quote(name, safe='')}.ics")
        headers = {"Content-Type": "text/calendar; charset=utf-8"}
        put = partial(httpx.put, url, content=ics, headers=headers, timeout=TIMEOUT_SECONDS)
        response = put()
        challenge = response.headers.get("WWW-Authenticate", "").lower()
        if response.status_code == 401 and challenge.startswith("digest "):  # Baïkal's default
            response = put(auth=httpx.DigestAuth(url.username, url.password))
    except (httpx.InvalidURL, httpx.UnsupportedProtocol):
        raise Problem("`caldav` must be a URL such as https://me:password@host/me/work/") from None
    except httpx.HTTPError as error:
        cause = type(error).__name__
        raise Unavailable(f"cannot reach the CalDAV server at {url.host} ({cause})") from None
    if response.is_server_error or response.status_code == 429:
        raise Unavailable(f"the CalDAV server answered {response.status_code}; try again later")
    if not response.is_success:
        wrong = "user name and password" if response.status_code == 401 else "calendar's address"
        raise Problem(
            f"the CalDAV server answered {response.status_code}; check the {wrong} in `caldav`"
        )
