"""From the text of a window to the messages in it, each with the actions that it asks for."""

from datetime import datetime
from typing import NamedTuple

from deskstream.agents.actions.rules import noise, places, replies, snippets
from deskstream.agents.actions.rules.appointments import appointment
from deskstream.agents.actions.rules.changes import Change, change_of
from deskstream.agents.actions.rules.cues import has_cue
from deskstream.agents.actions.rules.layout import FIELDS, MAX_SENTENCE, Page, Sentence
from deskstream.agents.actions.rules.moves import PREFERRED, is_filler
from deskstream.agents.actions.rules.occasions import GATHERING, OCCASION
from deskstream.agents.actions.rules.patterns import Bilingual, Pattern, fold, signs_in
from deskstream.agents.actions.rules.said import Said, read
from deskstream.agents.actions.rules.time_parts import GUESS, Context
from deskstream.agents.actions.rules.todos import has_deadline, todo
from deskstream.schemas.actions import CALENDAR, MAX_ACTIONS, MAX_TEXT, TODO, VAGUE, Draft, Message

MAX_MESSAGES = 300
MAX_CHANGES = 20
_FIELD = Pattern(rf"(?:{FIELDS}) ?:")
_PERSONAL = Bilingual(
    "i|i'm|i'll|me|my|we|we're|we'll|us|our|you|your|let's|lets|please|remember|forget",
    "我|咱|你|您|请|记得|别忘|大家",
)
_IMPERATIVE = Pattern(r"(?:meet|join|come|see|submit|send) ")
_IT = Pattern(
    r"(?:\b(?:it|that|this|s|is|has|been|got|was|we|i|ve|re|can|could|let|will|ll|be|do|sorry|ok)\b"
    r"|时间|我们|咱们|能不能|抱歉|[会的要得再先那改能]|[^\w\u4e00-\u9fff]){0,40}"
)
_THE_DEADLINE = Pattern("(?:the )?(?:deadline|due date|ddl)|截止")
_QUOTE = Pattern(r"[\"“”「」]|(?<![a-z])'[a-z\u4e00-\u9fff]")


class Reading(NamedTuple):
    messages: list[Message]
    changes: list[Change]


def messages_in(text: str, now: datetime, locale: str, *, strict: bool = False) -> list[Message]:
    """`strict` is for documents, web pages and terminals, where little is meant for the reader."""
    return reading_of(text, now, locale, strict=strict).messages


def reading_of(text: str, now: datetime, locale: str, *, strict: bool = False) -> Reading:
    try:
        return _reading(text[:MAX_TEXT], Context(now, locale), strict)
    except (OverflowError, ValueError):  # a header or a time beyond the calendar's ends
        return Reading([], [])


def _reading(text: str, context: Context, strict: bool) -> Reading:
    folded = fold(text)
    if not has_cue(folded, strict=strict):
        return Reading([], [])
    page = Page(text, folded, context)
    found: list[tuple[Said, list[Draft]]] = []
    strict = strict or _is_a_document(page)
    things = _things_said(page, context, strict)
    changes = [] if strict else [said for said in things if said.cancels or said.moves]
    for said in things:
        if found and _amends(said, *found[-1]):
            earlier, _ = found.pop()
            if said.cancels and not said.when:
                continue
            said = _joined(earlier, said, context)
        drafts = _drafts(said, strict)
        if drafts or (not strict and _is_promising(said)):
            found.append((said, drafts))
    messages = [
        Message(*page.origin(said.sentence.start, said.sentence.end), drafts, said.sentence.said_at)
        for said, drafts in found
    ]
    return Reading(messages, [change_of(said) for said in changes[-MAX_CHANGES:]])


def _is_a_document(page: Page) -> bool:
    """Many lines, no speakers, and much that reads as code or news."""
    paragraphs = page.paragraphs
    if page.source.count("\n") < 6 or not paragraphs or paragraphs[-1].turn > 1:
        return False
    sample = [slice(paragraph.start, paragraph.end) for paragraph in paragraphs[:12]]
    machine = sum(noise.is_machine_text(page.text[at], page.folded[at]) for at in sample)
    opening = page.folded[: sample[-1].stop]
    reported = len(noise.REPORTED.every(opening, signs_in(opening, chinese=False)))
    return 3 * machine >= len(sample) or reported >= 2


def _things_said(page: Page, context: Context, strict: bool) -> list[Said]:
    things: list[Said] = []
    skipped = None
    for paragraph in page.paragraphs:
        if not has_cue(page.folded[paragraph.start : paragraph.end], strict=strict):
            skipped = paragraph
            continue
        for sentence in page.sentences(paragraph):
            plain = page.folded[sentence.start : sentence.end]
            if sentence is not paragraph and not has_cue(plain, strict=strict):
                skipped = sentence
                continue
            if len(things) < MAX_MESSAGES and (said := read(page, sentence, context)):
                # A heading such as "Design review" has no cue until its time follows.
                heading = skipped and said.when and _heading(page, skipped, said, context)
                if heading and _belong_together(heading, said):
                    said = _joined(heading, said, context)
                elif things and _belong_together(things[-1], said):
                    said = _joined(things.pop(), said, context)
                things.append(said)
            skipped = None
    return things


def _heading(page: Page, sentence: Sentence, said: Said, context: Context) -> Said | None:
    folded = page.folded[sentence.start : sentence.end]
    if len(folded) > MAX_SENTENCE:
        return None
    named = _FIELD.match(said.folded) or OCCASION.search(folded, signs_in(folded, chinese=False))
    return read(page, sentence, context) if named else None


def _joined(first: Said, last: Said, context: Context) -> Said:
    return read(first.page, last.sentence._replace(start=first.sentence.start), context) or last


def _belong_together(first: Said, second: Said) -> bool:
    """Whether the second gives a time, place or link that the first lacks, and nothing new."""
    before, after = first.sentence, second.sentence
    if before.turn != after.turn or after.start - before.end > 2 or second.cancels or second.moves:
        return False
    if after.end - before.start > MAX_SENTENCE or first.cancels:
        return False
    if not (first.when or second.when or ":" in second.folded):
        return False
    occasion = OCCASION.search(first.live, first.signs)
    kinds = {part.kind for part in first.parts} & {"day", "clock", "offset"}
    if any(part.kind in kinds for part in second.parts):
        return False
    if _FIELD.match(second.folded):
        return bool(occasion or first.when or (second.when and len(first.text) <= 60))
    if not (first.when or second.when):
        return False
    same_line = before.paragraph == after.paragraph
    if not (occasion or GATHERING.search(first.live, first.signs)):
        if same_line and first.when and second.when and not has_deadline(first):
            return True
        return (
            same_line
            and not first.when
            and has_deadline(second)
            and bool(todo(first, strict=False))
        )
    # 明天上午有空吗? names no event of its own, so the next sentence may.
    if (occasion and OCCASION.search(second.live, second.signs)) or todo(second, strict=False):
        return False
    rest = second.timeless.replace("\0", "")
    if second.when:
        return len(rest) <= (40 if same_line else 20) // (1 if rest.isascii() else 2)
    return bool(places.street_address(second)) or (same_line and bool(second.links))


def _amends(said: Said, earlier: Said, drafts: list[Draft]) -> bool:
    """Whether it cancels, moves or counters the appointment just above, and no other."""
    counters = _counters(said, earlier)
    if not (said.cancels or said.moves or counters):
        return False
    near = said.sentence.paragraph - earlier.sentence.paragraph <= 4
    if not (near and drafts and earlier.when):
        return False
    if drafts[0].type != CALENDAR:
        short = said.sentence.end - earlier.sentence.start <= MAX_SENTENCE
        deadline = _THE_DEADLINE.match(said.live) and "due_time" in drafts[0].slots
        return bool(short and deadline and said.moves and said.moves.by is not None)
    if said.sentence.end - earlier.sentence.start > MAX_SENTENCE:
        return False
    if counters:
        return True
    if said.when and not said.moves:
        return False
    if named := OCCASION.search(said.folded, said.signs):
        word = named[0].lstrip("开个的")
        if word not in earlier.folded and word not in ("meeting", "会议"):
            return False
    days = {part.day for part in said.parts if part.day}
    if said.moves and said.moves.by is not None:
        subject = said.timeless[: said.moves.start]
        about_it = named or days or _IT.fullmatch(subject) or is_filler(subject)
        return bool(about_it) and days <= {earlier.when.start.date()}
    if said.moves:
        return len(days) < 2 or earlier.when.start.date() in days
    return earlier.when.start.date() in days if days else bool(named) or len(said.text) <= 40


def _counters(said: Said, earlier: Said) -> bool:
    """Whether it is little but another time. One that agrees, as "3pm works" does, is not."""
    if not (said.counters and said.when and earlier.when):
        return False
    rest = said.timeless[said.counters.end :]
    lead = said.live[said.counters.start : said.counters.end]
    proposed = lead not in ("", "actually", "还是") and rest.lstrip().startswith("\0")
    if not (is_filler(rest) or proposed or PREFERRED.match(said.live, said.parts[-1].end)):
        return False
    named = OCCASION.search(said.timeless, said.signs)
    if (named and named[0] not in earlier.folded) or has_deadline(said):
        return False
    new, old = said.when.start, earlier.when.start
    other_day = any(part.day for part in said.parts) and new.date() != old.date()
    other_hour = (new.hour % 12, new.minute) != (old.hour % 12, old.minute)
    return other_day or (said.when.has_clock and other_hour)


def _drafts(said: Said, strict: bool) -> list[Draft]:
    if strict:
        personal = _PERSONAL.search(said.live, said.signs) or _IMPERATIVE.match(said.live)
        if not (said.when and personal) or _QUOTE.search(said.folded):
            return []
        start, _ = said.page.origin(said.sentence.start, said.sentence.end)
        if noise.is_a_sample(said.page.source, start):
            return []
    main = todo(said, strict=strict) or appointment(said, strict=strict)
    if strict:
        return [main] if main else []
    code, links = snippets.code(said), snippets.links(said)
    if main and main.type == TODO and "due_time" not in main.slots and (code or links):
        main = None
    route = places.navigation(said) if not main or places.street_address(said) else None
    drafts = [draft for draft in (main, code, *links, route) if draft]
    if not drafts and (reply := replies.reply(said)):
        drafts = [reply]
    return drafts[:MAX_ACTIONS]


def _is_definite(said: Said) -> bool:
    return any(part.confidence > GUESS for part in said.parts if part.kind != "length")


def _is_promising(said: Said) -> bool:
    """A time still to come, in a sentence about the speaker or the reader."""
    when = said.when
    if not when or when.past or when.confidence <= VAGUE or not (when.has_day or when.has_clock):
        return False
    return (
        has_deadline(said)
        or (when.has_day and when.has_clock)
        or (
            bool(_PERSONAL.search(said.live, said.signs))
            and (
                when.has_clock
                or (_is_definite(said) and "today" not in said.signs and "今" not in said.signs)
            )
        )
    )
