"""Asks a model about messages, and keeps of its reply only what their text bears out."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

import msgspec

from deskstream.agents.actions.cards import is_sure
from deskstream.agents.actions.kinds import KINDS
from deskstream.agents.actions.rules.times import time_in
from deskstream.agents.model.prompt import templates
from deskstream.agents.words import words_of
from deskstream.infra.errors import Problem
from deskstream.infra.questions import Question
from deskstream.schemas.actions import CALENDAR, NAVIGATE, REPLY, Draft, Evidence
from deskstream.schemas.fields import HOUR
from deskstream.schemas.replies import ReplyPlan, Suggestion
from deskstream.streams.redaction import MARK

MAX_SHOWN = 400
QUOTED = 0.8
COMPOSED = 0.5
"""The confidence of text that the model wrote itself."""
OWN_WORDS = 0.6
"""The share of a title's words that must come from the message."""


def question_about(texts: Sequence[str]) -> Question:
    def prompt(limit: int) -> str:
        shown = [text[:limit] for text in texts]
        return templates().get_template("plan/messages.jinja").render(texts=shown)

    system = templates().get_template("plan/system.jinja").render()
    return Question(system, prompt(MAX_SHOWN), prompt(MAX_SHOWN // 4), ReplyPlan)


def drafts_in(
    reply: dict[str, Any], number: int, text: str, said_at: datetime, locale: str
) -> list[Draft]:
    """For the message of that number. Raises `Problem` if any part of them is not in its text."""
    suggestions = msgspec.convert(reply, ReplyPlan).actions
    return [_draft(s, text, said_at, locale) for s in suggestions if s.message == number]


def _draft(suggestion: Suggestion, text: str, said_at: datetime, locale: str) -> Draft:
    draft, kind = Draft(suggestion.type, {}, {}, []), KINDS[suggestion.type]

    def fill(slot: str, value: str, snippet: str, score: float) -> None:
        if not (value and snippet) or snippet not in text or MARK in value:
            raise Problem(f"its `{slot}` is not in the text")
        draft.slots[slot], draft.slot_confidence[slot] = value, score
        draft.evidence.append(
            Evidence(
                text_snippet=snippet, extracted_as=value, slot=slot, method="model", score=score
            )
        )

    title, words, place, given = map(
        str.strip, (suggestion.title, suggestion.time_words, suggestion.place, suggestion.text)
    )
    if suggestion.type == REPLY:
        fill("reply_text", given, text, COMPOSED)
    elif not kind.time_slot:
        quoted = place if suggestion.type == NAVIGATE else given
        fill(kind.required[0], quoted, quoted if _stands_whole(quoted, text) else "", QUOTED)
    else:
        own = [word in words_of(text) for word in words_of(title)]
        borne_out = own and sum(own) >= OWN_WORDS * len(own)
        fill("title", title, (title if title in text else text) if borne_out else "", QUOTED)
    if suggestion.type == CALENDAR or (kind.time_slot and words):
        if not (when := time_in(words, said_at, locale)):
            raise Problem("its `time_words` name no time")
        time = when.start if suggestion.type == CALENDAR else when.due or when.start
        fill(kind.time_slot, time.isoformat(timespec="seconds"), words, when.confidence)
        # A quote can leave out the words that change its meaning, as 周三 does of 下周三.
        whole = time_in(text, said_at, locale)
        draft.conflict = when.conflict or not whole or whole.start != when.start
        if suggestion.type == CALENDAR:
            end = when.end or (time.astimezone(UTC) + HOUR).astimezone(time.tzinfo)
            draft.slots["end_time"] = end.isoformat(timespec="seconds")
            if when.all_day:
                draft.slots["all_day"] = True
            if place:
                fill("location_text", place, place, QUOTED)
    kind.check(draft.slots)
    return draft


def _stands_whole(quoted: str, text: str) -> bool:
    """Half of a code or of a link is in the text too."""
    whole = rf"(?<!\w){re.escape(quoted)}(?![./?=&#-]?\w)"
    return re.search(whole, text, re.ASCII) is not None


def combined(by_rules: Sequence[Draft], by_model: Sequence[Draft]) -> list[Draft]:
    """A model refines and adds. It takes away only the cards that rules were unsure of."""
    refined = {draft.type for draft in by_model}
    return [*by_model, *(d for d in by_rules if d.type not in refined and is_sure(d))]
