"""Scores the rule parser on model-labelled messages, and times it.

Usage: python -m bench.actions [--split tune] [--misses]
"""

import argparse
import json
import random
import time
from collections import Counter, defaultdict
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from deskstream.agents.actions.rules.parser import messages_in
from deskstream.agents.actions.sightings import Seen, of_screen
from deskstream.agents.summaries.screens import Screens
from deskstream.schemas.actions import CALENDAR, MAX_TEXT, SURE, TODO, Draft
from deskstream.schemas.events import Screen
from deskstream.schemas.fields import TICK

LABELLED = Path(__file__).parent / "labelled" / "messages"
SPLITS = ("tune", "held-aside")
NOW = datetime(2026, 12, 30, 10, 12, tzinfo=ZoneInfo("America/New_York"))
SCREEN_LINES = 30
REQUIRED = ("title", "start_time", "destination_text", "reply_text", "text", "url")
REPEATED = [
    *("1", "1 ", "1:", "1/", "1-", "a", " ", "\n", ".", "?", "(", "\0", "at ", "A ", "1 A "),
    *("at 3 ", "3pm ", "may 1 ", "monday ", "Today\n", "please ", "can you ", "code ", "www."),
    *("http://a.b/", "move ", "meet at 3pm. ", "lunch\nWhen: 3pm\n", "call at 3\nmoved to 4pm\n"),
    *("push an hour ", "call at 3\nhow about 4?\n", "call at 3\ncancelled\n", "1 or "),
    *(
        "推迟一小时",
        "一",
        "十",
        "点",
        "在",
        "请",
        "开",
        "明天",
        "下周三",
        "三点",
        "路1号",
        "明天三点在楼开会。",
        "我把",
    ),
]


def rows(name: str) -> list[dict]:
    lines = (LABELLED / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def setting(row: dict) -> tuple[datetime, str]:
    """The labels give no locale, so it is taken from the language and the zone."""
    now = datetime.fromisoformat(row["now"]).astimezone(ZoneInfo(row["timezone"]))
    english = "en-US" if row["timezone"].startswith("America") else "en-GB"
    return now, "zh-CN" if row["language"] == "zh" else english


def is_sure(draft: Draft) -> bool:
    confidences = [draft.slot_confidence[slot] for slot in REQUIRED if slot in draft.slots]
    return min(confidences) >= SURE and not draft.conflict


def is_right(draft: Draft, label: dict) -> bool:
    slots = draft.slots
    if draft.type == CALENDAR:
        if label["start"] is None:
            return draft.slot_confidence["start_time"] < SURE
        if "T" not in label["start"]:
            return "all_day" in slots and slots["start_time"].startswith(label["start"])
        return "all_day" not in slots and slots["start_time"] == label["start"]
    if draft.type == TODO:
        due = slots.get("due_time", "")
        return due.startswith(label["due"]) if label.get("due") else True
    return all(slots[slot] == label[slot] for slot in ("text", "url") if slot in label)


def score(row: dict) -> tuple[Counter, list[Draft]]:
    messages = messages_in(row["text"], *setting(row))
    drafts = [draft for message in messages for draft in message.drafts]
    counts, left = Counter(), list(drafts)
    for label in row["actions"]:
        kind = label["type"]
        counts[kind, "wanted"] += 1
        if draft := next((draft for draft in left if draft.type == kind), None):
            left.remove(draft)
            right = is_right(draft, label)
            counts.update({(kind, "found"): 1, (kind, "right"): right})
            counts[kind, "wrong yet sure"] += not right and is_sure(draft)
    for draft in left:
        counts[draft.type, "false"] += draft.type not in row.get("also", [])
    return counts, drafts


def of(part: int, whole: int) -> str:
    return f"{part / whole:.0%} ({part}/{whole})" if whole else "-"


def print_scores(split: str, *, misses: bool) -> None:
    totals = defaultdict(Counter)
    for row in rows(split):
        counts, drafts = score(row)
        totals[row["language"]].update(counts)
        kinds = {kind for kind, _ in counts}
        if misses and any(
            counts[k, "false"] or counts[k, "right"] < counts[k, "wanted"] for k in kinds
        ):
            print(repr(row["text"]), row["now"], row["actions"], [draft.slots for draft in drafts])
    for language, counts in sorted(totals.items()):
        print(
            f"\n{split}, {language}\n{'':<22} {'precision':>14} {'recall':>14} {'right slots':>14}"
        )
        kinds = sorted({kind for kind, _ in counts})
        for (_, outcome), count in list(counts.items()):
            counts["all", outcome] += count
        for kind in [*kinds, "all"]:
            found, wanted = counts[kind, "found"], counts[kind, "wanted"]
            print(
                f"{kind:<22} {of(found, found + counts[kind, 'false']):>14}"
                f" {of(found, wanted):>14} {of(counts[kind, 'right'], wanted):>14}"
            )
        events = counts[CALENDAR, "wanted"]
        print(
            f"right start {of(counts[CALENDAR, 'right'], events)},"
            f" wrong yet sure {of(counts[CALENDAR, 'wrong yet sure'], events)}"
        )


def as_captured(row: dict) -> list[Seen]:
    """The planner's way, where the app and the title choose the rules. Every line is new."""
    window = {name: row[name] for name in ("app", "title", "text")}
    screen = Screen(user="bench", at=NOW, device="bench", timezone=str(NOW.tzinfo), **window)
    [sighting] = Screens([screen]).during(NOW, NOW + TICK)
    return list(of_screen(sighting))


def print_false_cards(*, misses: bool) -> None:
    screens = rows("ordinary-day")
    print(f"\nAn ordinary day of {len(screens)} screens")
    seen = [message for row in screens for message in as_captured(row)]
    print(f"as captured, by app and title: {sum(len(m.drafts) for m in seen)} false cards")
    for message in seen if misses else []:
        print("  ", repr(message.text), [draft.type for draft in message.drafts])
    for strict in (True, False):
        found = [
            (s, m) for s in screens for m in messages_in(s["text"], NOW, "en-US", strict=strict)
        ]
        cards = sum(len(message.drafts) for _, message in found)
        unsettled = sum(not message.drafts for _, message in found)
        print(f"strict={strict}: {cards} false cards, {unsettled} messages left for a model")
        for screen, message in found if misses else []:
            print(
                "  ",
                repr(screen["text"][message.start : message.end]),
                [d.type for d in message.drafts],
            )


def screens_per_second(lines: list[str], *, strict: bool) -> float:
    """The parser caches no text, so lines that come again cost the same."""
    chance = random.Random(0)
    screens = ["\n".join(chance.choices(lines, k=SCREEN_LINES)) for _ in range(500)]
    for screen in screens[:50]:
        messages_in(screen, NOW, "en-US", strict=strict)
    started = time.process_time()
    for screen in screens:
        messages_in(screen, NOW, "en-US", strict=strict)
    return len(screens) / (time.process_time() - started)


def print_speed() -> None:
    ordinary = [line for row in rows("ordinary-day") for line in row["text"].splitlines()]
    idle = [row["text"] for row in rows("tune") if not row["actions"]]
    asking = [row["text"] for row in rows("tune") if row["actions"]]
    near_misses = [line for line in idle if not any(map(str.isdigit, line))]
    kinds = {
        "the ordinary day's lines": ordinary,
        "near misses, one line in ten an action": near_misses
        * (9 * len(asking) // len(near_misses))
        + asking,
        "every line an action": asking,
        "no cue": ["The quick brown fox jumps over the lazy dog and runs into the woods."],
    }
    print(f"\n{f'Screens of {SCREEN_LINES} lines per CPU-second':<40} {'strict':>8} {'not':>8}")
    for name, lines in kinds.items():
        rates = (screens_per_second(lines, strict=strict) for strict in (True, False))
        print(f"{name:<40}", *(f"{rate:>8,.0f}" for rate in rates))


def print_slowest() -> None:
    """Each piece fills one long line, and then sentences just short enough to be read."""
    timings = []
    for piece in REPEATED:
        run = piece * (340 // len(piece))
        for unit in (piece, f"{run} meet you tomorrow at 3pm.\n", f"请明天三点前{run}开会。\n"):
            text = (unit * MAX_TEXT)[:MAX_TEXT]
            started = time.process_time()
            messages_in(text, NOW, "en-US")
            timings.append((time.process_time() - started, piece))
    seconds, piece = max(timings)
    print(
        f"\nSlowest of {len(timings)} inputs of {MAX_TEXT:,} characters: {seconds * 1000:.0f} ms,"
        f" {piece!r}"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--split", choices=SPLITS, help="score only this one")
    parser.add_argument("--misses", action="store_true", help="show them, but not the held-aside")
    arguments = parser.parse_args()
    for split in [arguments.split] if arguments.split else SPLITS:
        print_scores(split, misses=arguments.misses and split == "tune")
    print_false_cards(misses=arguments.misses)
    print_speed()
    print_slowest()
