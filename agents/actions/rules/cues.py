"""The cheap filter. Text without one of these cues is not read any further."""

from deskstream.agents.actions.rules.patterns import Pattern, signs_in
from deskstream.agents.actions.rules.places import STREET_WORDS
from deskstream.agents.actions.rules.times_english import MONTH_WORDS, WEEKDAY_WORDS


def _words(words: str) -> frozenset[str]:
    return frozenset(words.split())


_DAYS = _words(
    f"{WEEKDAY_WORDS} today tonight tonite tomorrow tomorow tmrw tmr tmw eod eow cob morning"
    " afternoon evening week weekend month weeks days hour hours minutes mins"
)
_ALONE = _DAYS | _words(
    "noon midday midnight lunchtime sometime clock oclock half quarter pm please pls plz kindly"
    " remind remember forget todo ll ill gotta need must lmk wdyt thoughts buy renew pay pick"
    " navigate directions heading headed head drive walk meet address location venue www http https"
    " cancelled canceled cancel cancelling canceling called scratch nevermind nvm postponed code"
    " passcode password voucher coupon confirmation reference u wanna lets let due deadline"
)
_WITH_A_NUMBER = STREET_WORDS | _words(
    f"{MONTH_WORDS} at am a p by around before until from between st nd rd th min hr hrs h pin otp"
    " tracking ref number id room moved pushed make say"
)
_PAIRS = [
    (_words("you someone"), _words("can could would will are do did have think")),
    (_words("at"), _words("re m one two three four five six seven eight nine ten eleven twelve")),
    (_words("make be"), _words("sure")),
    (_words("i"), _words("will should promised")),
]
_MARKS = Pattern(r"\?|:(?:(?<=\d:)\d|(?<=where:)|(?<=item:)|(?<=task:)|(?<=to do:)|(?<=to-do:))")
_FIGURES = Pattern(r"\d[/.-]\d")
_CHINESE_DAYS = Pattern(
    "[今明后後][天日早晚儿夜]|周|週|星期|礼拜|月|号|下班|小时|分钟|天[内后之]|[上下中]午|晚上"
)
_CHINESE = Pattern(
    _CHINESE_DAYS.source
    + "|[点點时早请帮码吗哪址约]|提醒|记得|别忘|忘记|待办|务必|麻烦|辛苦你|需要"
    "|我[来得把会等稍待一]|你把|回头"
    "|取消|改[天期]|算了|作废|不[开办去聚来回在行]|导航|[打开骑]车|步行|走路|前往|坐[地公]"
    "|[接找回]我|等你|过来|你觉得|怎么样|了没|是不是|有没有|要不要|主题"
)
_PERSONS = _words(
    "i me my we us our you your let lets please remember forget meet join come see submit send"
)
_CHINESE_PERSONS = Pattern("[我咱你您请]|记得|别忘|大家")


def has_cue(folded: str, *, strict: bool) -> bool:
    """Whatever is true of a sentence is true of any text that holds it."""
    signs, chinese = signs_in(folded, chinese=False), not folded.isascii()
    if strict:
        if _PERSONS.isdisjoint(signs) and not (chinese and _CHINESE_PERSONS.search(folded)):
            return False
        return (
            "0" in signs
            or not _DAYS.isdisjoint(signs)
            or bool(chinese and _CHINESE_DAYS.search(folded))
        )
    if not _ALONE.isdisjoint(signs) or (chinese and _CHINESE.search(folded)):
        return True
    if "0" in signs and (not _WITH_A_NUMBER.isdisjoint(signs) or _FIGURES.search(folded)):
        return True
    if ("?" in folded or ":" in folded) and _MARKS.search(folded):
        return True
    return any(not one.isdisjoint(signs) and not other.isdisjoint(signs) for one, other in _PAIRS)
