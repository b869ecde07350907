"""Where something happens, and places to find on a map."""

from deskstream.agents.actions.rules.patterns import Bilingual, Pattern, Span
from deskstream.agents.actions.rules.said import Said
from deskstream.schemas.actions import NAVIGATE, Draft

_STREETS = (
    "street st avenue ave road rd boulevard blvd lane ln drive dr way place pl square sq court ct"
    " terrace parkway pkwy highway hwy crescent close parade row quay"
)
STREET_WORDS = frozenset(_STREETS.split())
_STREET = Pattern(
    rf"\b\d{{1,5}}[A-Za-z]? (?:(?:[A-Z][\w'.]{{0,20}}|\d{{1,3}}(?:st|nd|rd|th)) ){{1,3}}"
    rf"(?i:{'|'.join(_STREETS.split())})\b(?:, (?:[A-Z][a-z]{{2,20}} ?){{1,2}}(?=[,.]|$)){{0,1}}"
    r"(?:, [A-Z]{2}(?: \d{5})?\b)?"
)
# Without capitals, only words that are seldom anything but a street count.
_LOWER_CASE_STREET = Pattern(
    r"(?:(?<=\bat )|(?<=\bto )|(?<=\bis )|(?<=@ )|(?<=: )|^)\d{1,5}[a-z]? "
    r"(?:(?!(?:the|a|an|on|in|of|to|at|and|for|down|up|more|new|min\w*|miles?|km|lanes?)\b)"
    r"(?:[a-z][a-z'.]{0,20}|\d{1,3}(?:st|nd|rd|th)) ){1,3}"
    r"(?:street|st|avenue|ave|road|rd|boulevard|blvd|lane|ln|terrace|parkway|crescent)\b"
    r"(?= ?$|[,.!?;\n\0]| \0| (?:at|on|in|by|for|and|if|when|around|apt|flat|suite)\b)"
)
_CUT_SHORT = Pattern(r"(?:\.\.|.{1,2}?[a-z\d]{0,24} ?(?:…|\.\.))\.{0,4} ?(?:\n|$)")
_NO_GLUE = "[^\0-/:-@。、\n在到去是的于来往【】]"
_CHINESE_STREET = Pattern(
    rf"{_NO_GLUE}{{2,20}}(?:路|街|大道|巷|胡同|弄) ?\d{{1,5}} ?号(?!线)"
    rf"(?:{_NO_GLUE}{{0,12}}(?:大厦|中心|广场|[楼层室座栋院店园]))?"
)
_LABELLED = Pattern(
    r"(?:\b(?:where|location|place|venue|(address))(?: ?:| is(?= [\da-z]))|(?:地点"
    r"|(地址))(?:[是在为:]{1,2}|(?<=[, ]地点)(?![待另未不改]))) ?"
    r"([^\0\n。;!?]{2,80}?)(?=\.(?: |$)|[\0\n。;!?]|,(?! )|, (?:come|please|see|and|bring"
    r"|ring)\b|$)"
)
_END = (
    r"(?= ?(?:[\0\n,;!?()]|\.(?: |$)|$|[^\0-~])| (?:at|on|in|for|to|with|and|from|by|is|so|if|now|"
    r"then|around|about|instead|please|pls|asap|ok|this|next|when|after|before|right|-|w/"
    r"|starts?)\b)"
)
_AT = Pattern(
    r"(?:\b(?:at|in|outside)|@) (?!(?:a|an|person|time|case|advance|order|least|all|touch|mind"
    r"|about"
    r"|around|which|it|that|this|the (?:end|meantime|moment|latest|same)|your earliest)\b)"
    rf"([a-z\d][\w'&.#-]{{0,24}}(?: [\w'&#-]{{1,24}}){{0,5}}?){_END}"
)
_ROOM = Pattern(
    r"\b(?:(?:conference|meeting) )?(?:room|rm\.?) [a-z]?\d{1,4}[a-z]?\b|\b(?:on|via|over) (zoom"
    r"|teams|google meet|skype)\b"
)
_SITE = (
    "会议室|会议厅|报告厅|办公室|实验室|图书馆|咖啡[馆厅店]?|老地方|[门路]口|楼下|大厦|中心|广场"
    "|公园|酒店|餐厅|食堂"
    "|教室|医院|学校|大学|公司|机场|体育[馆场]|操场|星巴克|腾讯会议|线上|家里|我家|[东南西北]门"
    "|[楼座层厅馆站]|(?<!科)室|(?<!到)店"
)
_ROOM_NUMBER = r"(?:[a-z]?-?\d{1,4}[a-z]?(?:室|房间)?|[a-z](?:口|出口)?(?![a-z]))?"
_IN_CHINESE = Pattern(
    rf"(?<![现正实存])(?:到达|[在于去到])(?!店)({_NO_GLUE}{{0,16}}(?:{_SITE}){_ROOM_NUMBER}"
    rf"|{_NO_GLUE}{{2,12}}?(?=开|见|集合|举[行办]|召开|碰|吃|聚))"
)
_BARE_CHINESE = Pattern(
    rf"(?<=[\0, ])((?:(?![开吃见跟和与请有]){_NO_GLUE}){{0,8}}(?:{_SITE})(?<![讲]座)"
    rf"(?!会){_ROOM_NUMBER})"
)
_GOING = "navigate directions head heading headed drive driving walk come route way get cab taxi"
_GO = Bilingual(
    "|".join(f"{word}(?: over)? to" for word in _GOING.split())
    + "|take me to|meet (?:me|us) (?:at|outside)|pick (?:me|us) up (?:at|from|outside)|find us at"
    "|drop (?:it|them|me) (?:off )?at|we(?:'re| are) (?:at|outside)|i(?:'m| am) (?:at|outside)",
    "导航[到去至]|(?:开车|打车|步行|走路|骑车|坐地铁|坐公交|直接)[到去来]|送到|前往|[来到去]"
    "(?=.{2,16}(?:接我|找我|怎么[走去]))|(?:我们?|,)在(?=.{2,20}(?:等你|过来))",
)
_DESTINATION = Pattern(rf" ?((?:the )?[a-z\d][\w'&.-]{{0,24}}(?: [\w'&-]{{1,24}}){{0,6}}?){_END}")
_CHINESE_DESTINATION = Pattern(
    r"([^\0,。!?; \n]{2,24}?)(?=就|吧|接我|找我|等你|怎么|[\0,。!?; \n]|$)"
)
_INDOORS = Bilingual(
    "room|office|desk|floor|kitchen|lobby|home|bed|work|settings|page|tab|folder|menu|directory"
    "|section",
    "会议室|办公室|工位|楼[上下]|前台|页|目录|设置|菜单|^家|^公司",
)
_LANDMARK = Bilingual(
    "airport|station|museum|hospital|stadium|hotel|mall|park|library|terminal", "导航"
)
_MODES = {
    "driving": Bilingual("drive|driving|cab|taxi", "开车|打车|驾车"),
    "walking": Bilingual("walk|walking", "步行|走路"),
    "transit": Bilingual("by (?:bus|train|subway|metro|tube)", "坐地铁|坐公交"),
}


def street_address(said: Said) -> Span | None:
    if "0" not in said.signs:
        return None
    found = None
    if "号" in said.signs:
        found = _CHINESE_STREET.search(said.timeless)
    elif not STREET_WORDS.isdisjoint(said.signs):
        found = _STREET.search(said.text) or _LOWER_CASE_STREET.search(said.timeless)
    return found.span() if found and said.live[found.start()] != "\0" else None


def location(said: Said) -> Span | None:
    return _whole(said, _location(said))


def _whole(said: Said, place: Span | None) -> Span | None:
    """A list of chats cuts its previews anywhere, and half a name is no place."""
    return None if place and _CUT_SHORT.match(said.folded, place[1] - 2) else place


def _location(said: Said) -> Span | None:
    timeless = said.timeless
    if found := _LABELLED.search(timeless):
        return found.span(3)
    if address := street_address(said):
        return address
    if not timeless.isascii() and (
        found := _IN_CHINESE.search(timeless) or _BARE_CHINESE.search(timeless)
    ):
        return found.span(1)
    if found := _AT.search(timeless):
        return found.span(1)
    found = _ROOM.search(timeless)
    return found.span(found.lastindex or 0) if found else None


def navigation(said: Said) -> Draft | None:
    span, confidence = street_address(said), 0.85
    if "address" in said.signs or "址" in said.signs:
        found = _LABELLED.search(said.live)
        if found and (found[1] or found[2]) and _is_postal(found[3]):
            span = found.span(3)
    if not span:
        span, confidence = _destination(said), 0.75
    if not (span := _whole(said, span)):
        return None
    draft = said.draft(
        NAVIGATE, "destination_text", said.text[slice(*span)].strip(), confidence, span
    )
    for mode, words in _MODES.items():
        if words.search(said.live[: span[0]], said.signs):
            draft.slots["mode"] = mode
    return draft


def _is_postal(address: str) -> bool:
    """Not a mail, web or network address."""
    plain = "@" not in address and address.count(".") < 2 and "0x" not in address
    return plain and (not address.isascii() or (" " in address and any(map(str.isdigit, address))))


def _destination(said: Said) -> Span | None:
    if not (go := _GO.search(said.live, said.signs)):
        return None
    pattern = _DESTINATION if go[0].isascii() else _CHINESE_DESTINATION
    found = pattern.match(said.timeless, go.end())
    if not found or _INDOORS.search(found[1], said.signs):
        return None
    written = said.text[slice(*found.span(1))]
    named = not written.islower() or _LANDMARK.search(found[1], said.signs)
    return found.span(1) if named else None
