"""A link, opened in the person's browser."""

import re

from deskstream.agents.actions.kinds.kind import Kind
from deskstream.infra.desktop import open_in_browser
from deskstream.infra.errors import Problem
from deskstream.schemas.actions import OPEN_URL, Slots

# With no user name, which is how a link passes one host off as another.
_WEB_ADDRESS = re.compile(r"https?://[^\s/\\?#@]+(?:[/?#]\S*)?", re.IGNORECASE)


def _check(slots: Slots) -> None:
    url = str(slots["url"])
    if not (_WEB_ADDRESS.fullmatch(url) and url.isprintable()):
        raise Problem("`url` must be an http or https address, with no spaces and no user name")


KIND = Kind(
    type=OPEN_URL,
    required=("url",),
    label={"en": "Open", "zh": "打开链接"},
    preconditions=("browser",),
    check=_check,
    run=lambda job: open_in_browser(job.slot("url")),
    fallback="SHOW_LINK",
    fall_back=lambda job: f"Open it yourself: {job.slot('url')}",
)
