"""Finds the parts of a time in a sentence, and puts them together."""

from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta

from deskstream.agents.actions.rules import time_parts, time_zones, times_chinese, times_english
from deskstream.agents.actions.rules.patterns import Bilingual, Pattern, Span, fold, signs_in
from deskstream.agents.actions.rules.time_parts import GUESS, LIKELY, RELATIVE, Context, Part
from deskstream.schemas.actions import SURE, VAGUE

MAX_PHRASE = 600
_RULES = [
    (frozenset(signs.split()), Pattern(source), read)
    for signs, source, read in times_english.RULES + times_chinese.RULES + time_zones.RULES
]
_SIGNS = frozenset().union(*(signs for signs, _, _ in _RULES))
_RULES_BY_SIGN = {sign: [n for n, rule in enumerate(_RULES) if sign in rule[0]] for sign in _SIGNS}
_USUAL_HOUR = {"small hours": 5, "morning": 9, "noon": 12, "afternoon": 14, "evening": 19}
_USUAL_HOUR["close of work"] = 18
_RANGE = Pattern(r" ?(?:-|~|—{1,2}|to|till?|until|through|thru|and|到|至) ?(?:[上下中]午|晚上)? ?")
_BARE_END = Pattern(r" ?(?:-|to|till?|until|and) ?(\d\d?)(?![\d:]| ?[a-z]{0,9}s\b)")
_NEXT_TO = Pattern(r"[ ,(]{0,3}(?:(?:at|on|from|by|@|的|the)[ ,]{0,2})?[ )]{0,2}")
_OR = Pattern(
    r"[,?]? \(?or (?:maybe |at |on |the )?(?:\d|(?:one|two|three|four|five|six|seven|eight|nine|ten"
    r"|eleven|twelve|half|next|later|earlier|after)\b)|/\d\d?\b(?! ?[a-z]{3})"
    r"|,? ?(?:或者?|还是)[\d一二两三四五六七八九十下晚早]"
)
_EVENING = Bilingual(
    "dinner|drink|drinks|party|movie|film|concert|supper|beer|beers|pub|bar|gig|show",
    "晚饭|晚餐|聚餐|电影|夜宵|火锅|烧烤|喝酒|晚会|演唱会",
)
_MORNING = Bilingual(
    "breakfast|standup|stand-up|brunch|coffee|school|flight", "早餐|早饭|晨会|早会|站会|晨跑"
)


@dataclass(slots=True)
class When:
    start: datetime
    end: datetime | None
    """Only when the text gives one. For whole days, the midnight after the last."""
    all_day: bool
    confidence: float
    conflict: bool
    span: Span = (0, 0)
    """The words that say most of it."""
    has_day: bool = False
    has_clock: bool = False
    past: bool = False
    """Its day is over."""
    due: datetime | None = None
    """The same words read as a deadline."""


def time_in(snippet: str, now: datetime, locale: str) -> When | None:
    folded, context = fold(snippet[:MAX_PHRASE]).replace("\n", " "), Context(now, locale)
    return resolve(parts_in(folded, signs_in(folded), context), folded, context)


def parts_in(folded: str, signs: set[str], context: Context) -> list[Part]:
    """Of two parts that overlap, the one that starts first wins, and then the longer."""
    found: list[Part] = []
    for number in sorted({n for sign in signs & _SIGNS for n in _RULES_BY_SIGN[sign]}):
        _, pattern, read = _RULES[number]
        for match in pattern.finditer(folded):
            try:
                part = read(match, context)
            except (ValueError, OverflowError):
                part = Part("impossible")
            if part:
                part.start, part.end = match.span()
                found.append(part)
    found.sort(key=lambda part: (part.start, -part.end))
    kept: list[Part] = []
    for part in found:
        if not kept or part.start >= kept[-1].end:
            kept.append(part)
    return kept


def resolve(parts: list[Part], folded: str, context: Context) -> When | None:
    try:
        return _resolve(parts, folded, context) if parts else None
    except (ValueError, OverflowError):
        return None


def _resolve(parts: list[Part], folded: str, context: Context) -> When | None:
    kinds: dict[str, list[Part]] = {}
    for part in parts:
        kinds.setdefault(part.kind, []).append(part)
    clocks, now = kinds.get("clock", []), context.now
    day = _day(kinds["day"], clocks, folded, context) if "day" in kinds else None
    first = clocks[0] if clocks else None
    period = _period(parts, first)
    if "impossible" in kinds and not day:
        return None
    if first:
        when = _at_clock(day, clocks, period, kinds.get("zone", []), folded, context)
    elif "offset" in kinds:
        first = kinds["offset"][0]
        start = (now.astimezone(UTC) + first.length).astimezone(now.tzinfo)
        when = When(start.replace(microsecond=0), None, False, first.confidence, False)
        when.has_day = when.has_clock = True
    elif period:
        start = _at(day.day if day and day.day else now.date(), _USUAL_HOUR[period], 0, now)
        # The hour is only the usual one. The close of work is an hour in itself.
        usual = SURE if period == "close of work" and (day or start >= now) else GUESS
        confidence = min(day.confidence if day else usual, usual)
        when = When(start, None, False, confidence, False)
        first = day or kinds["period"][0]
    elif day and day.day:
        last = day.last_day or day.day
        end = _at((day.day if day.confidence <= VAGUE else last) + timedelta(1), 0, 0, now)
        when = When(_at(day.day, 0, 0, now), end, True, day.confidence, False)
        when.due, first = _at(last, 23, 59, now), day
    else:
        return None
    if not (when.end or when.all_day) and "length" in kinds:
        length = kinds["length"][0].length
        if timedelta() < length <= timedelta(hours=12):
            when.end = (when.start.astimezone(UTC) + length).astimezone(now.tzinfo)
    when.due = when.due or when.start
    when.has_day |= bool(day)
    when.conflict |= bool(day and day.conflict) or "impossible" in kinds
    when.past = when.due.date() < now.date()
    if not when.all_day and when.has_clock and when.start < now:
        when.confidence = min(when.confidence, GUESS)
    if _offers_a_choice(parts, folded):
        when.confidence = min(when.confidence, GUESS)
    when.span = _phrase(parts, first, folded)
    return when


def _offers_a_choice(parts: list[Part], folded: str) -> bool:
    """As in "at 12 or 1", whose second half is too bare to be a part."""
    return any(mark in folded for mark in (" or ", "/", "或", "还是")) and any(
        _OR.match(folded, part.end)
        for part in parts
        if part.kind in ("day", "clock", "offset", "period")
    )


def _day(days: list[Part], clocks: list[Part], folded: str, context: Context) -> Part:
    """One day or run of days. "Friday, 8 January" names a day twice, and the two must agree."""
    definite = [day for day in days if day.confidence > VAGUE]
    if not definite:
        return max(days, key=lambda day: day.confidence)
    named = [replace(definite[0])]
    for day in definite[1:]:
        last = named[-1]
        if _NEXT_TO.fullmatch(folded, last.end, day.start) and day.day and last.day:
            dated, other = (day, last) if last.by_weekday else (last, day)
            assert dated.day and other.day
            apart = (dated.day - other.day).days
            differ = bool(apart % 7 if other.by_weekday else apart)
            named[-1] = replace(dated, start=last.start, end=day.end, conflict=differ)
            named[-1].period = dated.period or other.period
            named[-1].confidence = max(dated.confidence, 0 if differ else other.confidence)
        else:
            named.append(replace(day))
    best = named[0]
    if len(named) > 1 and best.day and (until := named[1].day):
        if _RANGE.fullmatch(folded, best.end, named[1].start):
            until += timedelta(7 if until < best.day and named[1].by_weekday else 0)
            best.last_day = max(until, best.day)
        elif any(day.day != best.day for day in named):
            if clocks:
                best = min(named, key=lambda day: abs(day.end - clocks[0].start))
            best.confidence = min(best.confidence, GUESS)
    weeks = [day for day in days if day.confidence <= VAGUE and day.last_day]
    if best.by_weekday and best.day and weeks and (since := weeks[0].day) and since > best.day:
        best.day = since + timedelta((best.day.weekday() - since.weekday()) % 7)
    return best


def _period(parts: list[Part], clock: Part | None) -> time_parts.Period:
    named = [part for part in parts if part.period]
    if clock:
        named.sort(
            key=lambda part: min(abs(part.end - clock.start), abs(part.start - clock.end) + 1)
        )
    return named[0].period if named else ""


def _hour(clock: Part, period: str, folded: str) -> tuple[int, float]:
    """On the 24-hour clock, where 24 and later are after that day's evening."""
    hour = clock.hour
    if period == "evening" and (hour in (0, 12) or (hour < 4 and not clock.settled)):
        return 24 + hour % 12, LIKELY if hour % 12 == 0 else GUESS
    if clock.settled:
        return hour, clock.confidence
    if period in ("small hours", "morning"):
        return (hour % 12 if period == "small hours" else hour), clock.confidence
    if period:
        return (hour if period == "noon" and hour > 9 else hour % 12 + 12), clock.confidence
    if 5 <= hour <= 11 and _EVENING.search(folded, signs_in(folded)):
        return hour + 12, LIKELY if hour < 10 else GUESS
    if 6 <= hour <= 11 and _MORNING.search(folded, signs_in(folded)):
        return hour, LIKELY
    return (hour + 12 if hour < 8 else hour), GUESS if 6 <= hour <= 8 else LIKELY


def _at_clock(
    day: Part | None,
    clocks: list[Part],
    period: str,
    zones: list[Part],
    folded: str,
    context: Context,
) -> When:
    first, now = clocks[0], context.now
    hour, confidence = _hour(first, period, folded)
    until, others = None, clocks[1:]
    if others and _RANGE.fullmatch(folded, first.end, others[0].start):
        until = others.pop(0)
    elif (bare := _BARE_END.match(folded, first.end)) and int(bare[1]) <= 24:
        until = time_parts.clock(int(bare[1]))
    last = until or (others[0] if others and _OR.match(folded, first.end) else None)
    if last and last.settled and not (first.settled or period):
        # In "11-1pm" and "7 or 8pm", the start is the last such hour before the other.
        hour = first.hour % 12 + 12 * (first.hour % 12 + 12 <= last.hour)
        confidence = first.confidence
    there = now.astimezone(zones[0].zone) if zones else now
    start = _at(day.day if day and day.day else now.date(), hour, first.minute, there)
    if start < now and not (day and day.day != now.date()):
        if hour < 12 and not (first.settled or period) and start + timedelta(hours=12) > now:
            start, confidence = start + timedelta(hours=12), GUESS
        elif not day or day.by_weekday:
            start, confidence = start + timedelta(7 if day else 1), GUESS
    end = None
    if until:
        end = _at(start.date(), until.hour, until.minute, there)
        while end <= start:
            end += timedelta(hours=24 if until.settled else 12)
        if day and day.day and day.last_day and day.confidence > VAGUE:
            end += day.last_day - day.day
    confidence = min(confidence, day.confidence if day else LIKELY)
    if day and day.confidence > RELATIVE and confidence == LIKELY:
        confidence = 0.8
    if len(zones) < 2 and any(_differ(first, other) for other in others):
        confidence = min(confidence, GUESS)
    # The clocks skip this time, or pass it twice.
    conflict = start.utcoffset() != start.replace(fold=1).utcoffset()
    conflict |= bool(zones) and zones[0].conflict
    start = start.astimezone(UTC).astimezone(now.tzinfo)
    end = end.astimezone(UTC).astimezone(now.tzinfo) if end else None
    return When(
        start, end if end and end > start else None, False, confidence, conflict, has_clock=True
    )


def _differ(one: Part, other: Part) -> bool:
    hours = 24 if one.settled and other.settled else 12
    return (one.hour % hours, one.minute) != (other.hour % hours, other.minute)


def _at(day: date, hour: int, minute: int, zone_of: datetime) -> datetime:
    return datetime.combine(day, time(), zone_of.tzinfo) + timedelta(hours=hour, minutes=minute)


def _phrase(parts: list[Part], around: Part, folded: str) -> Span:
    runs: list[Span] = []
    for part in parts:
        gap = (folded, runs[-1][1], part.start) if runs else None
        if gap and (_NEXT_TO.fullmatch(*gap) or _RANGE.fullmatch(*gap)):
            runs[-1] = (runs[-1][0], part.end)
        else:
            runs.append((part.start, part.end))
    return next(run for run in runs if run[1] > around.start)
