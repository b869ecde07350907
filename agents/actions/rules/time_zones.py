"""Time zones by their everyday names."""

from datetime import timedelta, timezone
from zoneinfo import ZoneInfo

from deskstream.agents.actions.rules.patterns import Found
from deskstream.agents.actions.rules.time_parts import Context, Part, Table

_ZONES = {
    "America/New_York": "et est edt eastern nyc new_york 美东 纽约 美国东部",
    "America/Chicago": "ct cst cdt central chicago",
    "America/Denver": "mt mst mdt mountain",
    "America/Los_Angeles": "pt pst pdt pacific sf la 美西 太平洋 旧金山 洛杉矶",
    "Europe/London": "bst uk london 伦敦 英国",
    "Europe/Berlin": "cet cest berlin paris 柏林 巴黎 德国 中欧",
    "Asia/Kolkata": "ist india 印度",
    "Asia/Shanghai": "beijing china shanghai 北京 中国 国内",
    "Asia/Singapore": "sgt singapore hkt 新加坡 香港",
    "Asia/Tokyo": "jst tokyo japan kst 东京 日本",
    "Australia/Sydney": "aest aedt sydney 悉尼",
    "UTC": "utc gmt",
}
ZONE_NAMES = {n.replace("_", " "): zone for zone, names in _ZONES.items() for n in names.split()}
_ZONE_WORDS = [name for name in ZONE_NAMES if name.isascii()]
_SHORT_ZONES = [n for n in _ZONE_WORDS if n[-1] == "t" or n in ("utc", "eastern", "pacific")]


def _zone(found: Found, context: Context) -> Part:
    name = found[1] or found[4]
    if found[2] and name in ("utc", "gmt"):
        offset = timedelta(hours=abs(int(found[2])), minutes=int(found[3] or 0))
        return Part("zone", zone=timezone(-offset if found[2][0] == "-" else offset))
    if name == context.now.strftime("%Z").lower():
        return Part("zone", zone=context.now.tzinfo)
    # China and Chicago share one abbreviation; India, Ireland and Israel another.
    return Part("zone", zone=ZoneInfo(ZONE_NAMES[name]), conflict=name in ("cst", "ist"))


RULES: Table = [
    (
        " ".join([*_SHORT_ZONES, "time"]),
        rf"\b(?:({'|'.join(_SHORT_ZONES)})\b(?:([+-]\d\d?)(?::(\d\d))?| (?:standard )?time)?"
        rf"|({'|'.join(_ZONE_WORDS)}) time\b)",
        _zone,
    ),
    (
        "间",
        f"({'|'.join(name for name in ZONE_NAMES if not name.isascii())})时间",
        lambda found, _: Part("zone", zone=ZoneInfo(ZONE_NAMES[found[1]])),
    ),
]
