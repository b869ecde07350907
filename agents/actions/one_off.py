"""One plan for one text, with no log and no store behind it."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

import xxhash
from msgspec.structs import asdict

from deskstream.agents.actions.cards import locale_of, offers_of, summary_of, uuid_of
from deskstream.agents.actions.rules.parser import messages_in
from deskstream.infra.errors import Problem
from deskstream.infra.questions import Answer, Question
from deskstream.infra.settings import Settings
from deskstream.schemas.actions import MAX_TEXT, Message, Source
from deskstream.schemas.replies import MAX_MESSAGES
from deskstream.schemas.results import ActionPlan, Result
from deskstream.streams.redaction import redact

Ask = Callable[[Question], Answer]
Planner = Callable[[str, datetime, str | None], dict[str, Any]]

_NOT_OF_THE_FORMAT = {*Result.__struct_fields__, "expires"}
_NOTHING = "nothing in it asks for an action; past, cancelled and negated things do not"


@contextmanager
def one_off_planner(settings: Settings) -> Iterator[Planner]:
    """It takes the text, the time in the person's zone, and a locale."""
    if not settings.model:
        yield lambda text, now, locale: _plan(text, now, locale, None)
        return
    from deskstream.infra.model import Model

    model = Model(settings.model, settings.model_timeout)
    with asyncio.Runner() as loop:
        yield lambda text, now, locale: _plan(text, now, locale, lambda q: loop.run(model.ask(q)))
        loop.run(model.close())


def within_limit(text: str) -> str:
    if len(text) > MAX_TEXT:
        raise Problem(f"the text is over the limit of {MAX_TEXT:,} characters; give a part of it")
    return text


def _plan(text: str, now: datetime, locale: str | None, ask: Ask | None) -> dict[str, Any]:
    now, zone = now.replace(microsecond=0), str(now.tzinfo)
    locale = locale or locale_of(text, zone)
    messages = messages_in(within_limit(text), now, locale)
    debug = {"method": "rule"}
    if ask and messages:
        debug |= _improve(messages[:MAX_MESSAGES], text, now, locale, ask)
    # Each message's best comes before any message's second.
    ranked = sorted(((n, d) for m in messages for n, d in enumerate(m.drafts)), key=lambda p: p[0])
    name = f"text:{xxhash.xxh3_64_hexdigest(text.strip().encode())}"
    source = Source(source_id=name, received_at=now.isoformat())
    actions = [o.action for o in offers_of((draft for _, draft in ranked), source, now, locale)]
    if not actions:
        debug["reason"] = _NOTHING if text.strip() else "the text is empty"
    plan = ActionPlan(
        dedup_key="",
        user="",
        plan_id=uuid_of(f"{name}:{now}"),
        created_at=now,
        timezone=zone,
        locale=locale,
        source=source,
        raw_text=text,
        actions=actions,
        summary=summary_of(actions),
        debug=debug,
    )
    return {name: value for name, value in asdict(plan).items() if name not in _NOT_OF_THE_FORMAT}


def _improve(
    messages: list[Message], text: str, now: datetime, locale: str, ask: Ask
) -> dict[str, str]:
    from deskstream.agents.actions.suggestions import combined, drafts_in, question_about

    said = [text[message.start : message.end] for message in messages]
    answer = ask(question_about(list(map(redact, said))))
    if answer.reply is None:
        return {"model": f"{answer.outcome}: {answer.detail}"}
    notes = {}
    for number, (message, own) in enumerate(zip(messages, said, strict=True), 1):
        try:
            found = drafts_in(answer.reply, number, own, message.said_at or now, locale)
        except Problem as problem:
            notes["model"] = f"invalid: {problem}"
        else:
            message.drafts = combined(message.drafts, found)
            notes |= {"method": "model"} if found else {}
    return notes
