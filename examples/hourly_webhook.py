"""Posts each person's hour to a chat. Needs confluent-kafka and httpx, and not deskstream.

    deskstream grant subscriber chat > login.json
    python hourly_webhook.py login.json https://chat.example.org/hooks/SECRET

An hour is saved, posted, marked as posted, and only then is its offset committed. So none is lost,
but a crash between the post and the mark posts that one hour again. Run one copy at a time.
"""

import argparse
import contextlib
import hashlib
import html
import json
import re
import sqlite3
import sys
import time
from datetime import datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import httpx
from confluent_kafka import Consumer, KafkaError, KafkaException, TopicPartition

TOPIC = "deskstream.team.1h"
HOUR = 3600
PATIENCE = HOUR / 2
"""After this, a provisional hour is posted as rules wrote it, since the model may be down."""
STALE = 24 * HOUR
"""A record published this long after its hour is history: an import, or a change of sharing."""
MEMORY = 32 * 24 * HOUR
"""Longer than Kafka keeps a record, so that one that is read again is still recognised."""
MAX_PAUSE = 300

Row = dict[str, Any]


def plain(text: str) -> str:
    """One short line, in which no chat finds a mention or a link."""
    text = "".join(filter(str.isprintable, " ".join(text.split())))[:300]
    # Chats also act on a bare @channel, example.org or [text](url). A zero-width space stops that.
    text = re.sub(r"[@\]]|:(?=\S)(?!\d)|\.(?=[^\W\d])", "\\g<0>\u200b", text)
    return html.escape(text, quote=False)


def prose(row: Row) -> list[str]:
    """Empty unless the person shares their text."""
    lines = [f"• {plain(text)}" for text in row["achievements"][:3]]
    parts = ("Blocked", row["blockers"]), ("Next", row["next_direction"])
    return lines + [f"{label}: {plain(text)}" for label, text in parts if text]


def heading(row: Row) -> str:
    start = datetime.fromisoformat(row["window_start"]).astimezone(ZoneInfo(row["timezone"]))
    return f"{plain(row['user'])}, {start:%a %d %b %H:%M %Z}"


def message(row: Row) -> str:
    shares = (f"{plain(s['task'])} {s['seconds'] / 60:.0f} min" for s in row["time"][:8])
    return "\n".join([f"{heading(row)}: {', '.join(shares)}", *prose(row)])


class Hours:
    """What waits and what has been posted, on disk. An hour's text is kept only while it waits."""

    def __init__(self, file: Path, since: float) -> None:
        file.touch(0o600)
        self._db = sqlite3.connect(file, isolation_level=None)
        self._db.executescript("""
            PRAGMA secure_delete = ON;
            CREATE TABLE IF NOT EXISTS first_start (since);
            CREATE TABLE IF NOT EXISTS hours (
                key PRIMARY KEY, revision, ended, posted, due, text, digest)""")
        self._db.execute("INSERT OR IGNORE INTO first_start (rowid, since) VALUES (1, ?)", [since])
        (self._since,) = self._db.execute("SELECT since FROM first_start").fetchone()

    def note(self, row: Row, published: float, now: float) -> None:
        key, ended = row["dedup_key"], datetime.fromisoformat(row["window_end"]).timestamp()
        find = "SELECT revision, posted, due, digest FROM hours WHERE key = ?"
        revision, posted, due, old = self._db.execute(find, [key]).fetchone() or (0, 0, None, "")
        if row["revision"] <= revision or ended < self._since:
            return
        lines, text = prose(row), None
        digest = hashlib.sha256("\n".join(lines).encode()).hexdigest() if lines else ""
        news = row["cause"] != "replay" and published - ended < STALE
        if posted:
            # A webhook cannot delete, and a notice in the chat would only draw eyes to the text.
            corrected = digest != old and (row["cause"] == "correction" or not row["shared"])
            if row["deleted"] or (old and corrected):
                say(f"Withdrawn or corrected; delete from the chat: {heading(row)}")
            digest = "" if row["deleted"] or corrected else old
        elif row["active_seconds"] and not row["deleted"] and (news or due is not None):
            text = message(row)
            due = (due or now + PATIENCE) if row["provisional"] else now
        elif not revision:
            return
        values = key, row["revision"], ended, posted, due if text else None, text, digest
        self._db.execute("REPLACE INTO hours VALUES (?, ?, ?, ?, ?, ?, ?)", values)

    def next(self) -> tuple[str, str, float] | None:
        """The key, text and time of the waiting hour that is due first."""
        find = "SELECT key, text, due FROM hours WHERE due IS NOT NULL ORDER BY due, ended"
        found: tuple[str, str, float] | None = self._db.execute(find).fetchone()
        return found

    def postpone(self, key: str, until: float) -> None:
        self._db.execute("UPDATE hours SET due = ? WHERE key = ?", [until, key])

    def mark_posted(self, key: str, now: float) -> None:
        self._db.execute(
            "UPDATE hours SET posted = 1, due = NULL, text = NULL WHERE key = ?", [key]
        )
        self._db.execute("DELETE FROM hours WHERE due IS NULL AND ended < ?", [now - MEMORY])


def post(url: str, text: str) -> float | None:
    """None if it is posted, and otherwise the least seconds to wait. The URL is never logged."""
    body = {"text": text, "mrkdwn": False, "unfurl_links": False}
    try:
        response = httpx.post(url, json=body, timeout=20)
    except httpx.HTTPError as error:
        say(f"The webhook failed ({type(error).__name__}); trying again")
        return 0
    if response.is_success:
        return None
    say(f"The webhook answered {response.status_code}; trying again")
    wait = response.headers.get("Retry-After", "")
    return int(wait) if wait.isdecimal() else 0


def follow(consumer: Consumer, hours: Hours, url: str) -> None:
    topic = consumer.list_topics(TOPIC, timeout=30).topics[TOPIC]
    if topic.error:
        raise KafkaException(topic.error)
    # The state is in one file, so this copy takes every partition and waits for no rebalance.
    consumer.assign([TopicPartition(TOPIC, n) for n in topic.partitions])
    behind: set[int | None] = set(topic.partitions)
    uncommitted, pause, resume_at = False, 0.0, 0.0
    while True:
        for record in consumer.consume(500, timeout=1):
            if not (error := record.error()):
                hours.note(
                    json.loads(record.value() or ""), record.timestamp()[1] / 1000, time.time()
                )
                behind.add(record.partition())
                uncommitted = True
            elif error.code() == KafkaError._PARTITION_EOF:
                behind.discard(record.partition())
            elif error.fatal() or error.code() == KafkaError.TOPIC_AUTHORIZATION_FAILED:
                raise KafkaException(error)
            else:
                say(f"Kafka: {error.str()}")
        if behind:  # what is still unread may retract what waits
            continue
        if waiting := hours.next():
            key, text, due = waiting
            if time.time() < max(due, resume_at):
                continue
            if (wait := post(url, text)) is None:
                hours.mark_posted(key, time.time())
                pause = 0
            else:
                pause = min(max(2 * pause, 1, wait), MAX_PAUSE)
                resume_at = time.time() + pause
                hours.postpone(key, resume_at)  # so that one refused message blocks no other
        elif uncommitted:
            consumer.commit(asynchronous=True)
            uncommitted = False


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description="Post each person's hour to a chat.")
    parser.add_argument("login", type=Path, help="what `deskstream grant subscriber` printed")
    parser.add_argument("url", help="the chat's incoming webhook")
    parser.add_argument("--state", type=Path, default=Path("hourly_webhook.db"))
    parser.add_argument("--backfill", type=float, default=1, help="past hours, on the first start")
    args = parser.parse_args()
    if not args.url.startswith(("https://", "http://")):
        parser.error("the webhook's URL must start with https:// or http://")
    own = {"enable.auto.commit": False, "enable.partition.eof": True}
    try:
        settings = json.loads(args.login.read_bytes()) | own | {"auto.offset.reset": "earliest"}
        hours = Hours(args.state, since=time.time() - args.backfill * HOUR)
        with contextlib.closing(Consumer(settings)) as consumer:
            follow(consumer, hours, args.url)
    except (OSError, json.JSONDecodeError, sqlite3.Error, KafkaException) as error:
        sys.exit(f"hourly_webhook: {error}")
    except KeyboardInterrupt:
        pass


if __name__ == "__main__":
    main()
