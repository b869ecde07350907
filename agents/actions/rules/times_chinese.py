"""Chinese days, clock times and lengths."""

from datetime import timedelta

from deskstream.agents.actions.rules import time_parts as parts
from deskstream.agents.actions.rules.patterns import Found, Pattern
from deskstream.agents.actions.rules.time_parts import Context, Part, Period, Table

_DIGITS = {digit: n for n, digit in enumerate("零一二三四五六七八九")} | {"两": 2, "俩": 2, "几": 3}
_NUMBER = r"(?:\d{1,2}|[二三四五]?十[一二三四五六七八九]?|零?[一二两三四五六七八九]|零)"
_WEEK = "(?:周|星期|礼拜)"
_DAYS = {"大前": -3, "前": -2, "昨": -1, "今": 0, "明": 1, "后": 2, "大后": 3}
_PERIODS: dict[str, Period] = {"凌晨": "small hours", "半夜": "small hours", "中午": "noon"}
_PERIODS |= dict.fromkeys(("早上", "早晨", "上午", "一早", "清晨", "早间", "早"), "morning")
_PERIODS |= dict.fromkeys(("下午", "午后", "午饭后"), "afternoon")
_PERIODS |= dict.fromkeys(("晚上", "傍晚", "夜里", "晚间", "下班后", "晚", "夜"), "evening")
_PERIODS |= {"下班": "close of work"}
AGREED = "[一二三四五六日]?(?:说|提到?|约|定|讲)好?的"
"""After a past day, as in 昨天说的评审, that day is not the event's."""
_TO = " ?[-~—到至] ?"
_LENGTH = (
    rf"(?<![\d第])(\d{{1,3}}(?:\.\d)?|{_NUMBER}|半|几|俩) ?个?(半)?(小时|钟头|分钟|刻钟|天|{_WEEK})"
)
_SHORT = rf"(一刻|{_NUMBER}分钟?)"
_MINUTES = {"小时": 60, "钟头": 60, "分钟": 1, "刻钟": 15, "天": 1440}
_BEFORE_CLOCK = Pattern(rf"(?:[午晚早晨天日号到至从]|[晚早]上|{_WEEK}.|时间|[-~]) ?$")
_COUNTED = Pattern("[第这那有哪几差提说讲下]$")
_NOT_HOURS = Pattern(
    "[点儿]|建议|意见|要求|原因|问题|想法|看法|说明|内容|需要注意|区别|好处"
    "|[零一二三四五六七八九]个?[亿万倍米]"
)


def number(written: str) -> int:
    if written.isdigit():
        return int(written)
    tens, ten, units = written.rpartition("十")
    return (_DIGITS.get(tens, 1) * 10 if ten else 0) + _DIGITS.get(units[-1:], 0)


def weekday_number(written: str) -> int:
    return 6 if written in "日天" else number(written) - 1


def _ahead(which: str) -> int:
    return which.count("下") - which.count("上")


def _weekday(found: Found, context: Context) -> Part:
    which, weekday = found[1] or "每", weekday_number(found[2])
    if which == "每":
        return parts.coming(context, weekday)
    # Some start their week on Sunday.
    sunday = context.today.weekday() == 6
    if sunday and not _ahead(which):
        return parts.coming(context, weekday)
    day = parts.in_week(context, _ahead(which), weekday)
    return Part("day", parts.GUESS if sunday else parts.RELATIVE, day)


def _date(found: Found, context: Context) -> Part:
    years = {"今": str(context.today.year), "明": str(context.today.year + 1)}
    years["去"] = str(context.today.year - 1)
    year = years.get(found[1], found[1])
    year = year and "".join(str(number(digit)) for digit in year)
    part = parts.on_date(context, year, number(found[2]), number(found[3]))
    if part.day and found[4] and number(found[4]) > part.day.day:
        part.last_day = part.day.replace(day=number(found[4]))
    return part


def _day_of_month(found: Found, context: Context) -> Part:
    return parts.day_of_month(context, number(found[2]), _ahead(found[1]) if found[1] else None)


def _stretch(found: Found, context: Context) -> Part | None:
    ahead, unit, edge = _ahead(found[1] or ""), found[2], found[3]
    if not (found[1] or edge):
        return None
    if unit != "月":
        return parts.some_day_of_week(context, ahead, *((5, 6) if edge == "末" else (0, 4)))
    last = parts.month_end(context, ahead)
    if edge in ("底", "末"):
        return last
    first = parts.month_start(context, ahead if found[1] else 1)
    return Part("day", parts.UNCLEAR, first if ahead < 0 else max(first, context.today), last.day)


def _clock(found: Found, context: Context) -> Part | None:
    written, mark, minutes = found[1], found[2], found[3] or found[4] or ""
    text, start = found.string, found.start()
    introduced = _BEFORE_CLOCK.before(text, start)
    if not introduced:
        # 快一点 is "faster", and 三点建议 is "three suggestions".
        alone = not minutes and not found[0].endswith(("钟", "整"))
        if alone and (written == "一" or _COUNTED.before(text, start)):
            return None
        if mark == "时" or (written == "一" and minutes == "一"):
            return None
    elif written == "一" and not minutes and text[max(start - 1, 0)] in "早晚到":
        return None
    if _NOT_HOURS.match(text, found.end(2)):
        return None
    minute = {"半": 30, "一刻": 15, "三刻": 45, "1刻": 15, "3刻": 45, "": 0}.get(minutes)
    return parts.clock(number(written), number(minutes) if minute is None else minute)


def _around_the_hour(found: Found, context: Context) -> Part:
    """差一刻三点, 三点差五分 and 三点过十分."""
    hour, written = number(found[2] or found[3]), found[1] or found[5]
    minutes = 15 if written == "一刻" else number(written.rstrip("分钟"))
    if found[4] == "过":
        return parts.clock(hour, minutes)
    return parts.clock(hour - 1 or 12, 60 - minutes)


def _one_of_two_hours(found: Found, context: Context) -> Part | None:
    text = found.string
    if not _BEFORE_CLOCK.before(text, found.start()) or _NOT_HOURS.match(text, found.end()):
        return None
    part = parts.clock(number(found[1][:-1]))
    part.confidence = parts.GUESS
    return part


def _length(found: Found) -> timedelta:
    written = found[1]
    amount = 0.5 if written == "半" else float(written) if written.isascii() else number(written)
    return timedelta(minutes=(amount + 0.5 * bool(found[2])) * _MINUTES.get(found[3], 10080))


def _later(found: Found, context: Context) -> Part:
    return parts.later(context, _length(found), roughly=found[1] == "几")


RULES: Table = [
    (
        "的",
        rf"(?:昨[天晚日]|前天|(?<![晚早马线])上个?(?:{_WEEK}|月)){AGREED}",
        lambda *_: Part("aside"),
    ),
    (
        "昨 今 明 前 后",
        r"(?<![说证表聪文提之以目然最])(大?[前后]|[昨今明])(天|儿个?|(?<![前后])[日早晚夜]上?)",
        lambda found, context: parts.days_ahead(
            context, _DAYS[found[1]], _PERIODS.get(found[2][0], "")
        ),
    ),
    (
        "午",
        r"(?<![说证表聪文小如至])([今明])(?=[上下中]午)",
        lambda found, context: parts.days_ahead(context, _DAYS[found[1]]),
    ),
    (
        "周 期 拜",
        rf"(下下|上上|(?<!一)下|(?<![晚早马线加])上|这|本|每)?个?{_WEEK}(?:的?{_WEEK})?"
        r"([一二三四五六日天]|[1-7](?![\d:点]))(?!(?<=一)(?:[起直定次些]|下(?!午))|(?<=天)[气天])",
        _weekday,
    ),
    (
        "月",
        rf"(?:(\d{{4}}|二[〇零][〇零一二三四五六七八九]{{2}}|[今明去]) ?年 ?)?"
        rf"(?<!\d)({_NUMBER}) ?月 ?({_NUMBER})(?!\d) ?[日号]?"
        rf"(?:{_TO}({_NUMBER})[日号])?",
        _date,
    ),
    (
        "-",
        r"(?<![\w.-])(?<!\d:)(0[1-9]|1[0-2])-([0-3]\d)(?= \d\d?:\d\d)",
        lambda found, context: parts.on_date(context, None, int(found[1]), int(found[2])),
    ),
    (
        "号 日",
        rf"(?:(下下|下|上|这|本|每)个?月|(?<![\w路街道巷弄第院区楼-]))({_NUMBER})(?:号|(?<=\d)日)"
        r"(?![楼线门馆院厅床位桌口机窗柜店房教选球航站登诊车]|会议室|[a-z])",
        _day_of_month,
    ),
    ("周 期 拜 月", rf"(下下|(?<!一)下|上|这|本)?个?({_WEEK}|月)([末底初]?)", _stretch),
    (
        "改 回 找 抽 过 哪 空",
        "改天|过[两几]天|哪天|找个?时间|抽个?时间|回头(?=[再一约聊])|有空(?=一起|再|约|聚)",
        lambda _, context: Part("day", 0.3, context.today + timedelta(1)),
    ),
    (
        "午 早 晚 晨 夜 班",
        "|".join(name for name in _PERIODS if len(name) > 1).replace("早上", "早上(?!好)")
        + rf"|[早晚](?=(?!一点){_NUMBER}[点:])",
        lambda found, _: Part("period", period=_PERIODS[found[0]]),
    ),
    (
        "点 时",
        rf"(?<![\d.])({_NUMBER}) ?(点|时(?![间候期]))(?:钟|整|(半|[一三13]刻)"
        rf"|((?:\d\d|零.|[二三四五]?十[一二三四五六七八九]?|\d(?=分))(?![\d楼号层])"
        r"(?:(?<!一)|(?!起)))分?)?",
        _clock,
    ),
    (
        "点",
        rf"(?<![\d.:周期拜])({_NUMBER})(?={_TO}{_NUMBER}点)",
        lambda found, _: parts.clock(number(found[1])),
    ),
    ("差 过", rf"差{_SHORT}({_NUMBER})点|({_NUMBER})点([差过]){_SHORT}", _around_the_hour),
    (
        "点",
        r"(?<![\d十周期拜第])(两三|三四|四五|五六|六七|七八|八九|九十|一两|十一二)点",
        _one_of_two_hours,
    ),
    (
        "午 早 晚",
        r"(?:(?<=[上下中]午)|(?<=[早晚]上))([01]?\d|2[0-3])\.([0-5]\d)(?![\d元折%])",
        lambda found, _: parts.clock(int(found[1]), int(found[2])),
    ),
    ("后 内", rf"{_LENGTH}(?:[之以]?后|[之以]?内)", _later),
    ("过", rf"再?过{_LENGTH}", _later),
    ("时 钟 推 延 提 挪", _LENGTH, lambda found, _: Part("length", length=_length(found))),
]
