"""English days, clock times and lengths, and dates written in figures."""

from datetime import timedelta

from deskstream.agents.actions.rules import time_parts as parts
from deskstream.agents.actions.rules.patterns import Found, Pattern
from deskstream.agents.actions.rules.time_parts import Context, Part, Period, Table

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
MONTH_WORDS = f"{_MONTHS} jan feb mar apr jun jul aug sept sep oct nov dec"
WEEKDAY_WORDS = f"{_WEEKDAYS} mon tues tue weds wed thurs thur thu fri sat sun"
_HOUR_WORDS = "one two three four five six seven eight nine ten eleven twelve"
MONTH, WEEKDAY = (f"(?:{'|'.join(words.split())})" for words in (MONTH_WORDS, WEEKDAY_WORDS))
_MONTH_NUMBERS = {name[:3]: number for number, name in enumerate(_MONTHS.split(), 1)}
WEEKDAY_NUMBERS = {name[:3]: number for number, name in enumerate(_WEEKDAYS.split())}
_NUMBERS: dict[str, float] = {word: n for n, word in enumerate(_HOUR_WORDS.split(), 1)}
_NUMBERS |= {"a": 1, "an": 1, "half a": 0.5, "half an": 0.5, "a half": 0.5, "a couple of": 2}
_NUMBERS |= {"a couple": 2, "a few": 3, "fifteen": 15, "twenty": 20, "thirty": 30, "forty": 40}
_NUMBERS |= {"forty-five": 45, "forty five": 45, "ninety": 90, "quarter": 15, "half": 30}
_HOUR = rf"(?:\d\d?|{'|'.join(_HOUR_WORDS.split())})"
_AMOUNT = rf"(?:\d{{1,3}}(?:\.\d)?|{'|'.join(sorted(_NUMBERS, key=len, reverse=True))})"
_UNITS = "minutes minute mins min hours hour hrs hr h days day weeks week"
_LENGTH = rf"({_AMOUNT})[ -]?({'|'.join(_UNITS.split())})\b( and a half)?"
_ALONE = r"(?<![\w.:/$#£€¥-])"
_NO_COUNT = (
    r"(?= ?$| ?[,;!?)\n\0\u3002-\u9fff]|: |/\d\d?\?|\.(?!\d)| ?- "
    r"| (?:on|in|at|to|for|with|and|or|then|so|if"
    rf"|today|tonight|tomorrow|tmrw?|this|next|sharp|ish|instead|works?|please|ok|{WEEKDAY}"
    r"|[ecmp][sd]?t|utc|gmt|till?|until|near|outside|as|not|but|w|we|i|my|your|is|over|via)\b"
    r"|-?ish)"
)
_TO = r" ?(?:-|~|—|to|till?|until|and) ?"
_PERIODS: dict[str, Period] = {"morning": "morning", "afternoon": "afternoon", "lunchtime": "noon"}
_PERIODS |= {"evening": "evening", "night": "evening", "after lunch": "afternoon"}
_PERIODS |= {"first thing": "morning", "after work": "evening"}
_MONTH_FIRST = ("en-us", "en-ca", "en-ph", "zh", "ja", "ko")
_BEFORE_DATE = Pattern(
    rf"(?:\b(?:on|by|due|before|until|for|from|date|is|{WEEKDAY})[:,.]? |^|[于在到至])$"
)
_AFTER_DATE = Pattern(r",? ?(?:at |@|\d\d?(?::\d\d| ?[ap]m)|[(上下晚早中前号日周]|$)")
_BEFORE_PERIOD = Pattern(" ?(?:[上下中]午|[早晚]上|[号日])")
_BEFORE_SHORT_DAY = Pattern(r"\b(?:on|by|this|next|until|before|for|due|to)[: ] ?$")
_AFTER_SHORT_DAY = Pattern(
    rf"[.,]? (?:at |@|\d|half |quarter |noon|morning|afternoon|evening|night|{MONTH}\b)"
)


def _number(word: str) -> float:
    return _NUMBERS.get(word) or float(word)


def _named_day(found: Found, context: Context) -> Part:
    word = found[0]
    if word.startswith(("toni", "last")):
        return parts.days_ahead(context, -word.startswith("last"), "evening")
    days = 2 if "after" in word else {"tod": 0, "yes": -1}.get(word[:3], 1)
    return parts.days_ahead(context, days)


def _weekday(found: Found, context: Context) -> Part | None:
    which, name, week = found[1] or "", found[2], found[3] or ""
    if name in ("sat", "sun", "wed", "mon") and not (which or week):
        text = found.string
        if not (
            _BEFORE_SHORT_DAY.before(text, found.start())
            or _AFTER_SHORT_DAY.match(text, found.end())
        ):
            return None
    weekday, today = WEEKDAY_NUMBERS[name[:3]], context.today.weekday()
    if "last" in which + week or "past" in which:
        return Part("day", day=context.today - timedelta((today - weekday) % 7 or 7))
    if "after next" in week or "week from" in which:
        days = (weekday - today) % 7 + 7
        return Part("day", parts.GUESS, context.today + timedelta(days))
    if "next" in which + week:
        # Said on a Monday, "next Friday" is in four days to some and in eleven to others.
        ambiguous = (weekday > today and "week" not in which + week) or today == 6
        confidence = parts.GUESS if ambiguous else parts.RELATIVE
        return Part("day", confidence, parts.in_week(context, 1, weekday))
    return parts.coming(context, weekday)


def _month_and_day(found: Found, context: Context) -> Part:
    month = _MONTH_NUMBERS[found["month"][:3]]
    part = parts.on_date(context, found["year"], month, int(found["day"]))
    if part.day and found["last"] and int(found["last"]) > part.day.day:
        part.last_day = part.day.replace(day=int(found["last"]))
    return part


def _slashed_date(found: Found, context: Context) -> Part | None:
    first, second, text = int(found[1]), int(found[3]), found.string
    dated = _BEFORE_DATE.before(text, found.start()) or _AFTER_DATE.match(text, found.end())
    # 3.15 is a date only just before a Chinese time of day.
    dated = dated if found[2] == "/" else _BEFORE_PERIOD.match(text, found.end())
    if found[0] in ("24/7", "50/50") or not (found[4] or dated):
        return None
    locale = context.locale.lower().replace("_", "-")
    undecided = locale in ("en", "")
    month_first = second > 12 or (first <= 12 and (undecided or locale.startswith(_MONTH_FIRST)))
    month, day = (first, second) if month_first else (second, first)
    part = parts.on_date(context, found[4], month, day)
    part.conflict = undecided and month != day <= 12
    return part


def _stretch(found: Found, context: Context) -> Part:
    edge, which, unit = found[1] or "", found[2] or "", found[3]
    ahead = {"next": 1, "last": -1}.get(which.strip(), 0)
    if unit == "month":
        last = parts.month_end(context, ahead)
        if "end" in edge:
            return last
        first = parts.month_start(context, ahead)
        return Part("day", parts.UNCLEAR, first if ahead else context.today, last.day)
    if unit == "weekend":
        return parts.some_day_of_week(context, ahead, 5, 6)
    if "end" in edge:
        return Part("day", parts.LIKELY, parts.some_day_of_week(context, ahead).last_day)
    return parts.some_day_of_week(context, ahead)


def _clock(found: Found, context: Context) -> Part | None:
    written, minute, half = found["hour"], found["minute"], found["half"]
    hour = int(_number(written))
    if half and hour <= 12:
        hour = hour % 12 + (12 if half == "p" else 0)
    padded = written[0] == "0"
    return parts.clock(hour, int(_number(minute or "0")), settled=bool(half) or padded)


def _spoken_clock(found: Found, context: Context) -> Part:
    hour, minute = int(_number(found[3])), int(_number(found[1]))
    if found[2] == "to ":
        hour, minute = hour - 1 or 12, 60 - minute
    part = parts.clock(hour, minute)
    if found[4]:
        part.period = "morning" if found[4] == "a" else "afternoon"
    return part


def _length(found: Found) -> timedelta:
    unit = {"m": 1, "h": 60, "d": 1440, "w": 10080}[found[2][0]]
    return timedelta(minutes=unit * (_number(found[1]) + 0.5 * bool(found[3])))


def _close(found: Found, context: Context) -> Part:
    return Part("period", parts.LIKELY, period="close of work")


_ORDINAL = r"(?:st|nd|rd|th)?"
_YEAR = r"(?:,? (?P<year>(?:19|2\d|99)\d\d)\b)?"
_NO_HALF, _NO_MINUTE = "(?P<half>)", "(?P<minute>)"
RULES: Table = [
    (
        "today tonight tonite tomorrow tomorow tmrw tmr tmw yesterday night",
        r"\b(?:(?:the )?day after tomorrow|today|toni(?:ght|te)|tomorr?ow|tmrw?|tmw|yesterday"
        r"|last night)\b",
        _named_day,
    ),
    (
        WEEKDAY_WORDS,
        r"\b(this coming |this past |this |next week,? (?:on )?|next |last |coming |every "
        rf"|a week from )?({WEEKDAY})\b( (?:of )?(?:next|this|last) week| after next)?",
        _weekday,
    ),
    (
        MONTH_WORDS,
        rf"\b(?P<month>{MONTH})\.? (?:the )?(?P<day>\d\d?){_ORDINAL}\b(?!:\d| ?[ap]m\b)"
        rf"(?:{_TO}(?P<last>\d\d?){_ORDINAL}\b(?![:.]\d| ?[ap]m\b))?{_YEAR}",
        _month_and_day,
    ),
    (
        MONTH_WORDS,
        rf"{_ALONE}(?:the )?(?P<day>\d\d?){_ORDINAL}(?:{_TO}(?P<last>\d\d?){_ORDINAL})? (?:of )?"
        rf"(?P<month>{MONTH})\b(?! (?:be|have|not)\b){_YEAR}",
        _month_and_day,
    ),
    (
        "- / .",
        r"(?<![\w.])(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d|\.\d)(?:t(?=\d))?",
        lambda found, context: parts.on_date(context, found[1], int(found[2]), int(found[3])),
    ),
    (
        "/ .",
        r"(?<![\w./])(\d\d?)([/.])(\d\d?)(?:\2(20\d\d|(?<=/)\d\d))?(?![\w/%]|\.\d)",
        _slashed_date,
    ),
    (
        "st nd rd th",
        rf"\bthe (\d\d?)(?:st|nd|rd|th)\b(?:{_NO_COUNT}| from| of (this|next) month)",
        lambda found, context: parts.day_of_month(
            context, int(found[1]), {"this": 0, "next": 1}.get(found[2])
        ),
    ),
    (
        "week weekend month",
        r"\b(?=end|the|this|next|last|early|late|some)((?:the )?end of |early |later? "
        r"|some ?time )?"
        r"(?:(this |next |last )|(?<=of )(?:the )?|the (?=weekend))(weekend|week|month)\b",
        _stretch,
    ),
    (
        "eow",
        r"\beow\b",
        lambda _, context: Part("day", parts.LIKELY, parts.some_day_of_week(context, 0).last_day),
    ),
    (
        "sometime soon days point",
        r"\b(?:sometime(?: soon)?|soon|one of these days|at some point|in the next few days)\b",
        lambda _, context: Part("day", 0.3, context.today + timedelta(1)),
    ),
    (
        "eod cob end close",
        r"\b(?:eod|cob|(?:the )?(?:end|close) of (?:the )?(?:day|business|play))\b",
        _close,
    ),
    (
        "morning afternoon evening night lunchtime after first",
        rf"(?<!good )\b(?:in the |(this ))?({'|'.join(_PERIODS)})\b",
        lambda found, context: (
            parts.days_ahead(context, 0, _PERIODS[found[2]])
            if found[1]
            else Part("period", period=_PERIODS[found[2]])
        ),
    ),
    (
        "noon midday midnight",
        r"\b(?:12(?::00)? ?)?(?:noon|midday|(midnight))\b",
        lambda found, _: parts.clock(24 if found[1] else 12, settled=True),
    ),
    (
        "am pm m p",
        rf"(?<![\w.:$])(?P<hour>{_HOUR})(?:[:. ]?(?P<minute>\d\d|thirty|fifteen))? ?"
        r"(?P<half>[ap])(?:m\b|\.m\b\.?|(?<=\d[ap])\b)",
        _clock,
    ),
    (
        ":",
        rf"(?<![\d.])(?<!\d:)(?P<hour>\d\d?):(?P<minute>\d\d)(?::00)?(?!\d|[:.]\d){_NO_HALF}",
        _clock,
    ),
    (
        ". h",
        r"(?<![\w.$£€])(?P<hour>[01]\d|2[0-3])[.h](?P<minute>[0-5][05])"
        rf"(?:(?= ?- ?\d\d\.\d\d\b)|(?<=\d-.....)|(?<=h..)\b){_NO_HALF}",
        _clock,
    ),
    (
        "at",
        rf"(?<=\bat )(?P<hour>0\d|1\d|2[0-3])(?P<minute>00|15|30|45){_NO_COUNT}{_NO_HALF}",
        _clock,
    ),
    ("clock oclock", rf"\b(?P<hour>{_HOUR}) ?o'?clock{_NO_HALF}{_NO_MINUTE}", _clock),
    (
        f"0 {_HOUR_WORDS}",
        rf"(?<=[ @])(?={_HOUR})"
        r"(?:(?<=\bat )|(?<=@)|(?<=@ )|(?<=\baround )|(?<=\bby )|(?<=\bbefore )|"
        rf"(?<=\buntil )"
        r"|(?<=day )|(?<=day, )|(?<=tomorrow )|(?<=tonight )|(?<=\bsay )|(?<=how about )|"
        r"(?<=what about )|(?<=we do )|(?<='t do )|(?<='s do )|(?<=you do )|(?<=actually )|"
        r"(?<=\bit to )|"
        r"(?<=ed to )|(?<=\bmake it ))"
        rf"(?P<hour>{_HOUR})(?:[. ](?P<minute>[0-5][05]|thirty|fifteen|forty.five))?"
        rf"{_NO_COUNT}{_NO_HALF}",
        _clock,
    ),
    (
        "am pm m :",
        rf"(?=\d){_ALONE}(?P<hour>\d\d?)(?=(?:{_TO}| or )\d\d?(?::\d\d| ?[ap]\.?m\b))"
        rf"{_NO_HALF}{_NO_MINUTE}",
        _clock,
    ),
    (
        "or instead better",
        rf"(?=\d){_ALONE}(?P<hour>1[0-2]|[1-9])(?= or \d\d?\?| instead\b| (?:works|is) better)"
        rf"{_NO_HALF}{_NO_MINUTE}",
        _clock,
    ),
    (
        "from between",
        rf"(?:(?<=from )|(?<=between ))(?P<hour>\d\d?)"
        rf"(?={_TO}\d\d?{_NO_COUNT}){_NO_HALF}{_NO_MINUTE}",
        _clock,
    ),
    (
        "half quarter past",
        rf"\b(half|quarter|ten|twenty|five) (past |after |(?<=quarter )to |(?<=half ))({_HOUR})\b"
        r"(?: ?([ap])m\b)?",
        _spoken_clock,
    ),
    (
        _UNITS,
        rf"\b(?:in|within) (?:about |around |the next )?{_LENGTH}",
        lambda found, context: parts.later(context, _length(found), roughly="few" in found[0]),
    ),
    (
        "in",
        r"\bin (5|10|15|20|30)(?=[!?]|\.?$)",
        lambda found, context: parts.later(context, timedelta(minutes=int(found[1]))),
    ),
    (
        "from",
        rf"\b{_LENGTH} from (?:now|today)",
        lambda found, context: parts.later(context, _length(found)),
    ),
    (
        _UNITS,
        rf"\b(?:for (?:about )?)?{_LENGTH}",
        lambda found, _: Part("length", length=_length(found)),
    ),
]
