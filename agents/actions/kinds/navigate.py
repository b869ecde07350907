"""A place, opened on a map."""

from urllib.parse import urlencode

from deskstream.agents.actions.kinds.kind import Job, Kind
from deskstream.infra.desktop import open_in_browser
from deskstream.infra.errors import Problem
from deskstream.schemas.actions import NAVIGATE, Slots

MODES = ("driving", "transit", "walking", "bicycling")


def _link(job: Job) -> str:
    place, mode = job.slot("destination_text"), job.slot("mode")
    if job.card.locale == "zh-CN":  # Google Maps cannot be reached from mainland China
        return "https://uri.amap.com/search?" + urlencode({"keyword": place})
    query = {"api": "1", "destination": place} | ({"travelmode": mode} if mode else {})
    return "https://www.google.com/maps/dir/?" + urlencode(query)


def _check(slots: Slots) -> None:
    if slots.get("mode", MODES[0]) not in MODES:
        raise Problem(f"`mode` is one of {', '.join(MODES)}")


KIND = Kind(
    type=NAVIGATE,
    required=("destination_text",),
    optional=("mode",),
    label={"en": "Navigate", "zh": "导航"},
    preconditions=("browser",),
    check=_check,
    run=lambda job: open_in_browser(_link(job)),
    fallback="SHOW_LINK",
    fall_back=lambda job: f"Open it yourself: {_link(job)}",
)
