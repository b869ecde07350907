"""A short name for an event, cut from the words around its noun or verb."""

from deskstream.agents.actions.rules.occasions import OCCASION
from deskstream.agents.actions.rules.openings import opening_end
from deskstream.agents.actions.rules.patterns import Found, Pattern, Span, blanked, fold, is_chinese
from deskstream.agents.actions.rules.said import Said
from deskstream.agents.actions.rules.time_parts import GUESS

_STOP_WORDS = (
    "a an the our my your his her their this that next is are was be will have has got for to at "
    "on in of with and or we i you u it let's lets do go grab get join attend schedule scheduled "
    "book booked about there there's we're i'm i've we've it's up set please can could should "
    "want some moved move moving pushed push rescheduled reschedule re fwd hey hi ok okay so also "
    "just still reminder remember forget don't having host hosting me us from by if how what when "
    "then but confirmed starts start need wanna fancy free see i'll we'll you're before after "
    "till until not no yes sure yeah updated again together "
)
_STOP = frozenset(_STOP_WORDS.split())
_WORD_BEFORE = Pattern(r"(?<![\w'&:-])([\w'&][\w'&-]{0,24}) $")
_MORE_NOUNS = Pattern(
    r"(?:(?:'s)? (?:meeting|call|session|class|party|appointment|appt|review"
    r"|dinner|lunch|drinks|interview"
    r"|night|sync|lesson|visit|checkup|check-up"
    r"|practice)\b){0,2}"
)
_SURNAME = Pattern(r" ([a-z][a-z'-]{1,24})\b")
_COMPANY = Pattern(r" (?:with|w/|about|re|to(?= [a-z]+ (?:departs|leaves))) (?:the |my |our )?")
_WORD = Pattern(r"[a-z\d][\w'&-]{0,24}\b(?:(?<=\bdr)\.)? ?")
_CHINESE_BREAK = Pattern(r"[\0,。!?;:\n【】()、~]")
_CHINESE_LEAD = Pattern(
    r"(?:[ 的在于是]|那就?|我们|咱们|你们|大家|各位|[我咱你您请]|左右|[之以]?前(?=[把交发给提完])"
    r"|预[约订]的|已经?|原定|定于|记得|别忘了|要不要"
    r"|一起|准时|需?要|将|想|就|再|先|还"
    r"|预约(?=.)|安排了?|参加|召开|举[行办]|进行|有(?:一?[个场])?|去|来|约(?:个|了)?(?=..)"
    r"|找个?时间|抽空|约(?=个)|个|做(?=..)|开(?!会|题|发|学|幕|放|工)(?:一?个|一?下)?|全天){0,8}"
)
_CHINESE_TAIL = Pattern(
    r"(?:[ 吧哈啊呀哦啦了吗呢的在于是]|[^\0-~\u4e00-\u9fff]|怎么样|好不好|行不行|可以|定|安排|时间"
    r"|将|举[行办]|召开|开始|一下|通知|如下"
    r"|(?:改|挪|推迟|提前|调(?=[到至成为])|调整|延[期后迟]|顺延"
    r"|往[前后][推挪提])[到至成为在]?|从|由){1,6}$"
)
_CHINESE_REMARK = Pattern("别忘|不要忘|记得|别迟到|[你您]|时间|将于|取消")
_WHOLE_WORDS = {"的会": "会议", "个会": "开会", "个饭": "吃饭", "出发去": "出发"}
_NO_NAMES = ("meet", "table for", "works", "works for me", "is fine", "is good", "ok", "okay")
_TOPIC = Pattern(
    r"(?:\b(?:subject|topic|what|title|invitation|webinar)|主题) ?: ?(?:re: "
    r"|fwd?: )?([^\0\n]{2,60})"
)
_SEGMENT = Pattern(r"[^\0,。!?;:\n【】()]{2,}")
_EDGES = Pattern(
    r"^(?:\W|(?:at|on|from|is|the|in|for|when)\b){0,12}|(?:\W|\b(?:at|on|from|is|in|for"
    r"|between)){0,12}$"
)


def event_title(
    said: Said, rest: str, occasion: Found | None, gathering: Found | None
) -> tuple[str, float, Span]:
    chinese = is_chinese(said.text)
    span, confidence = None, 0.9
    if not occasion and "\0" in said.live:
        # "Can't do lunch today, how about Friday?" names the event in the clause that it drops.
        rest = blanked(said.folded, [*said.links, *((p.start, p.end) for p in said.parts)])
        occasion = OCCASION.search(rest, said.signs) or None
    rest = blanked(rest, [(0, opening_end(rest))])
    if ":" in rest and (topic := _TOPIC.search(rest)):
        span = topic.span(1)
    elif occasion:
        span = event_name(rest, occasion, chinese=chinese)
    elif (
        gathering and chinese and gathering[0] not in ("有空", "可以吗", "行吗", "见", "约", "开始")
    ):
        span, confidence = _chinese_phrase(rest, gathering), 0.75
    elif gathering and gathering[0] in (
        "discuss",
        "go over",
        "go through",
        "catch up",
        "chat",
        "talk",
        "meet",
    ):
        span, confidence = (gathering.start(), _words_after(rest, gathering.end(), bare=True)), 0.75
    elif not gathering and (segments := list(_SEGMENT.finditer(rest))):
        # In 师傅明天上门修空调, who comes is before the time and what for is after it.
        after = [s for s in segments if rest[: s.start()].endswith("\0") and len(s[0]) > 2]
        span = (
            _chinese_phrase(rest, (after or segments)[0])
            if chinese
            else _trimmed(rest, segments[0])
        )
        confidence = GUESS
    title = said.text[slice(*span)].strip(" @") if span else ""
    title = _WHOLE_WORDS.get(fold(title), title)
    if not span or len(title) < 2 or title.lower() in _NO_NAMES:
        named = occasion or gathering
        plain = "Reservation" if title.lower() == "table for" else "见面" if chinese else "Meeting"
        return plain, 0.7 if named else GUESS, named.span() if named else (0, len(rest))
    return (title if chinese else title[0].upper() + title[1:]), confidence, span


def event_name(rest: str, occasion: Found, *, chinese: bool) -> Span:
    return _chinese_phrase(rest, occasion) if chinese else _noun_phrase(rest, occasion)


def _trimmed(rest: str, segment: Found) -> Span:
    start, end = segment.span()
    edges = [edge.span() for edge in _EDGES.finditer(segment[0]) if edge[0]]
    return (
        start + max((until for since, until in edges if not since), default=0),
        start + min((since for since, until in edges if since), default=end - start),
    )


def _noun_phrase(rest: str, noun: Found) -> Span:
    start = noun.start()
    for _ in range(3):
        word = _WORD_BEFORE.before(rest, start, 27)
        if not word or word[1] in _STOP or word[1] == "'s":
            break
        start = word.start()
    more = _MORE_NOUNS.match(rest, noun.end())
    end = more.end() if more else noun.end()
    if noun[0] == "doctor" and end == noun.end() and (name := _SURNAME.match(rest, end)):
        end = end if name[1] in _STOP else name.end()
    return start, _words_after(rest, end, bare=False)


def _words_after(rest: str, end: int, *, bare: bool) -> int:
    """Takes in "with Dana" or "about the budget", and after a verb its object."""
    company = _COMPANY.match(rest, end)
    if not (company or bare):
        return end
    at = company.end() if company else end + (5 if rest.startswith(" the ", end) else 1)
    for _ in range(4):
        word = _WORD.match(rest, at)
        if not word or word[0].strip() in _STOP or word[0].strip() in ("departs", "leaves"):
            break
        at, end = word.end(), word.start() + len(word[0].rstrip())
    return end


def _chinese_phrase(rest: str, word: Found) -> Span:
    breaks = [found.start() for found in _CHINESE_BREAK.finditer(rest)]
    start = max((at + 1 for at in breaks if at <= word.start()), default=0)
    end = min((at for at in breaks if at >= word.end()), default=len(rest))
    if lead := _CHINESE_LEAD.match(rest, start, end):
        start = min(lead.end(), max(word.end() - 2, start))
    if word[0] == "的会" and start == word.start():
        return word.span()
    if remark := _CHINESE_REMARK.search(rest, word.end(), max(end, word.end())):
        end = remark.start()
    if tail := _CHINESE_TAIL.search(rest, max(start + 1, end - 12), end):
        end = tail.start()
    return (
        (start, end)
        if 0 < end - start <= 18
        else (word.start(), min(word.end(), word.start() + 18))
    )
