"""Busy synthetic days: 600 events an hour, a fifth of them screens of 30 lines."""

import json
import random
from datetime import UTC, datetime, timedelta

HOURS_A_DAY = 8
FOCUS_AN_HOUR = 480
ZONES = ("Europe/Berlin", "Asia/Shanghai", "America/New_York", "Asia/Kathmandu")
FIRST_DAY = datetime(2026, 1, 5, 7, tzinfo=UTC)
APPS = (
    ("Code", "{0}_{1}.py - {2} - Visual Studio Code"),
    ("Gnome-terminal", "dev@desk: ~/src/{2}/{0}"),
    ("firefox", "How to {0} a {1} - Stack Overflow — Mozilla Firefox"),
    ("firefox", "{0} the {1} by dev · Pull Request #41 · example/{2} · GitHub — Mozilla Firefox"),
    ("Slack", "{2}-{0} (Channel) - Example - Slack"),
    ("wps", "{2} 方案 {0}.docx - WPS Office"),
)

_chance = random.Random(0)
WORDS = ["".join(_chance.choices("etaoinshrdlucm", k=_chance.randint(3, 9))) for _ in range(5000)]
PROJECTS = WORDS[:12]
TASKS = "tasks:\n" + "".join(f"- {{name: Project {p}, match: [{p}]}}\n" for p in PROJECTS[:9])


def person_day(person, day):
    """Forty windows that no other day has. A screen differs from its last in three lines."""
    chance = random.Random(f"{person}/{day}")

    def line():
        return " ".join(chance.choices(WORDS, k=chance.randint(3, 9))) + chance.choice("  :.=(")

    windows = []
    for _ in range(40):
        app, title = chance.choice(APPS)
        title = title.format(*chance.choices(WORDS, k=2), chance.choice(PROJECTS))
        windows.append(({"app": app, "title": title}, [line() for _ in range(30)]))
    who = {"user": f"user{person}", "device": "laptop", "timezone": ZONES[person % len(ZONES)]}
    for hour in range(HOURS_A_DAY):
        base = FIRST_DAY + timedelta(days=day, hours=hour)
        cuts = [0, *sorted(chance.sample(range(1, 3600), FOCUS_AN_HOUR - 1)), 3600]
        times = [(base + timedelta(seconds=cut)).isoformat() for cut in cuts]
        for n in range(FOCUS_AN_HOUR):
            if n % 60 == 0:
                in_use = chance.sample(windows, 5)
            names, lines = chance.choice(in_use)
            yield {"type": "focus", **who, "start": times[n], "end": times[n + 1], **names}
            if n % 4 == 0:
                lines[:] = [*lines[3:], line(), line(), line()]
                yield {"type": "screen", **who, "at": times[n], **names, "text": "\n".join(lines)}


def write(path, people, days):
    with path.open("w", encoding="utf-8") as file:
        for day in range(days):
            for person in range(people):
                file.writelines(
                    json.dumps(event, ensure_ascii=False) + "\n"
                    for event in person_day(person, day)
                )
