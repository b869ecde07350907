"""Words that replace a time: a move to another, a move by a length, and a counter-proposal."""

from dataclasses import replace
from datetime import UTC, timedelta
from typing import NamedTuple

from deskstream.agents.actions.rules.occasions import OCCASION
from deskstream.agents.actions.rules.patterns import Bilingual, Pattern, blanked, signs_in
from deskstream.agents.actions.rules.time_parts import GUESS, LIKELY, RELATIVE, Context, Part
from deskstream.agents.actions.rules.times import When, resolve

MOVING_WORDS = (
    "move moved moving push pushed pushing reschedule rescheduled rescheduling postpone postponed"
    " bump bumped shift shifted change changed switch delay delayed bring brought pulled"
)
_TO_A_TIME = (
    r"\b[^.!?\n]{0,60}?\b(?:to|until|till|for)"
    r"(?= (?:\d|next|this|the \d|to[dmn]|tmr|noon|mon|tue|wed|thu|fri|sat|sun|[a-z]{3,9} \d))"
)
_ALSO_OF_THINGS = ("bring", "brought", "pulled")
_MOVED = Bilingual(
    "|".join(verb + _TO_A_TIME for verb in MOVING_WORDS.split() if verb not in _ALSO_OF_THINGS)
    + "|make (?:it|that)|now(?<=is now)(?= at| on)|brought forward to",
    "(?:改|挪|推迟|延期|延后|延迟|顺延|提前|调整|调|换|推)[到至成为在](?![达场校院店岗])"
    "|改(?=(?:[明后今][天晚早]|下?周.)(?!的)|[上下]午|\\d{1,2}[点:]|.点)",
)
_COUNTER = Bilingual(
    "how about|what about|can we do|could we do|can you do|let's do|lets do|let's say|actually"
    "|i'd prefer|i prefer|rather",
    "要不(?!要)然?|不如|(?<![^, \n那])还是",
)
PREFERRED = Pattern(
    r" (?:instead|(?:works?|suits?|is|(?:would |might )?be) (?:\w+ )?(?:better|easier|possible))\b"
    r"|(?:更|比较)(?:好|合适|方便)"
)
_FILLER = Pattern(
    r"\b(?:at|on|or|ok|okay|no|oh|hmm|sorry|maybe|then|instead|works?|is|would|be|better|for|me"
    r"|please|i|meant?)\b|可以|怎么样|如何|抱歉|不好意思|我们|咱们"
    r"|[那就吧吗呢行好不嘛啊]|[^\w\u4e00-\u9fff]"
)
_BY = Pattern(
    rf"\b(?:(?P<verb>{'|'.join(MOVING_WORDS.split())})\b(?P<what>[^.,;!?\n]{{0,50}}? )??"
    r"(?:(?P<way>back|out|up|forward|ahead|earlier|later) )?(?:by )?(?:about |another )?"
    r"(?<= ))$"
)
_WAY_AFTER = Pattern(r" (later|earlier|sooner|back|forward|late|early)\b")
_STARTING = Pattern(r"\b(?:start(?:s|ing)?|begins?|it|meet|is)(?: about)? $|(?:^|\n)(?:maybe )?$")
_THE_EVENT = Pattern(r" (?:(?:it|this|that|things|us|everything) )?$|.*(?:\d|day|tomorrow)")
_SOMEONE = Pattern("(?:我(?!们)|[你您他她]|大家|各位)[^,。]{0,3}$")
_BY_CHINESE = Pattern(
    r"(?:(推迟|延迟|延后|延期|顺延|推后|延误|晚点|[往向]后[推挪延移]|后[推移]|[推晚迟])"
    r"|(?<![请需议必得])(?:提前|提早|[往向]前[提挪移]))了?个?$"
)
_ONLY_THE_START = Pattern(r" ?(?:$|[,.。!?;\n了吧哈啊吗]|开|举行|进行|出发|起飞|上课|到\d|到.点)")
_A_LITTLE = Bilingual(
    "delayed(?= ?[,.!\n]|$| a (?:bit|little))|pushed back|moved up|moved back|brought forward",
    "(?:推迟|延后|延迟|延误|往后[推挪])(?=[了一点些,。!\n]|$)|提前了",
)


class Move(NamedTuple):
    start: int
    end: int
    """What follows is the new time."""
    by: timedelta | None = None
    sure: bool = True
    after: "Move | None" = None
    """The move to the time that `by` counts from."""


def move_in(live: str, signs: set[str], parts: list[Part]) -> Move | None:
    """A move by a length, or else to a time. One that names neither is by an unknown length."""
    moved = _MOVED.search(live, signs) if parts else None
    since = moved.end() if moved else 0
    shifts = [s for p in parts if p.kind == "length" and (s := _shift(live, p))]
    if shifts and shifts[-1].end >= since:
        last = shifts[-1]
        if any(part.kind == "clock" and part.start >= last.end for part in parts):
            return Move(last.start, last.end)
        shifts = [shift for shift in shifts if shift.end >= since]
        by = sum((shift.by for shift in shifts if shift.by), timedelta())
        first = Move(*moved.span()) if moved and since < last.start else None
        return Move(last.start, last.end, by, all(shift.sure for shift in shifts), first)
    if moved and any(part.start >= since for part in parts):
        return Move(*moved.span())
    vague = _A_LITTLE.search(live, signs)
    return Move(*vague.span(), timedelta(), sure=False) if vague else None


def counter_in(live: str, signs: set[str], parts: list[Part]) -> Move | None:
    """A time put forward in place of another: "how about 5?", or a line with only a time."""
    if not parts:
        return None
    line = live.rfind("\n") + 1
    if parts[-1].start < line:
        return None
    if found := [f for f in _COUNTER.every(live, signs) if line <= f.start() < parts[-1].start]:
        return Move(*found[-1].span(), sure=False)
    if PREFERRED.match(live, parts[-1].end):
        return Move(line, line, sure=False)
    if len(live) - line > 40:
        return None
    rest = blanked(live, [(part.start, part.end) for part in parts])[line:]
    return Move(line, line, sure=False) if is_filler(rest) else None


def is_filler(words: str) -> bool:
    at = 0
    while found := _FILLER.match(words, at):
        at = found.end()
    return at == len(words)


def shifted(when: When, move: Move) -> When:
    by = move.by or timedelta()
    # A day later is the same hour, also when the clocks change.
    start = when.start + by
    if by.seconds and not when.all_day:
        start = (when.start.astimezone(UTC) + by).astimezone(when.start.tzinfo)
    by = start - when.start
    return replace(
        when,
        start=start,
        end=when.end and when.end + by,
        due=when.due and when.due + by,
        confidence=min(when.confidence, RELATIVE if move.sure else GUESS),
    )


def after_move(old: list[Part], new: list[Part], live: str, context: Context) -> list[Part]:
    """What the new time leaves unsaid stays as it was."""
    kinds = {part.kind for part in new}
    if "offset" in kinds:
        return new
    kept = [replace(part) for part in old if part.kind not in kinds]
    if any(part.period for part in new):
        kept = [replace(part, period="") for part in kept if part.kind not in ("clock", "period")]
    elif "clock" in kinds and (was := resolve(old, live, context)) and was.has_clock:
        new = [_nearest(part, was.start.hour) for part in new]
        kept = [replace(part, period="") for part in kept if part.kind != "period"]
    for part in kept:
        if part.kind == "clock":
            part.confidence = GUESS
    if "day" not in kinds and not any(part.kind == "day" for part in old):
        new = [replace(part, confidence=min(part.confidence, GUESS)) for part in new]
    return kept + new


def _nearest(part: Part, old_hour: int) -> Part:
    """After 7pm, "8" is in the evening. Nothing moves into the small hours unsaid."""
    if part.kind != "clock" or part.settled:
        return part
    waking = [hour for hour in (part.hour % 12, part.hour % 12 + 12) if hour >= min(7, old_hour)]
    hour = min(waking, key=lambda hour: abs(hour - old_hour))
    confidence = RELATIVE if abs(hour - old_hour) <= 4 else LIKELY if len(waking) < 2 else GUESS
    return replace(part, hour=hour, settled=True, confidence=min(part.confidence, confidence))


def _shift(live: str, length: Part) -> Move | None:
    """Not "come ten minutes early" or 请提前十分钟到, which leave the start where it is."""
    if chinese := _BY_CHINESE.before(live, length.start, 8):
        if not (chinese[1] or _ONLY_THE_START.match(live, length.end)):
            return None
        if chinese[1] in (None, "晚", "迟") and _SOMEONE.before(live, chinese.start()):
            return None
        by = length.length if chinese[1] else -length.length
        return Move(chinese.start(), length.end, by, sure=chinese[1] not in ("晚", "迟"))
    before, after = _BY.before(live, length.start, 80), _WAY_AFTER.match(live, length.end)
    what = (before and before["what"]) or " "
    if not (_THE_EVENT.match(what) or OCCASION.search(what, signs_in(what))):
        return None
    verb = before["verb"] if before else ""
    way = after[1] if after else (before and before["way"]) or ""
    if verb.startswith(("push", "postpone", "delay", "bump")):
        way = way or "later"
    if not before or (verb in _ALSO_OF_THINGS and not way):
        before = _STARTING.before(live, length.start) if after else None
        if not before or (way == "early" and not before[0].startswith(("start", "begin"))):
            return None
    earlier = way in ("up", "forward", "ahead", "earlier", "sooner", "early")
    # People disagree on which way "move it forward" goes.
    unclear = way in ("", "late", "ahead") or (way == "forward" and verb not in _ALSO_OF_THINGS)
    unclear |= not before[0].strip()
    end = after.end() if after else length.end
    return Move(before.start(), end, -length.length if earlier else length.length, not unclear)
