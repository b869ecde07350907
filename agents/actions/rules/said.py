"""One or a few sentences, read as far as every kind of action needs."""

from dataclasses import dataclass, replace
from datetime import timedelta

from deskstream.agents.actions.rules import noise
from deskstream.agents.actions.rules.layout import Page, Sentence
from deskstream.agents.actions.rules.moves import Move, after_move, counter_in, move_in, shifted
from deskstream.agents.actions.rules.patterns import Pattern, Span, blanked, signs_in
from deskstream.agents.actions.rules.time_parts import GUESS, Context, Part
from deskstream.agents.actions.rules.times import When, parts_in, resolve
from deskstream.schemas.actions import Draft, Evidence

URL = Pattern(r"(?:https?://|\bwww\.)[!#-;=?-_a-z~]{3,400}")
_CLAUSE_END = Pattern(r"[,;。!?\n]|\. | - |—| (?=but |so |let'?s |how about )|(?=但是|不过)|$")
_QUOTED = Pattern('["“「][^"”」]{1,400}')


@dataclass(slots=True)
class Said:
    page: Page
    sentence: Sentence
    text: str
    folded: str
    live: str
    """`folded`, less its links and the clauses that are past, declined or cancelled."""
    timeless: str
    """`live`, less its times."""
    signs: set[str]
    parts: list[Part]
    """Every time that it names, even one that no longer holds."""
    when: When | None
    links: list[Span]
    cancels: bool
    moves: Move | None
    counters: Move | None

    def quote(self, span: Span) -> str:
        start, end = self.page.origin(self.sentence.start + span[0], self.sentence.start + span[1])
        return self.page.source[start:end]

    def fill(self, draft: Draft, slot: str, value: str, confidence: float, span: Span) -> Draft:
        draft.slots[slot], draft.slot_confidence[slot] = value, confidence
        draft.evidence.append(
            Evidence(text_snippet=self.quote(span), extracted_as=value, slot=slot, score=confidence)
        )
        return draft

    def draft(self, kind: str, slot: str, value: str, confidence: float, span: Span) -> Draft:
        return self.fill(Draft(kind, {}, {}, []), slot, value, confidence, span)


def read(page: Page, sentence: Sentence, context: Context) -> Said | None:
    """None for code, logs and news."""
    text, folded = (whole[sentence.start : sentence.end] for whole in (page.text, page.folded))
    if sentence.said_at and sentence.said_at.date() != context.today:
        context = Context(sentence.said_at, context.locale)
    elif sentence.said_at and (sentence.said_at.hour or sentence.said_at.minute):
        context = Context(min(sentence.said_at, context.now), context.locale)
    links = _links(text, folded) if "://" in folded or "www." in folded else []
    live = blanked(folded, links)
    if noise.is_machine_text(text, live):
        return None
    signs = signs_in(live)
    if noise.REPORTED.search(live, signs):
        return None
    parts = parts_in(live, signs, context)
    if '"' in live or "“" in live or "「" in live:
        live = blanked(live, _quoted_speech(live, parts))
    move = move_in(live, signs, parts)
    counter = None if move and move.sure else counter_in(live, signs, parts)
    mentions_cancelling = noise.CANCELLED.search(live, signs)
    cancels = bool(mentions_cancelling) and not (move and move.by) and noise.calls_off(live, signs)
    if mentions_cancelling or noise.DECLINED.search(live, signs) or noise.PAST.search(live, signs):
        moved_at = move.end if move and move.by != timedelta() else -1
        live = blanked(live, _dead_clauses(live, parts, moved_at))
    holding = [part for part in parts if live[part.start] != "\0"]
    if move and move.by is None and not any(part.start >= move.end for part in holding):
        move = None
    if move and move.by is not None and not counter:
        lengthless = [part for part in holding if part.kind != "length"]
        when = _when(parts, lengthless, move.after, live, context)
        when = when and shifted(when, move)
    else:
        when = _when(parts, holding, counter or move, live, context)
    timeless = blanked(live, [(part.start, part.end) for part in parts])
    return Said(
        page,
        sentence,
        text,
        folded,
        live,
        timeless,
        signs,
        parts,
        when,
        links,
        cancels,
        move,
        counter,
    )


def _when(
    parts: list[Part], holding: list[Part], move: Move | None, live: str, context: Context
) -> When | None:
    if move and (new := [part for part in holding if part.start >= move.end]):
        old = [part for part in parts if part.start < move.end and part.kind != "length"]
        when = resolve(after_move(old, new, live, context), live, context)
        disputed = {part.kind for part in old} & {part.kind for part in new}
        if when and disputed and not move.sure:
            when.confidence = min(when.confidence, GUESS)
        return when
    if holding and not any(part.kind in ("day", "offset") for part in holding):
        # "Can't do 3pm tomorrow, 4 is fine" probably keeps the day.
        days = [part for part in parts if part.day and part.day >= context.today]
        holding = [replace(day, confidence=GUESS) for day in days[:1]] + holding
    return resolve(holding, live, context)


def _links(text: str, folded: str) -> list[Span]:
    spans = []
    for found in URL.finditer(folded):
        start, end = found.span()
        # Folding has made Chinese punctuation look like part of an address.
        end = next((at for at in range(start, end) if not text[at].isascii()), end)
        while end > start and (
            text[end - 1] in ".,;:!?'*"
            or (text[end - 1] == ")" and text.count("(", start, end) < text.count(")", start, end))
            or (text[end - 1] == "]" and "[" not in text[start:end])
        ):
            end -= 1
        spans.append((start, end))
    return spans


def _quoted_speech(live: str, parts: list[Part]) -> list[Span]:
    """A quoted name stays. What quotes a time or a question is somebody else's message."""
    return [
        quoted.span()
        for quoted in _QUOTED.finditer(live)
        if "?" in quoted[0] or any(quoted.start() < part.start < quoted.end() for part in parts)
    ]


def _dead_clauses(live: str, parts: list[Part], moved_at: int) -> list[Span]:
    dead, start = [], 0
    for stop in _CLAUSE_END.finditer(live):
        clause, span = live[start : stop.start()], (start, stop.end())
        start = stop.end()
        if span[0] < moved_at <= span[1]:
            continue
        signs = signs_in(clause)
        if noise.CANCELLED.search(clause, signs) and not noise.CONDITION.search(clause, signs):
            # "Lunch tomorrow, cancelled" takes the clauses before it too.
            timed = any(span[0] <= part.start < span[1] for part in parts)
            dead.append(span if timed else (0, span[1]))
        elif noise.DECLINED.search(clause, signs) or noise.PAST.search(clause, signs):
            dead.append(span)
    return dead
