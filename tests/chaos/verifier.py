"""Compares a team's store and topics with an undisturbed run. Uses only SQL and a Kafka client."""

import json
from collections import Counter

from tests.support.servers import read_topic

_WINDOW = "user, window_start, window_end, timezone, active_seconds, idle_seconds"
MEASURED = {
    **{
        level: f"SELECT {_WINDOW} FROM summaries_{level} WHERE window_end <= {{until}}"
        for level in ("2min", "10min", "1h")
    },
    # A model may name neighbours alike or apart, so stretches are added up.
    "activity": """
        SELECT user, window_start, device, app, title, round(sum(seconds), 3), min(start), max(end)
        FROM activity GROUP BY ALL""",
    "hours add up": """
        SELECT user, window_start,
            round(arraySum(time_distribution.minutes) + arraySum(miscellaneous.minutes), 2)
        FROM summaries_1h WHERE window_end <= {until}""",
    "team": """
        SELECT user, window_start, active_seconds, observed_seconds FROM team_1h
        WHERE window_end <= {until}""",
    "cards": "SELECT user, type, slots['start_time'] FROM actions WHERE source.type = 'screen'",
}
MUST_BE_EMPTY = {
    "rows wait for the model": "SELECT dedup_key FROM merge('^summaries_') WHERE provisional",
    "cards are not done": "SELECT 1 FROM actions WHERE source.type = 'screen' AND status != 'done'",
}
MUST_HAVE_HAPPENED = {
    "a model's revision": "SELECT 1 FROM summaries_2min WHERE method = 'model'",
    "a card": "SELECT 1 FROM actions",
    **{
        f"a dead letter for {cause!r}": f"SELECT 1 FROM dead_letters WHERE match(reason, '{cause}')"
        for cause in ("clock", "signature", "UTF-8|JSON")
    },
}
TOPICS = {
    "summaries.2min": "stored_summaries_2min",
    "summaries.10min": "stored_summaries_10min",
    "summaries.1h": "stored_summaries_1h",
    "team.1h": "stored_team_1h",
    "plans": "stored_plans",
    "action-results": "stored_action_results",
}


def measure(ask, until):
    """`ask` runs a query and returns its rows as lines."""
    moment = f"toDateTime({until.timestamp():.0f})"
    return {name: Counter(ask(query.format(until=moment))) for name, query in MEASURED.items()}


def complaints(ask, expected, until, login):
    found = []
    for name, rows in measure(ask, until).items():
        for what, wrong in ("missing", expected[name] - rows), ("extra", rows - expected[name]):
            if wrong:
                found.append(f"{name}: {wrong.total()} {what}, such as {next(iter(wrong))}")
    found += [
        f"{len(rows)} {name}" for name, query in MUST_BE_EMPTY.items() if (rows := ask(query))
    ]
    found += [
        f"there never was {n}" for n, q in MUST_HAVE_HAPPENED.items() if not ask(f"{q} LIMIT 1")
    ]
    return found or [line for topic in TOPICS for line in _unpublished(ask, topic, login)]


def _unpublished(ask, topic, login):
    """A subscriber that keeps each key's highest revision must end up with the store's."""
    rows = map(json.loads, ask(f"SELECT user, dedup_key, revision FROM {TOPICS[topic]} FINAL"))
    stored = {(row["user"], row["dedup_key"], row["revision"]) for row in rows}
    results = (json.loads(record.value()) for record in read_topic(login, f"deskstream.{topic}"))
    latest = {
        (r["user"], r["dedup_key"]): r["revision"]
        for r in sorted(results, key=lambda r: r["revision"])
    }
    if wrong := stored ^ {(*key, revision) for key, revision in latest.items()}:
        yield f"{topic}: {len(wrong)} differ from the store, such as {min(wrong)}"
