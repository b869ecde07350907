"""Calendar events, and their titles."""

from datetime import UTC, timedelta

from deskstream.agents.actions.rules import places
from deskstream.agents.actions.rules.patterns import (
    Bilingual,
    Found,
    Pattern,
    Span,
    blanked,
    is_chinese,
)
from deskstream.agents.actions.rules.said import Said
from deskstream.agents.actions.rules.time_parts import GUESS
from deskstream.schemas.actions import CALENDAR, VAGUE, Draft

DEFAULT_LENGTH = timedelta(hours=1)
_ALL_DAY_ENGLISH = (
    "offsite|off-site|conference|wedding|birthday|anniversary|retreat|hackathon|summit|festival"
    "|holiday|vacation|trip|graduation|pto|ooo|out of office"
)
_ALL_DAY_CHINESE = (
    "团建|婚礼|结婚|生日|出差|放假|休假|请假|年假|旅游|运动会|峰会|展会|纪念日|春游|秋游"
)
OCCASION = Bilingual(
    "meeting|mtg|call|sync|standup|stand-up|huddle|review|retro|retrospective|demo|interview|1:1|1-1"
    "|one-on-one|kickoff|kick-off|planning|workshop|webinar|seminar|lecture|class|lesson|session"
    "|training|onboarding|presentation|briefing|debrief|all-hands|all hands|town hall|townhall"
    "|check-in|catch-up|catchup|walkthrough|postmortem|office hours|appointment|appt|dentist|doctor"
    "|checkup|check-up|cleaning|physio|vet|therapy|haircut|massage|viewing|inspection|consultation"
    "|lunch|dinner|breakfast|brunch|coffee|drinks|beers|pub|bbq|barbecue|picnic|party|potluck"
    "|happy hour|reservation|table for|movie|concert|gig|game|match|practice|rehearsal|recital|yoga"
    "|gym|tennis|soccer|football|badminton|climbing|hike|club|meetup|exam|midterm|defense|defence"
    "|flight|ceremony|reception|funeral|tour|orientation|event|invitation|keynote|visit|supper|"
    + _ALL_DAY_ENGLISH,
    "开个?[^\0,。 ]{0,8}?会(?!儿)|会议(?!室|链接|号|纪要|记录)|(?:组|例|周|月|年|晨|早|晚|站|班|大|短|长|审|讨|布|动|享|书|流|结|报|唱|乐|讲|通|聚|约|的|个)会(?![儿不有很员])"
    "|评审|面试|笔试|答辩|汇报|培训|讲座|上课|[^下逃]课(?![件本文题])|考试|体检|复诊|复查|门诊|看[病牙房展]|洗牙|理发|聚餐|[吃约]个?[早午晚]?饭|[早午晚][饭餐]"
    "|火锅|烧烤|喝[杯个]?(?:咖啡|茶|酒)|电影|爬山|[打踢]球|[羽篮足网]毛?球|健身|游泳|瑜伽|跑步|彩排|排练|直播|演出|比赛|航班|高铁|飞机|典礼|仪式|活动"
    "|复盘|面谈|拜访|演示|路演|沙龙|分享|预约|" + _ALL_DAY_CHINESE,
)
GATHERING = Bilingual(
    "meet|catch up|chat|talk|discuss|go over|go through|get together|hang out|see you|see u|see ya"
    "|let's do|lets do|how about|are you free|you free|are you available|works for|does that work"
    "|pick you up|come over|come by|swing by|hop on|jump on|touch base|be there|booked|join us",
    "见面|碰[个一头面]|集合|讨论|聊[聊一下]|过一?下|过方案|对一下|对齐|沟通|同步|见(?<![意看再听常可少不]见)(?![到过谅附])|约|聚|接你|有空|吃|出发|参加|开始",
)
_ALL_DAY = Bilingual(
    f"all day|all-day|save the date|{_ALL_DAY_ENGLISH}", f"全天|一整天|{_ALL_DAY_CHINESE}"
)
_PROPOSAL = Bilingual(
    "let's|lets|we should|shall we|can we|could we|should we|want to|wanna|how about|up for|fancy"
    "|find a time|find time|schedule|set up|grab|free",
    "一起|咱们|找个?时间|抽空|约|吧|要不要",
)
_NOT_AN_EVENT = Bilingual(
    "it's|its|expires|expire|expired|arrive|arrives|arriving|delivery|delivered|ships|open|opens|close|closes|closed|rain|snow"
    "|runs|every|daily|sale|offer|ends|until|valid|renews|will be|usually|always",
    "有效|过期|送达|到期|现在|已经|每[天日]|通常|一般|才|都.{1,5}了|优惠|开售|下雨|下雪",
)
_STOP = frozenset(
    [
        "a",
        "an",
        "the",
        "our",
        "my",
        "your",
        "his",
        "her",
        "their",
        "this",
        "that",
        "next",
        "is",
        "are",
        "was",
        "be",
        "will",
        "have",
        "has",
        "got",
        "for",
        "to",
        "at",
        "on",
        "in",
        "of",
        "with",
        "and",
        "or",
        "we",
        "i",
        "you",
        "u",
        "it",
        "let's",
        "lets",
        "do",
        "go",
        "grab",
        "get",
        "join",
        "attend",
        "schedule",
        "scheduled",
        "book",
        "booked",
        "about",
        "there",
        "there's",
        "we're",
        "i'm",
        "i've",
        "we've",
        "it's",
        "up",
        "set",
        "please",
        "can",
        "could",
        "should",
        "want",
        "some",
        "moved",
        "move",
        "moving",
        "pushed",
        "push",
        "rescheduled",
        "reschedule",
        "re",
        "fwd",
        "hey",
        "hi",
        "ok",
        "okay",
        "so",
        "also",
        "just",
        "still",
        "reminder",
        "remember",
        "forget",
        "don't",
        "having",
        "host",
        "hosting",
        "me",
        "us",
        "from",
        "by",
        "if",
        "how",
        "what",
        "when",
        "then",
        "but",
        "confirmed",
        "starts",
        "start",
        "need",
        "wanna",
        "fancy",
        "free",
        "see",
        "i'll",
        "we'll",
        "you're",
        "before",
        "after",
        "till",
        "until",
        "not",
        "no",
        "yes",
        "sure",
        "yeah",
        "updated",
    ]
)
_WORD_BEFORE = Pattern(r"(?<![\w'&:-])([\w'&][\w'&-]{0,24}) $")
_MORE_NOUNS = Pattern(
    r"(?: (?:meeting|call|session|class|party|appointment|appt|review|interview|night|sync|lesson|practice)\b){0,2}"
)
_COMPANY = Pattern(r" (?:with|w/|about|re|to(?= [a-z]+ (?:departs|leaves))) (?:the |my |our )?")
_WORD = Pattern(r"[a-z\d][\w'&-]{0,24}\b(?:(?<=\bdr)\.)? ?")
_CHINESE_BREAK = Pattern(r"[\0,。!?;:\n【】()、~]")
_CHINESE_LEAD = Pattern(
    r"(?:[ 的在于是]|那就?|我们|咱们|你们|大家|各位|[我咱你您请]|已经?|原定|定于|记得|别忘了|要不要|一起|准时|需?要|将|想|就|再|先|还"
    r"|预约(?=.)|安排了?|参加|召开|举[行办]|进行|有(?:一?[个场])?|去|来|约(?:个|了)?(?=..)|找个?时间|抽空|开(?!会|题|发|学|幕|放|工)(?:一?个|一?下)?|全天){0,8}"
)
_CHINESE_TAIL = Pattern(
    r"(?:[ 吧哈啊呀哦啦了吗呢的在于是]|[^\0-~\u4e00-\u9fff]|怎么样|好不好|行不行|可以|定|安排|时间|将|举[行办]|召开|开始|一下|通知|如下"
    r"|(?:改|挪|推迟|提前|调整|延期)[到至成为在]?|从|由){1,6}$"
)
_TOPIC = Pattern(
    r"(?:\b(?:subject|topic|what|title|invitation)|主题) ?: ?(?:re: |fwd?: )?([^\0\n]{2,60})"
)
_SEGMENT = Pattern(r"[^\0,。!?;:\n【】()]{2,}")
_EDGES = Pattern(
    r"^(?:\W|(?:at|on|from|is|the|in|for|when)\b){0,12}|(?:\W|\b(?:at|on|from|is|in|for)){0,12}$"
)


def appointment(said: Said, *, strict: bool) -> Draft | None:
    when = said.when
    if not when or when.past:
        return None
    timeless = said.timeless
    occasion = OCCASION.search(timeless, said.signs)
    gathering = GATHERING.search(timeless, said.signs)
    whole_day = when.all_day and bool(_ALL_DAY.search(timeless, said.signs))
    if strict and not (when.has_day and when.has_clock and (occasion or gathering)):
        return None
    if not (occasion or gathering or said.moves):
        if not (whole_day or (when.has_day and when.has_clock and _is_a_note(said, timeless))):
            return None
    elif (
        (when.confidence <= VAGUE and not (whole_day or _PROPOSAL.search(said.live, said.signs)))
        or not (when.has_clock or when.has_day)
        or not (when.has_clock or occasion or said.moves or _PROPOSAL.search(said.live, said.signs))
    ):
        return None
    place = places.location(said)
    if place and occasion and place[0] <= occasion.start() < place[1]:
        occasion = OCCASION.search(blanked(timeless, [place]), said.signs) or occasion
        place = None if place[0] <= occasion.start() < place[1] else place
    rest = blanked(timeless, [place] if place else [])
    title, sureness, span = _title(said, rest, occasion, gathering)
    draft = said.draft(CALENDAR, "title", title, sureness, span)
    # "Lunch tomorrow" has a time, though the text does not give it.
    confidence = min(when.confidence, GUESS) if when.all_day and not whole_day else when.confidence
    said.fill(draft, "start_time", when.start.isoformat(), confidence, when.span)
    end = when.end or (when.start.astimezone(UTC) + DEFAULT_LENGTH).astimezone(when.start.tzinfo)
    draft.slots["end_time"], draft.conflict = end.isoformat(), when.conflict
    if when.all_day:
        draft.slots["all_day"] = True
    if place:
        said.fill(draft, "location_text", said.text[slice(*place)].strip(), 0.85, place)
    return draft


def _is_a_note(said: Said, timeless: str) -> bool:
    """A day, a time and a few words, as one would write in a diary."""
    words = timeless.replace("\0", " ")
    short = len(words.replace(" ", "")) <= 16 if is_chinese(words) else len(words.split()) <= 7
    return short and bool(words.strip(" ,.")) and not _NOT_AN_EVENT.search(said.folded, said.signs)


def _title(
    said: Said, rest: str, occasion: Found | None, gathering: Found | None
) -> tuple[str, float, Span]:
    chinese = is_chinese(said.text)
    span, confidence = None, 0.9
    if not occasion and "\0" in said.live:
        # "Can't do lunch today, how about Friday?" names the event in the clause that it drops.
        rest = blanked(said.folded, [*said.links, *((p.start, p.end) for p in said.parts)])
        occasion = OCCASION.search(rest, said.signs) or None
    if ":" in rest and (topic := _TOPIC.search(rest)):
        span = topic.span(1)
    elif occasion:
        span = _chinese_phrase(rest, occasion) if chinese else _noun_phrase(rest, occasion)
    elif gathering and chinese and gathering[0] not in ("有空", "见", "约", "开始"):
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
    elif not gathering and (segment := _SEGMENT.search(rest)):
        span, confidence = (
            _chinese_phrase(rest, segment) if chinese else _trimmed(rest, segment),
            GUESS,
        )
    title = said.text[slice(*span)].strip() if span else ""
    if not span or len(title) < 2 or title.lower() in ("meet", "table for"):
        named = occasion or gathering
        plain = "Reservation" if title.lower() == "table for" else "见面" if chinese else "Meeting"
        return plain, 0.7 if named else GUESS, named.span() if named else (0, len(rest))
    return (title if chinese else title[0].upper() + title[1:]), confidence, span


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
    return start, _words_after(rest, more.end() if more else noun.end(), bare=False)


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
    if tail := _CHINESE_TAIL.search(rest, max(start + 1, end - 12), end):
        end = tail.start()
    return (
        (start, end)
        if 0 < end - start <= 18
        else (word.start(), min(word.end(), word.start() + 18))
    )
