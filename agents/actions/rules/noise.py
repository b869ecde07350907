"""Signs that words ask nothing of the reader: code, logs, news, and what is over or called off."""

from deskstream.agents.actions.rules.patterns import Bilingual, Pattern, fold
from deskstream.agents.actions.rules.times_chinese import AGREED

_MACHINE_START = Pattern(
    r"[$#%] |-- |echo |return |✓ |>>> |//|/\*|<[a-z/!]|[{}\"']|\[ *\d+\.\d"
    r"|\[?\d{4}[-/]\d\d[-/]\d\d[ t]\d\d:\d\d:\d\d"
    r"|\[?\d\d:\d\d:\d\d|[a-z]{3} +\d\d? \d\d:\d\d:\d\d|(?:def|import|const|var|assert|elif) "
    r"|from [\w.]+ import|\[?(?:info|warn(?:ing)?|error|debug|trace|fatal|fixme)(?:[]:]| {2})"
    r"|(?:git|npm|pip|curl|wget|sudo|docker|kubectl) |[\w.-]{1,30}@[\w.-]{1,30}:|[0-9a-f]{7,40} "
    r"(?<!\d{7} )"
    r"|[-d][rwx-]{9}|[+|]"
)
_MACHINE_INSIDE = Pattern(
    r"""[{}`]|=[=>"' ]|\((?:["')]|(?<=[a-z]\()[a-z_]{1,20}[,)=.])|\);|::|_"""
    r"""(?<=[a-z]_)[a-z]{1,20}[(=]"""
    r"| --[a-z]|&&| # |/\*|<>|->|\.(?:py|js|ts|go|rs|java|c):\d|http/\d|</"
)
_LEVEL = Pattern(r"\b(?:INFO|WARN|ERROR|DEBUG|TRACE|FATAL)\b")
REPORTED = Bilingual(
    r"according to|spokesman|spokeswoman|spokesperson|officials|minister|president|government"
    r"|senate|parliament|lawmakers"
    r"|council|police|analysts|investors|reuters|announced|expected(?<=is expected) to"
    r"|expected(?<=are expected) to"
    r"|forecast|showers|high of|highs of|degrees|sunny|cloudy|we're open|we are open|opening hours"
    r"|hours:"
    r"|open (?:daily|mon\w*|from|until)|leaders|councillors|candidates|organisers|organizers"
    r"|forecasters|they will|suppose|such as|for example|e\.g\.|for instance|by default|cron"
    r"|utc daily"
    r"|posted(?= on| by)|published(?= on| by)|last (?:seen|updated|edited|modified)"
    r"|all rights reserved|cookie policy",
    "据[报悉了统介]|记者|新华社|发言人|消息称|报道|国务院|外交部|气象|气温|多云|[小中大阵暴]雨"
    "|营业时间"
    "|开放时间|例如|比如|默认|示例|发布于|更新于|发表于|股价|系统将|同比|该[市公省国]|宣布|表示[:,]"
    "|[警官]方|民警|有关部门|主办方|日消息|本文|为例|客服时间",
)
CANCELLED = Bilingual(
    r"cancelled|canceled|cancelling|canceling|called off|scratch that|never mind|nevermind|nvm"
    r"|off(?:(?<=is off)|(?<='s off)|(?<=are off))(?! (?:to|on|until))"
    r"|not happening|no longer(?= (?:happening|on|needed|meeting|going|taking|having))"
    r"|postponed(?! to| until| till)|rain check|skipping"
    r"|cancel(?= (?:our|today|tomorrow|tonight|lunch|dinner|that|\w{3,6}day))|skip(?<=s skip)",
    "(?<![需可要])取消(?!请|预约请)|不[开办去聚用上]了|不[开办去聚用上来][^,。]{1,3}了|作废|算了吧"
    "|改期(?![到至为])"
    "|暂停|停课|延期(?![到至])",
)
_UNABLE = "can't|cant|cannot|won't|wont|not|not able to|unable to|not going to|not gonna"
_ATTEND = (
    "(?:be able to )?(?:make|do|come|attend|join|meet|go|work|be (?:at|there|in|around|\\w+ing))"
)
DECLINED = Bilingual(
    "|".join(f"{unable} {_ATTEND}" for unable in _UNABLE.split("|"))
    + r"|doesn't work|doesnt work|not (?:free|available|coming|going|meeting|around|having)"
    r"|busy|no (?:\w+ )?(?:meeting|stand-?up|class|call|sync|lecture|practice|school)s?"
    r"|there(?: is|'s) no|isn't (?:a|any|happening)|no need to|not (?:need|have) to"
    r"|don't (?:need|have to|bother|worry)|dont (?:need|have to|bother|worry)",
    "[去来到]不了|参加不了|不能(?<!能不能)(?:来|去|参加)|不(?<!参不)(?<!加不)参加|(?<!有)没空|"
    "(?<!有)没时间|不行(?<!行不行)"
    "|不用(?<!用不用)|不必|无需|不需要|(?<!有)没有?(?:会|课|例会|组会)|赶不上|不开"
    "(?<!开不开)[^始心]|不上课",
)
_DONE = "finished completed delivered submitted sent paid"
PAST = Bilingual(
    r"was(?! (?:thinking|wondering|hoping|told))|were(?! (?:thinking|wondering|hoping))|went|had"
    r"(?! "
    r"(?:planned|scheduled|booked))|met|ran"
    r"|ago|already|yesterday|last (?:night|week|month|year|time)|did(?! you| u\b)|came|took|saw"
    r"|spoke"
    r"|missed|attended|ended|started|happened|talked|arrived|discussed|used to|"
    + "|".join(
        f"{done}(?<!be {done})(?<!it {done})(?! by| you an invite| an invite)"
        for done in _DONE.split()
    )
    + "|thanks for|thank you for|great (?:meeting|seeing|call|chat|talking)",
    f"(?:昨[天晚日]|前天|上个?(?:周|星期|礼拜|月)(?<![晚早马线]上周))(?!{AGREED})"
    "|去年|刚才|刚刚|已于|上次"
    "(?![说提约])|那天(?=我"
    "|他|她)"
    "|已经?(?:结束|完成|提交|交|发|开|送达|签收|恢复)|[开交发吃去聊见做][完过]了|结束了"
    "|[开聊吃等跑]了.{1,4}(?:小时|分钟)|[开聊]了[一半]天|[就才][^,。]{1,4}了|[发寄到来]的"
    "(?=.{0,3}$)|[开聊讲打]得(?:不错|很|挺|太)|一般|通常|每天|约等于|预计.{0,14}送达|关门|打烊|支出"
    "|辛苦了",
)
CONDITION = Bilingual(
    "if|unless|in case|whether", "如果|要是|如需|如有|若|假如|万一|的话|如不|如无"
)
_SAMPLE_FOLLOWS = Pattern(
    r"(?:\b(?:write|say|try|instead of|rather than|good|bad|better|before|after|sample|template"
    r"|example|like this)|范[例文]|模板|例句|正确|错误|这样[写说]) ?: ?$"
    r"|\b(?:we(?: have|'ve) all|imagine|picture this|(?:message|mail|email|text)s? like)\b.*$"
)
_ASKED = Pattern(r"[^,;.!。\n]{0,60}\?")
_STILL_ON = Bilingual(
    r"not (?:been |being |getting )?(?:cancel|call)\w*|isn't cancel\w*|wasn't cancel\w*"
    r"|hasn't been|don't cancel|won't be cancel\w*|no longer cancel\w*|might|may be|maybe"
    r"|could be|still on|back on",
    "[不没未别][有会要用]?被?取消|可能|也许|是否|是不是|照常|[吗么没]$",
)


def calls_off(folded: str, signs: set[str]) -> bool:
    """For text that speaks of cancelling: whether it is neither asked, denied nor conditional."""
    found = CANCELLED.search(folded, signs)
    if not found or _ASKED.match(folded, found.end()):
        return False
    before = folded[: found.end() + 2]
    return not (_STILL_ON.search(folded, signs) or CONDITION.search(before, signs))


def is_a_sample(source: str, at: int) -> bool:
    """Whether what starts there is shown as an example of a message, without quotation marks."""
    return bool(_SAMPLE_FOLLOWS.search(fold(source[max(0, at - 80) : at]).replace("\n", " ")))


def is_machine_text(text: str, folded: str) -> bool:
    return bool(
        _MACHINE_START.match(folded) or _MACHINE_INSIDE.search(folded) or _LEVEL.search(text)
    )
