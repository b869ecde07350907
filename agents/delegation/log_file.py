"""NAME.log.md: a task's only state. A person may edit it, and no line of theirs is lost."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, get_args

from deskstream.agents.delegation.task_file import one_line
from deskstream.infra.errors import Problem
from deskstream.schemas.delegation import Item, Status

_FIELD = re.compile(r"\s*(\w+) ?[:：] *(.*?)\s*")
_ITEM = re.compile(r"\s*[-*+] *\[ *([xX✓]?) *\] *(?:(\d{1,6})\. )?(.*?)\s*")
_SECTION = re.compile(r"## *(plan|journal|notes)\s*", re.I)
_OF_ITEM = ("runner", "waits", "tries", "result")


@dataclass
class Log:
    status: Status = "stopped"
    detail: str = ""
    progress: int = 0
    steps: int = 0
    tokens: int = 0
    answers_used: list[int] = field(default_factory=list)
    plan: list[Item] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """The person's."""
    journal: list[str] = field(default_factory=list)

    def add(self, text: str, number: int = 0) -> Item:
        taken = [item.number for item in self.plan]
        number = number if number and number not in taken else max(taken, default=0) + 1
        self.plan.append(item := Item(number, one_line(text)))
        return item

    def write(self, who: str, text: str) -> None:
        self.journal.append(f"- {datetime.now().astimezone():%F %R} {who}: {one_line(text)}")

    def count_progress(self) -> None:
        self.progress = 100 * sum(item.done for item in self.plan) // (len(self.plan) or 1)

    def finish(self, status: Status, detail: str = "") -> None:
        self.status, self.detail = status, one_line(detail)


def parse(content: str, path: Path) -> Log:
    log, section = Log(), ""
    unnumbered: list[Item] = []
    for number, line in enumerate(content.split("\n"), 1):
        named = _FIELD.fullmatch(line)
        key = named[1].lower() if named else ""
        try:
            if heading := _SECTION.fullmatch(line):
                section = heading[1].lower()
            elif not line.strip() or (line.startswith("# ") and not section):
                continue
            elif item := _ITEM.fullmatch(line):
                log.plan.append(Item(int(item[2] or 0), item[3], done=bool(item[1])))
            elif (
                named
                and not section
                and key in ("status", "detail", "progress", "steps", "tokens", "answers_used")
            ):
                setattr(log, key, _value(key, named[2]))
            elif named and section == "plan" and log.plan and key in _OF_ITEM:
                setattr(log.plan[-1], key, _value(key, named[2]))
            else:
                (log.journal if section == "journal" else log.notes).append(line)
        except ValueError:
            fix = f"one of {', '.join(get_args(Status))}" if key == "status" else "a whole number"
            raise Problem(f"{path}:{number}: `{key}` takes {fix}") from None
    seen = {0}
    for own in log.plan:
        unnumbered += [own] * (own.number in seen)
        seen.add(own.number)
    for number, own in enumerate(unnumbered, max(seen) + 1):
        own.number = number
    return log


def render(log: Log, name: str) -> str:
    head = {
        "status": log.status,
        "detail": log.detail,
        "progress": f"{log.progress}%",
        "steps": str(log.steps),
        "tokens": str(log.tokens),
        "answers_used": ", ".join(map(str, log.answers_used)),
    }
    lines = [f"# {name}", "", *(f"{key}: {value}" for key, value in head.items() if value)]
    lines += ["", "## Plan", ""]
    for item in log.plan:
        lines.append(f"- [{'x' if item.done else ' '}] {item.number}. {item.text}")
        lines += (f"  {key}: {value}" for key in _OF_ITEM if (value := getattr(item, key)))
    return "\n".join(
        [*lines, "", "## Notes", "", *log.notes, "", "## Journal", "", *log.journal, ""]
    )


def _value(key: str, text: str) -> Any:
    if key == "status":
        return get_args(Status)[get_args(Status).index(text.lower())]
    if key == "answers_used":
        return [int(part) for part in text.replace(",", " ").split()]
    if key in ("detail", "runner", "result"):
        return text
    return int(text.removesuffix("%").replace(",", "") or 0)
