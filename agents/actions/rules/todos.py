"""Requests, promises, reminders and deadlines."""

from deskstream.agents.actions.rules.occasions import GATHERING, OCCASION
from deskstream.agents.actions.rules.openings import opening_end
from deskstream.agents.actions.rules.patterns import Bilingual, Pattern, Span, blanked, is_chinese
from deskstream.agents.actions.rules.said import Said
from deskstream.schemas.actions import TODO, Draft

MAX_TITLE = 80
_VERBS = (
    "send|submit|review|finish|complete|pay|buy|book|call|email|update|prepare|write|fix|sign|renew"
    "|return|order|bring|pick up|drop off|file|upload|share|forward|print|check|fill|draft|schedule"
    "|confirm|register|rsvp|approve|merge|get|grab|take|put|add|ask|text|ping|follow up|look into"
    "|look at|look over|read|clean|water|feed|cancel|transfer|hand in|turn in|post|mail|deploy|test"
    "|create|set up|make|do|have|reply|respond|remind|collect|apply|proofread|wrap up|finalize"
    "|finalise|chase|contact|ring|phone|push|ship|move|lock|give|provide|deliver|reach out|get back"
    "|run|[a-z]{3,12}ing(?<!thing)(?= (?:the|my|me|a|this))|sort out"
)
# Any other word counts as a verb when an object follows it.
_OBJECTS = "the|my|your|our|a|an|those|these|some|me|up|out|off|over|down|back|in|his|her|their"
_NOT_TASKS = (
    "see|find|let|note|join|meet|attend|come|believe|imagine|excuse|forgive|enjoy|love|like|miss"
    "|know|think|say|tell|admit|accept|ignore|disregard|hear|try|want|keep|stay|catch|hop|jump|not"
    "|for|with|and|all|need|been|being|use|enter|visit|follow|reschedule|mind|guess|bet|arrive|show"
)
_CHINESE_VERBS = (
    "提(?![前早])|[贴倒洗浇喂关扔充退换约找问发交买订写改做填付缴还寄取拿带送查审签传转报催印修补回]"
    "|整理|准备"
    "|完成|确认|更新|处理|联系"
    "|打电话"
    "|预约|看[一下看]|续|检|跟进|安排|通知|收|弄|搞|给"
)
_REMINDER = Bilingual(
    "remind me to|remind me(?= \0)|don't forget to|dont forget to|don't forget(?= (?:your|the) )"
    "|dont forget(?= (?:y?o?ur|the) )|do not forget to|remember to"
    "|make sure to"
    "|make sure you|make sure(?= the)|be sure to|todo:|todo|to-do:|to do:|action item:"
    "|note to self:|note to self|reminder to|don't let me forget to|task:",
    "提醒我|(?<![我还不只])记得(?![吗么他她那])|别忘[了记]|不要忘[了记]|待办:|务必",
)
_REQUEST = Bilingual(
    "can you|could you|can u|could u|would you mind|would you|will you|can someone|please|pls|plz"
    "|kindly|need you to"
    "|you need to|you have to|i'll|i will|will(?= send)|ill|we'll|i need to|we need to|need to"
    "|i have to|i must"
    "|gotta|have to|must|i should|i promised to|i'd|i gotta|i'm gonna|gonna|i can|i've got to"
    "|got to|needs to|can anyone|could someone|any chance you could|mind|you should|i'm going to"
    "|let me",
    "麻烦(?<![太很好真不]麻烦)你?|帮我|帮忙|请(?<![申邀]请)(?![问假客教求勿])|劳驾|辛苦你|辛苦(?=把"
    "|帮)|需要你"
    "|你把|我[来会得要去]?(?=[\0把])|我[来得]|回头我|我(?:晚点|等下|稍后|待会儿?|一会儿?)|需要|要"
    "(?<=\0要)|得(?<=\0得)",
)
_VERB = Pattern(
    r"(?:[\0 ,]|\b(?:please|pls|also|just|quickly|kindly|maybe|definitely|still|try to|help me"
    r"|go)\b){0,60}"
    rf"((?:{_VERBS}|(?!(?:{_NOT_TASKS})\b)(?<=[a-z] )[a-z]{{3,14}}(?= (?:{_OBJECTS})\b))\b(?! (?:a "
    rf"(?:great|good|nice)|fun|care|it easy|sure|note|in touch|back to work"
    r"|ready|going|some (?:rest|sleep)|there|lost|me\b(?<=call me)|not\b|you\b(?<=do you)|to\b"
    r"(?<=have to))))"
)
_CHINESE_VERB = Pattern(_CHINESE_VERBS)
_ERRAND = Pattern(
    r"(?:pick up|buy|drop off|renew|pay|grab some) (?!now|more|it\b)[a-z]|(?:send|email"
    r"|forward) me |\[ \] |(?:尽快|赶紧|顺[路便]|有空把).{0,20}[发买带交取倒了]"
)
_PHONING = Pattern(r"call (?!with|w/|is|at|on|me|it)[a-z]")
_DUE = Bilingual(
    "due(?! to)|deadline|ddl|cutoff|last day to|applications close|registration closes",
    "截止|截至|最晚|最迟|ddl|deadline|到期",
)
_BY = Pattern(r"\b(?:by|before|no later than|till|until|before (?:the|our) [a-z]{2,12})(?: the)? $")
_BEFORE_AN_EVENT = "(?:开?会|上课|出发|上班|放假|吃?饭|睡觉?)[之以]?前(?=[把交发给])"
_BY_CHINESE = Pattern(rf"\)? ?(?:左右)?(?:{_BEFORE_AN_EVENT}|[之以]?前(?![台往面端])|[之以]?内)")
_BRACKETED_TIME = Pattern(r"\(\0{1,40}\)")
_HANDING_OVER = Pattern(
    r"[^\0,。!?]{0,12}\0{2,20}(?:[要得就先]|记得)?(?:[发交传寄还]?给|发)(?:我们?|[你您])"
    r"(?:一下|吧)?(?:[,。!]|$)"
)
_NEEDED = Pattern(r"\b(?:i |we )?(?:need|want|expect)s? (?=the|your|it|that|those|a )")
_CLAUSE = Pattern(
    r"[^,;。!?\n(]{0,200}?(?=[,;。!?\n(]|\.(?: |$)| (?:so|because|if|when|but|to avoid|-) |$)"
)
_TIME_WITH_GLUE = Pattern(
    r"(?:\b(?:by|before|on|at|until|till|for|no later than|is|are|due|the) ){0,3}\0[\0 ]{0,80}"
    rf"(?:{_BEFORE_AN_EVENT}|(?:左右)?[之以]?[前内]|'s)?"
)
_POLITE = Pattern(
    r"\b(?:please|pls|plz|thanks|thx|asap|for me|from you|(?:is |are )?due|deadline|ddl"
    r"|reminder)\b:?"
    r"|^(?:your|the|to) |【[^】]{0,12}】|^(?:大家|各位|你们?|您|我|记得|务必|请|帮我|帮忙|要|得"
    r"|再|先"
    r"|能不能|于|在)+"
    r"|的?(?:截止|截至)(?:日期|时间)?[是为到]?|最[晚迟]|的?(?:ddl|deadline)[是为]?|一下|谢谢"
    r"|[吧哈啊呀哦啦吗呢]+$"
)
_VAGUE_OBJECT = Pattern(r"[a-z]+ (?:it|that|this|then|them)\b|[a-z]+$")
_NO_TASK = Bilingual(
    "send an invite|try again|before then|valid for|expires in|sign in|log in|click|tap|your "
    "(?:connection"
    "|browser)",
    "内有效|重试|请输入|请稍|点击(?!链接)",
)
_PERSON = Bilingual("i|i'll|me|my|you|your|we|please|remember|forget", "我|你|您|请|记得|别忘|麻烦")


def has_deadline(said: Said) -> bool:
    if not said.when:
        return False
    start, end = said.when.span
    return bool(
        _BY.before(said.live, start, 30)
        or _BY_CHINESE.match(said.live, end)
        or said.live[start:end].endswith("内")
        or said.live.startswith(("eod", "within"), start)
        or _DUE.search(said.live, said.signs)
    )


def todo(said: Said, *, strict: bool) -> Draft | None:
    when, deadline = said.when, has_deadline(said)
    if when and when.past:
        return None
    if strict and not (
        deadline and when and when.has_day and _PERSON.search(said.live, said.signs)
    ):
        return None
    timeless = said.timeless
    if "(" in timeless:  # as in 周五(3月6日)前
        timeless = blanked(timeless, [found.span() for found in _BRACKETED_TIME.finditer(timeless)])
    start, confidence = _task_start(said, timeless, deadline=deadline)
    if start is None or (strict and confidence < 0.8):
        return None
    if _NO_TASK.search(said.live, said.signs):
        return None
    title, span = _title(said, timeless, start)
    if deadline and (
        len(title) < 2
        or (start and _VAGUE_OBJECT.fullmatch(title.lower()) and not _NEEDED.search(timeless))
    ):
        whole, whole_span = _title(said, timeless, opening_end(timeless))
        whole = "" if _REQUEST.search(whole.lower(), said.signs) and title else whole
        title, span, confidence = (
            whole or title,
            whole_span if whole else span,
            min(confidence, 0.65),
        )
    if len(title) < 2 or (strict and (confidence < 0.8 or "within" in said.signs)):
        return None
    draft = said.draft(TODO, "title", title, confidence, span)
    if when and when.due and (when.has_day or when.has_clock or deadline):
        said.fill(draft, "due_time", when.due.isoformat(), when.confidence, when.span)
        draft.conflict = when.conflict
    return draft


def _task_start(said: Said, timeless: str, *, deadline: bool) -> tuple[int | None, float]:
    chinese = is_chinese(timeless)
    occasion = said.when and not deadline and OCCASION.search(timeless, said.signs)
    if found := _REMINDER.search(timeless, said.signs):
        # 记得明天三点开会 is an appointment; "remind me to call Jo" is not.
        if not (occasion and (chinese or not _VERB.match(timeless, found.end()))):
            return found.end(), 0.85
        if chinese and _acts_on(timeless, found.end(), occasion.start()):
            return found.end(), 0.85
    for found in _REQUEST.every(timeless, said.signs):
        if found[0].isascii():
            verb = _VERB.match(timeless, found.end())
            if verb and not (
                occasion and _arranges(verb[1], occasion.start(), verb.start(1), said)
            ):
                return verb.start(1), 0.85 if said.when or found[0] not in (
                    "let me",
                    "must",
                ) else 0.6
        elif _acts_on(timeless, found.end(), occasion.start() if occasion else len(timeless)):
            return found.end() - found[0].endswith("把"), 0.85
    opening = opening_end(timeless)
    lead = len(timeless) - len(timeless[opening:].lstrip("\0 ,"))
    if deadline:
        if found := _NEEDED.search(timeless):
            return found.end(), 0.75
        if _DUE.search(timeless, said.signs):
            return lead, 0.75
        if _VERB.match(timeless) or (chinese and _CHINESE_VERB.search(timeless)):
            return lead, 0.8
        if not (OCCASION.search(timeless, said.signs) or GATHERING.search(timeless, said.signs)):
            return lead, 0.6
    elif chinese and said.when and _HANDING_OVER.match(timeless, opening):
        return lead, 0.75
    elif (said.when and not said.when.has_clock and _PHONING.match(timeless, lead)) or (
        not occasion
        and (_ERRAND.match(timeless, lead) or (said.when and _is_order(timeless, lead)))
    ):
        return lead, 0.7
    return None, 0


def _is_order(timeless: str, lead: int) -> bool:
    if timeless.startswith(("把", "交", "提交"), lead):
        return _acts_on(timeless, lead, len(timeless))
    return timeless.startswith(
        ("send ", "submit ", "email ", "finish ", "book ", "bring ", "return ", "take "), lead
    )


def _acts_on(timeless: str, start: int, end: int) -> bool:
    clause = _CLAUSE.match(timeless, start)
    return bool(clause and _CHINESE_VERB.search(timeless, start, min(end, clause.end())))


def _arranges(verb: str, occasion_at: int, verb_at: int, said: Said) -> bool:
    """As in "can you do lunch on Friday", or "demo at 3, please bring a laptop"."""
    timed = bool(said.when and said.when.has_clock)
    if occasion_at < verb_at:
        return timed
    return verb in ("do", "make", "have", "grab", "move", "push") or (
        timed and verb in ("schedule", "set up", "book", "call", "confirm", "get")
    )


def _title(said: Said, timeless: str, start: int) -> tuple[str, Span]:
    start = len(timeless) - len(timeless[start:].lstrip("\0 ,:"))
    if start and timeless[start - 1] == "\0" and (rest := _BY_CHINESE.match(timeless, start)):
        start = rest.end()
    clause = _CLAUSE.match(timeless, start)
    end = clause.end() if clause else start
    folded, text = timeless[start:end], said.text[start:end]
    for pattern in (_TIME_WITH_GLUE, _POLITE, _POLITE):
        for found in reversed(list(pattern.finditer(folded))):
            folded, text = (
                whole[: found.start()] + whole[found.end() :] for whole in (folded, text)
            )
    title = " ".join(text.split()).strip(" :：-.")
    if len(title) > MAX_TITLE:
        title = title[:MAX_TITLE].rsplit(" ", 1)[0]
    return title[:1].upper() + title[1:], (start, end)
