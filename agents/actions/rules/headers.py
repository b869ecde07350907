"""Lines that say when something was written, and so are never appointments."""

from datetime import datetime, time, timedelta

from deskstream.agents.actions.rules.patterns import Pattern, signs_in
from deskstream.agents.actions.rules.time_parts import Context
from deskstream.agents.actions.rules.times import parts_in, resolve
from deskstream.agents.actions.rules.times_english import MONTH, WEEKDAY

CLOCK = r"(?:[上下中]午|晚上|凌晨|早上)? ?\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?"
_DATE = (
    rf"(?:{MONTH}\.? \d\d?(?:st|nd|rd|th)?(?:,? \d{{4}})?|\d\d?(?:st|nd|rd|th)? {MONTH}"
    rf"(?:,? \d{{4}})?"
    r"|\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?/\d\d?(?:/\d{2,4})?|(?:\d{4}年)?\d\d?月\d\d?日)"
)
_NAMED = rf"(?:today|yesterday|{WEEKDAY}|[今昨前]天|(?:星期|周)[一二三四五六日天])"
DAY = rf"(?:(?:{_NAMED},? ?)?{_DATE}(?: ?\(?{_NAMED}\)?)?|{_NAMED})"
_ALONE = Pattern(rf"[-—─ ]{{0,20}}({DAY}(?:,? ?(?:at |· )?{CLOCK})?)[-—─ ]{{0,20}}")
_OF_MAIL = Pattern(
    rf"(?:(?:sent|date|发送时间|发件时间|日期) ?: ?|on (?=.{{8,160}}wrote:)|在 ?(?=.{{8,160}}写道))"
    rf"({DAY}(?:,? ?(?:at )?{CLOCK})?)"
)
MAIL_FIELD = Pattern(r"(?:from|to|cc|bcc|reply-to|发件人|收件人|抄送) ?:")
_LABEL = Pattern("date|日期")


def dating(line: str, *, in_mail: bool) -> str | None:
    """The words of a folded line that date what follows. In an invitation, `Date:` does not."""
    if found := _ALONE.fullmatch(line):
        return found[1]
    if (found := _OF_MAIL.match(line)) and (in_mail or not _LABEL.match(line)):
        return found[1]
    return None


def written_at(words: str, context: Context) -> datetime | None:
    """A header looks back: its Wednesday is the last one. None for a day that is still to come."""
    parts, today = parts_in(words, signs_in(words), context), context.today
    days = [part for part in parts if part.day]
    if not days:
        return None
    named = min(days, key=lambda part: part.by_weekday)
    day = named.day
    assert day
    if named.by_weekday:
        day -= timedelta(7)
    elif (day - today).days > 120 and str(day.year) not in words:
        day = day.replace(year=day.year - 1, day=min(day.day, 28) if day.month == 2 else day.day)
    if day > today:
        return None
    midnight = datetime.combine(day, time(), context.now.tzinfo)
    clocks = [part for part in parts if part.kind in ("clock", "period")]
    for part in clocks:
        part.settled |= len(clocks) == 1
    when = resolve(clocks, words, Context(midnight, context.locale))
    return when.start if when else midnight
