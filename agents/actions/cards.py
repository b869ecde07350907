"""Makes cards of what a parser found: their titles, keys and the need for a check."""

import hashlib
import uuid
from collections.abc import Iterable, Sequence
from datetime import datetime

import msgspec

from deskstream.agents.actions.kinds import KINDS
from deskstream.agents.actions.kinds.kind import time_of
from deskstream.agents.words import has_ideographs, letters_of
from deskstream.infra.errors import Problem
from deskstream.schemas.actions import (
    MAX_ACTIONS,
    SURE,
    Action,
    Draft,
    Fallback,
    Offer,
    Slots,
    Source,
)
from deskstream.schemas.fields import Language

MAX_TITLE = 80

_DAYS: dict[Language, tuple[str, ...]] = {"en": ("today", "tomorrow"), "zh": ("今天", "明天")}
_FALLBACKS: dict[str, dict[Language, str]] = {
    "SAVE_FILE": {"en": "Save it as a calendar file", "zh": "保存为日历文件"},
    "SHOW_LINK": {"en": "Show the link", "zh": "显示链接"},
    "SHOW_TEXT": {"en": "Show the text", "zh": "显示文本"},
}


def locale_of(text: str, zone: str) -> str:
    """Plain `en` leaves open whether 3/4 is in March, and the card then asks."""
    if has_ideographs(text):
        return "zh-CN"
    return "en-GB" if zone.startswith(("Europe/", "Australia/")) else "en"


def language_of(locale: str) -> Language:
    return "zh" if locale.lower().startswith("zh") else "en"


def uuid_of(text: str) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_URL, f"deskstream:{text}"))


def offers_of(drafts: Iterable[Draft], source: Source, seen: datetime, locale: str) -> list[Offer]:
    """`seen` is in the person's zone. A draft whose slots cannot be used is left out."""
    offers: dict[str, Offer] = {}
    for draft in drafts:
        kind = KINDS[draft.type]
        try:
            if all(map(draft.slots.get, kind.required)):
                kind.check(draft.slots)
            action = _action(draft, source, seen, language_of(locale), 2 if offers else 1)
            offers.setdefault(action.dedup_key, Offer(action, kind.expires(draft.slots, seen)))
        except Problem:
            continue
    return list(offers.values())[:MAX_ACTIONS]


def summary_of(actions: Sequence[Action]) -> str:
    return "; ".join(action.title for action in actions)


def headline(type: str, slots: Slots, language: Language, today: datetime) -> str:
    kind = KINDS[type]
    name = " ".join(str(slots.get(kind.required[0], "")).split())
    name = name if len(name) <= MAX_TITLE else name[:MAX_TITLE] + "…"
    when = ""
    if time := time_of(slots, kind.time_slot):
        ahead = (time.date() - today.date()).days
        when = _DAYS[language][ahead] if ahead in (0, 1) else f"{time:%Y-%m-%d}"
        when += "" if slots.get("all_day") else f" {time:%H:%M}"
    if language == "zh":
        return f"{kind.label['zh']}：{name}{when and f'（{when}）'}"
    return f"{kind.label['en']}: {name}{when and f' ({when})'}"


def is_sure(draft: Draft) -> bool:
    """False if a required slot, a time or a place is in doubt, or the text reads two ways."""
    kind = KINDS[draft.type]
    checked = {*kind.required, *draft.slots.keys() & {kind.time_slot, "location_text"}}
    return not draft.conflict and all(draft.slot_confidence.get(n, 0) >= SURE for n in checked)


def _action(
    draft: Draft, source: Source, seen: datetime, language: Language, priority: int
) -> Action:
    kind = KINDS[draft.type]
    name = letters_of(str(draft.slots.get(kind.required[0], "")))
    start = draft.slots.get(kind.time_slot, "")
    identity = draft.type, name, start, source.type, source.app_package, source.source_id
    key = "sha256:" + hashlib.sha256(msgspec.json.encode(identity)).hexdigest()
    return Action(
        action_id=uuid_of(key),
        type=draft.type,
        title=headline(draft.type, draft.slots, language, seen),
        priority=priority,
        confidence=min(draft.slot_confidence.get(slot, 0.0) for slot in kind.required),
        requires_confirmation=not is_sure(draft),
        slots=draft.slots,
        slot_confidence=draft.slot_confidence,
        evidence=draft.evidence,
        dedup_key=key,
        preconditions=list(kind.preconditions),
        fallback=Fallback(kind.fallback, _FALLBACKS[kind.fallback][language]),
    )
