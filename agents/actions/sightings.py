"""Which text the planner reads, and the messages that it finds there."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

import xxhash

from deskstream.agents.actions.cards import locale_of
from deskstream.agents.actions.kinds import KINDS
from deskstream.agents.actions.rules.changes import Change
from deskstream.agents.actions.rules.parser import reading_of
from deskstream.agents.summaries.screens import Sighting, is_build_output
from deskstream.agents.words import letters_of
from deskstream.infra.zones import zone_named
from deskstream.schemas.actions import MAX_TEXT, TODO, Draft, Evidence, Source
from deskstream.schemas.events import Event, Interpreted, Screen, Shared, Shown
from deskstream.schemas.fields import EPOCH, TICK
from deskstream.schemas.results import Summary, Summary1h
from deskstream.streams import catalogue
from deskstream.streams.catalogue import recognise
from deskstream.streams.windows.grid import floor
from deskstream.streams.windows.pending import Range

WINDOW = timedelta(seconds=10)
HORIZON = timedelta(days=30)
"""Text that is older than this when it arrives is not read."""
HOUR_HORIZON = timedelta(days=1)
MAX_MESSAGES = 20
MAX_MESSAGE = 2000
MAX_FROM_HOUR = 2
FROM_HOUR = 0.6
"""The confidence of a to-do that nobody asked for."""

_TALK = (catalogue.CHAT, catalogue.EMAIL, catalogue.MEETINGS)
_MIXED = (catalogue.DOCUMENTS, catalogue.TERMINAL, catalogue.BROWSING, catalogue.CODE_REVIEW, None)
_OWN_TITLE = re.compile(r"(?:^|[·|–—-] )deskstream(?: [·|–—-]|$)")
_LABEL = "|".join(label for kind in KINDS.values() for label in kind.label.values())
# A command of ours, a report's first line, a card, a verdict or a plan. OCR varies the dots.
_OWN_OUTPUT = re.compile(
    r"[$#%>❯] ?deskstream \w|\d{4}-\d\d-\d\d\W{1,3}(?:UTC|[A-Z]\w{2,12}/\w{2,30})$"
    rf"|^\w{{8}} {{0,4}}(?:{_LABEL})[:：].{{1,90}}\d[)）]|^(?:{_LABEL})[:：].{{1,110}}\d[)）][:：]"
    r"|^\W{0,3}(?:Active|活跃) ?\d[\dhms ]{1,8}[,，] ?(?:idle|离开)"
    r"|^ {0,12}(?:seen \d{4}-\d\d-\d\d \d|\w{1,12}_time\?? ?= ?\d{4}-)|\"(?:dedup_key|raw_text)\"",
    re.MULTILINE,
)
_REPORT_LINE = re.compile(r"\W{0,4}[-•#*·]|\s|(?:[A-Z][a-z]{3,7}|\w{0,4})$|.*\d[hms][ █]*$")
_PREVIEW = re.compile(r"(?:[^:：\d\n]{1,20}[:：])?(.{6,200}?)(?:…|\.\.)\.{0,4}")
_MERELY_GOES_ON = re.compile(r"continu|keep |carry on|none|no blocker|n/a|继续|暂无|无$|没有", re.I)


class Amendment(NamedTuple):
    change: Change
    above: str
    below: str
    """The text around it."""


class Seen(NamedTuple):
    """One message, in one sighting."""

    user: str
    at: datetime
    """In the person's zone."""
    locale: str
    source: Source
    text: str
    drafts: list[Draft]
    said_at: datetime | None = None
    beside: Sequence[str] = ()
    """The other messages that were in sight."""
    amendment: Amendment | None = None
    """If set, it has no drafts, and cancels or moves an event."""
    drew_on: Shown | None = None
    """If a model wrote it."""


def ranges_of(events: Iterable[Event]) -> list[Range]:
    """The time in which one person's events have text to read."""
    windows, shared = set(), []
    for event in events:
        if isinstance(event, Screen | Shared | Interpreted) and event.arrived - event.at < HORIZON:
            if not isinstance(event, Screen):
                shared.append(Range(*event.span(), EPOCH))
            elif recognise(event.app, event.title, event.url).kind in (*_TALK, *_MIXED):
                windows.add(floor(event.at, WINDOW))
    return [*shared, *(Range(start, start + WINDOW, start + WINDOW) for start in windows)]


def ranges_of_hours(rows: Iterable[Summary], now: datetime) -> defaultdict[str, list[Range]]:
    ranges = defaultdict(list)
    for row in rows:
        if isinstance(row, Summary1h) and any(of_hour(row, now)):
            ranges[row.user].append(Range(row.window_start, row.window_start + TICK, EPOCH))
    return ranges


def of_screen(sighting: Sighting) -> Iterator[Seen]:
    """The messages that have a new line."""
    screen = sighting.screen
    kind, subject, _ = recognise(screen.app, screen.title, screen.url)
    if not sighting.lines or kind not in (*_TALK, *_MIXED):
        return
    text = screen.text[-MAX_TEXT:]
    if kind in _TALK:
        text = _without_reports(text)
    elif _OWN_OUTPUT.search(text) or (
        kind is catalogue.BROWSING and _OWN_TITLE.search(screen.title)
    ):
        return
    for seen in _messages(screen, "screen", subject, text, strict=kind not in _TALK):
        if any(
            part.strip()[:80] in line for part in seen.text.split("\n") for line in sighting.lines
        ):
            yield seen


def of_shared(event: Shared) -> Iterator[Seen]:
    # Anything can send a notification, such as a build or a news site.
    talk = event.via != "notification" or recognise(event.app, event.title).kind in _TALK
    return _messages(event, event.via, event.title[:100], event.text, strict=not talk)


def of_scene(event: Interpreted) -> Iterator[Seen]:
    """A vision model's suggestion. No text that was read bears it out, so all is in doubt."""
    for seen in _messages(event, "scene", "", event.suggestion, strict=False):
        for draft in seen.drafts:
            draft.slot_confidence = {n: min(c, FROM_HOUR) for n, c in draft.slot_confidence.items()}
        if seen.drafts:
            yield seen._replace(drew_on=event.shown)


def of_hour(row: Summary1h, now: datetime) -> Iterator[Seen]:
    """To-dos from its blockers and next steps. A failed build is part of work, and makes none."""
    if row.provisional or row.cause == "replay" or now - row.window_end > HOUR_HORIZON:
        return
    at = row.window_end.astimezone(zone_named(row.timezone))
    for field in row.blockers, row.next_direction:
        texts = [part.strip() for part in re.split("; |；", field)]
        for text in [t for t in texts if t and not _MERELY_GOES_ON.match(t)][-MAX_FROM_HOUR:]:
            if not is_build_output(text):
                evidence = Evidence(
                    text_snippet=text, extracted_as=text, slot="title", score=FROM_HOUR
                )
                draft = Draft(TODO, {"title": text}, {"title": FROM_HOUR}, [evidence])
                source = _source("summary", "deskstream", f"{at:%H:%M}", at, row.dedup_key + text)
                yield Seen(row.user, at, locale_of(text, row.timezone), source, text, [draft])


def previews(short: str, full: str) -> bool:
    """Whether it is the other's beginning, as a list of chats shows it: `Ann: Lunch tomo…`."""
    if short == full or not (cut := _PREVIEW.fullmatch(short)):
        return False
    stem = letters_of(cut[1])[:-1]  # the last character is often half hidden
    return bool(stem) and stem in letters_of(full)[:-2]


def _messages(
    event: Screen | Shared | Interpreted, via: str, title: str, text: str, strict: bool
) -> Iterator[Seen]:
    at = event.at.astimezone(zone_named(event.timezone))
    messages, changes = reading_of(text, at, locale_of(text, event.timezone), strict=strict)
    messages = [m for m in messages if m.end - m.start <= MAX_MESSAGE][-MAX_MESSAGES:]
    texts = [text[message.start : message.end] for message in messages]
    for message, own in zip(messages, texts, strict=True):
        if any(previews(own, other) for other in texts):
            continue
        source = _source(via, event.app[:100], title, at, f"{event.id}{own}")
        locale, beside = locale_of(own, event.timezone), [t for t in texts if t != own]
        yield Seen(event.user, at, locale, source, own, message.drafts, message.said_at, beside)
    for change in changes:
        own = text[change.start : change.end]
        source = _source(via, event.app[:100], title, at, f"{event.id}{own}")
        amendment = Amendment(change, text[: change.start], text[change.end :])
        locale = locale_of(own, event.timezone)
        yield Seen(event.user, at, locale, source, own, [], change.said_at, texts, amendment)


def _source(type: str, app: str, title: str, at: datetime, identity: str) -> Source:
    return Source(
        type=type,
        app_package=app,
        source_id=f"{type}:{xxhash.xxh3_64_hexdigest(identity.encode())}",
        title=title,
        received_at=at.isoformat(timespec="seconds"),
    )


def _without_reports(text: str) -> str:
    """People paste reports into chats, and what is said below one still counts."""
    if not _OWN_OUTPUT.search(text):
        return text
    kept, inside = [], False
    for line in text.split("\n"):
        is_ours = bool(_OWN_OUTPUT.search(line))
        inside = is_ours or (inside and bool(_REPORT_LINE.match(line)))
        kept.append("" if inside else line)
    return "\n".join(kept)
