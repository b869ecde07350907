"""The cheap filter. Text without one of these cues is not read any further."""

from deskstream.agents.actions.rules.moves import MOVING_WORDS
from deskstream.agents.actions.rules.patterns import Pattern, signs_in
from deskstream.agents.actions.rules.places import STREET_WORDS
from deskstream.agents.actions.rules.times_english import MONTH_WORDS, WEEKDAY_WORDS


def _words(words: str) -> frozenset[str]:
    return frozenset(words.split())


_DAYS = _words(f"{WEEKDAY_WORDS} today tonight tonite tomorrow tomorow tmrw tmr tmw eod eow cob")
_SPANS = _words(
    "morning afternoon evening day days week weeks weekend month hour hours minutes mins"
)
_ALONE = _DAYS | _words(
    "noon midday midnight lunchtime sometime oclock pm please pls plz kindly remind remember forget"
    " todo ll ill gotta lmk wdyt thoughts buy renew pay navigate directions heading headed meet"
    " address location venue www http https cancelled canceled cancel cancelling canceling scratch"
    " nevermind nvm postponed delayed code passcode password voucher coupon"
    " confirmation u wanna lets due"
    " deadline reminder self grab applications registration"
)
_WITH_A_NUMBER = STREET_WORDS | _words(
    f"{MONTH_WORDS} better instead order at am m p"
    " by around before until from between st nd rd th min hr hrs h pin otp"
    " tracking ref reference number id room moved pushed make say about in verify / : -"
)
_PAIRS = [
    (_words("you someone"), _words("can could would will should mind are do did have think need")),
    (_words("at"), _words("re m one two three four five six seven eight nine ten eleven twelve")),
    (_words("sure"), _words("make be")),
    (_words("i we"), _words("will should promised need must can gonna have got going")),
    (_words("need needs have head drive walk come"), _words("to")),
    (_words("after"), _words("lunch work")),
    (_words("let send email forward"), _words("s me")),
    (_words("pick called drop s"), _words("up off")),
    (_words("half quarter o"), _words("past to clock")),
    (_SPANS, _words(f"this next end in within at later earlier late early {MOVING_WORDS}")),
    (_words("pushed moved brought running"), _words("back up forward late")),
]
_PAIRED = frozenset().union(*(first for first, _ in _PAIRS))
_LABELS = ("where:", "item:", "task:", "to do:", "to-do:")
_CHINESE_DAYS = Pattern(
    "[今明后][天日早晚儿夜]|周[一二三四五六日天末1-7]|星期|礼拜|[下这本]个?[周月]"
    "|月[底末初\\d一二三四五六七八九十]|\\d[号日]"
    "|下班|(?:小时|分钟|钟头|[天周])[内后之以]|[上下中]午|晚上"
)
_CHINESE = Pattern(
    _CHINESE_DAYS.source
    + "|[\\d二两三四五六七八九十] ?点|一点[半钟]|[请帮码吗哪址约]|[单议账]号|地点|提醒|记得"
    "|别忘|忘记|待办|务必|麻烦"
    "|辛苦|尽快|有空|赶紧|顺[路便]|怎么[走去]|需要|我[来得把会等稍待一晚]|你把|回头|取消"
    "|改[天期]|算了"
    "|推[迟后]|延[迟后期误]|顺延|提[前早]|往[前后]|[晚迟推].{1,3}(?:小时|分钟)|停课"
    "|作废|不[开办去聚来回在行]"
    "|导航|[打开骑]车|步行|走路|前往|坐[地公]"
    "|[接找回]我|等你|过来|你觉得|怎么样|了没|是不是|有没有|要不要|主题|什么时候|几点|找个?时间"
)
_PERSONS = _words(
    "i me my we us our you your let lets please remember forget meet join come see submit send"
)
_CHINESE_PERSONS = Pattern("[我咱你您请]|记得|别忘|大家")


def names_a_day(folded: str) -> bool:
    return not _DAYS.isdisjoint(signs_in(folded, chinese=False)) or bool(
        _CHINESE_DAYS.search(folded)
    )


def has_cue(folded: str, *, strict: bool) -> bool:
    """Whatever is true of a sentence is true of any text that holds it."""
    signs, chinese = signs_in(folded, chinese=False), not folded.isascii()
    if strict:
        if "cancel" in folded or "moved" in folded or "取消" in folded or "改到" in folded:
            return True
        if _PERSONS.isdisjoint(signs) and not (chinese and _CHINESE_PERSONS.search(folded)):
            return False
        return (
            "0" in signs
            or not _DAYS.isdisjoint(signs)
            or bool(chinese and _CHINESE_DAYS.search(folded))
        )
    if not _ALONE.isdisjoint(signs) or (chinese and _CHINESE.search(folded)):
        return True
    if (
        "?" in folded
        or "[ ]" in folded
        or "@ " in folded
        or ("0" in signs and not _WITH_A_NUMBER.isdisjoint(signs))
    ):
        return True
    if ":" in folded and any(label in folded for label in _LABELS):
        return True
    return not _PAIRED.isdisjoint(signs) and any(
        not one.isdisjoint(signs) and not other.isdisjoint(signs) for one, other in _PAIRS
    )
