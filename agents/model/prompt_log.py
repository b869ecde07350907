"""Every prompt and reply, in a folder for each day and level. Images are left out."""

import contextlib
import shutil
import time
from collections.abc import Iterable
from datetime import timedelta
from pathlib import Path
from urllib.parse import quote

from deskstream.infra.questions import Answer, Question, Subject
from deskstream.infra.zones import zone_named
from deskstream.schemas.events import Forget

UNDER_WAY_SECONDS = 600
"""A call that began before a person forgot can be logged this long after."""
DAY = timedelta(days=1)
DELEGATED = "delegate"
"""The purpose of a delegated task's calls, whose prompts can quote any day."""


def log_prompt(
    folder: Path, about: Subject, model: str, question: Question, answer: Answer
) -> None:
    start = about.at.astimezone(zone_named(about.timezone))
    day, level = folder / str(start.date()), about.purpose.removeprefix("summary.")
    (day / level).mkdir(parents=True, exist_ok=True)
    images = "".join(f"[image: JPEG, {len(jpeg):,} bytes]\n" for jpeg in question.images)
    name = f"{start:%H-%M}-{_file_name(about.user)}"
    with (day / level / name).open("a", encoding="utf-8", errors="replace") as file:
        file.write(
            f"=== system, to {model}\n{question.system}\n=== user\n{question.prompt}\n{images}"
            f"=== {answer.outcome} {answer.detail}\n{answer.text}\n\n"
        )


def sweep(folder: Path, markers: Iterable[Forget], keep_days: int) -> None:
    """Deletes the logs that have expired, and a person's for the days that they have forgotten."""
    for day in folder.iterdir():
        if time.time() - day.stat().st_mtime > keep_days * DAY.total_seconds():
            shutil.rmtree(day, ignore_errors=True)
    days = sorted(day.name for day in folder.iterdir())
    for marker in markers:
        # A day on either side holds every zone, and the prompts that recall the period.
        first, last = str((marker.start - DAY).date()), str((marker.end + DAY).date())
        for name in days:
            purposes = "*" if first <= name <= last else DELEGATED
            for file in (folder / name).glob(f"{purposes}/??-??-{_file_name(marker.user)}"):
                with contextlib.suppress(FileNotFoundError):
                    if file.stat().st_mtime < marker.at.timestamp() + UNDER_WAY_SECONDS:
                        file.unlink()


def _file_name(user: str) -> str:
    return f"{quote(user, safe='')[:150]}.txt"
