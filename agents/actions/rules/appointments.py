"""Calendar events."""

from datetime import UTC, timedelta

from deskstream.agents.actions.rules import places
from deskstream.agents.actions.rules.cues import names_a_day
from deskstream.agents.actions.rules.occasions import ALL_DAY, GATHERING, OCCASION
from deskstream.agents.actions.rules.patterns import (
    Bilingual,
    blanked,
    is_chinese,
)
from deskstream.agents.actions.rules.said import Said
from deskstream.agents.actions.rules.time_parts import GUESS
from deskstream.agents.actions.rules.titles import event_title
from deskstream.schemas.actions import CALENDAR, VAGUE, Draft

DEFAULT_LENGTH = timedelta(hours=1)
_PROPOSAL = Bilingual(
    "let's|lets|we should|shall we|can we|could we|should we|want to|wanna|how about|up for|fancy"
    "|find a time|find time|schedule|set up|love to|like to|be good to|we need|are you|maybe"
    "|sometime|we could|we can"
    "|we must|gotta|grab|free|got a (?:sec|minute|moment)",
    "一起|咱们|找个?时间|抽空|约|吧|要不要",
)
_LETS = Bilingual(
    "let's|lets|shall we|can we|could we|we should|find (?:a|some) time", "咱们|找个?时间"
)
_ANSWER = Bilingual("instead|works|better|then|it is$", "^那|怎么样|可以吗|行吗|如何")
_ABOUT_IT = Bilingual(
    "notes|minutes|recording|slides|recap|summary|feedback|hope|hate|always|usually|every",
    "纪要|记录|录像|回放|快乐|总是|经常|好[累困烦]|真",
)
_NOT_AN_EVENT = Bilingual(
    "expires|expire|expired|arrive|arrives|arriving|delivery|delivered|ships|open|opens"
    "|close|closes|closed|rain|snow|already"
    "|daily|sale|offer|ends|valid|renews|usually|always",
    "有效|过期|送达|到期|现在|已经|每[天日]|通常|一般|才|都.{1,5}了|优惠|开售|下雨|下雪",
)


def appointment(said: Said, *, strict: bool) -> Draft | None:
    when = said.when
    if not when or when.past:
        return None
    timeless = said.timeless
    occasion = OCCASION.search(timeless, said.signs)
    gathering = GATHERING.search(timeless, said.signs)
    whole_day = when.all_day and bool(ALL_DAY.search(timeless, said.signs))
    if strict and not (when.has_day and when.has_clock and (occasion or gathering)):
        return None
    gathering = gathering or (when.has_day and _LETS.search(timeless, said.signs)) or None
    moved = said.moves and said.moves.by != timedelta()
    if not (occasion or gathering or moved):
        if not (whole_day or (_is_pinned(said) and _is_a_note(said, timeless))):
            return None
    elif (
        (when.confidence <= VAGUE and not (whole_day or _PROPOSAL.search(said.live, said.signs)))
        or not (when.has_clock or when.has_day or _LETS.search(timeless, said.signs))
        or not (when.has_clock or occasion or said.moves or _PROPOSAL.search(said.live, said.signs))
    ):
        return None
    if not (when.has_clock or whole_day) and _ABOUT_IT.search(said.live, said.signs):
        return None
    if said.live.endswith(("until ", "till "), 0, when.span[0]) and not (said.moves or whole_day):
        return None
    place = places.location(said)
    if place and occasion and place[0] <= occasion.start() < place[1]:
        occasion = OCCASION.search(blanked(timeless, [place]), said.signs) or occasion
        place = None if place[0] <= occasion.start() < place[1] else place
    rest = blanked(timeless, [place] if place else [])
    title, sureness, span = event_title(said, rest, occasion, gathering)
    draft = said.draft(CALENDAR, "title", title, sureness, span)
    # "Lunch tomorrow" has a time, though the text does not give it.
    confidence = min(when.confidence, GUESS) if when.all_day and not whole_day else when.confidence
    if not when.has_day and (said.counters or _answers(said)):
        confidence = min(confidence, GUESS)
    said.fill(draft, "start_time", when.start.isoformat(), confidence, when.span)
    end = when.end or (when.start.astimezone(UTC) + DEFAULT_LENGTH).astimezone(when.start.tzinfo)
    draft.slots["end_time"], draft.conflict = end.isoformat(), when.conflict
    if when.all_day:
        draft.slots["all_day"] = True
    if place:
        said.fill(draft, "location_text", said.text[slice(*place)].strip(), 0.85, place)
    return draft


def _answers(said: Said) -> bool:
    """Whether its day may be one that was named further up, and not today."""
    above = said.page.folded[max(0, said.sentence.start - 200) : said.sentence.start]
    return bool(_ANSWER.search(said.live, said.signs) or names_a_day(above))


def _is_pinned(said: Said) -> bool:
    kinds = {part.kind for part in said.parts}
    if not (said.when and said.when.has_clock):
        return False
    return bool(kinds & {"day", "period"}) or said.live.endswith("at ", 0, said.when.span[0])


def _is_a_note(said: Said, timeless: str) -> bool:
    """A day, a time and a few words, as one would write in a diary."""
    words = timeless.replace("\0", " ")
    if any(part.kind == "offset" for part in said.parts):
        return False
    short = len(words.replace(" ", "")) <= 22 if is_chinese(words) else len(words.split()) <= 14
    return short and bool(words.strip(" ,.")) and not _NOT_AN_EVENT.search(said.folded, said.signs)
