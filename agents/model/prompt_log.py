"""Every prompt and reply, in a folder for each day and level. Images are left out."""

import shutil
import time
from pathlib import Path
from urllib.parse import quote

from deskstream.infra.questions import Answer, Question, Subject
from deskstream.infra.zones import zone_named

KEEP_SECONDS = 30 * 24 * 3600


def log_prompt(
    folder: Path, about: Subject, model: str, question: Question, answer: Answer
) -> None:
    start = about.at.astimezone(zone_named(about.timezone))
    day, level = folder / str(start.date()), about.purpose.removeprefix("summary.")
    if not day.exists():
        _expire(folder)
    (day / level).mkdir(parents=True, exist_ok=True)
    images = "".join(f"[image: JPEG, {len(jpeg):,} bytes]\n" for jpeg in question.images)
    name = f"{start:%H-%M}-{quote(about.user, safe='')[:150]}.txt"
    with (day / level / name).open("a", encoding="utf-8", errors="replace") as file:
        file.write(
            f"=== system, to {model}\n{question.system}\n=== user\n{question.prompt}\n{images}"
            f"=== {answer.outcome} {answer.detail}\n{answer.text}\n\n"
        )


def _expire(folder: Path) -> None:
    for day in folder.iterdir():
        if time.time() - day.stat().st_mtime > KEEP_SECONDS:
            shutil.rmtree(day, ignore_errors=True)
