"""Reports and status, for people to read."""

from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size

from deskstream.agents.summaries.phrases import PHRASES
from deskstream.app.layout import duration, escaped, one_line
from deskstream.infra.zones import zone_named
from deskstream.schemas.answers import Part, Report, Status
from deskstream.schemas.directory import Directory, Entry
from deskstream.schemas.fields import Language

BAR_CELLS = 20
NAME_CELLS = 36


class _Words(NamedTuple):
    totals: str
    time: str
    days: str
    done: str
    blockers: str
    next: str
    nothing: str
    manual: str
    focus: str
    focus_line: str


_WORDS: dict[Language, _Words] = {
    "en": _Words(
        "Active {}, idle {}",
        "Time",
        "Days",
        "Done",
        "Blockers",
        "Next",
        "Nothing was recorded.",
        "Entered by hand",
        "Focus",
        "{} in runs of 25 minutes or more. Longest run: {}, {}. Task switches: {}",
    ),
    "zh": _Words(
        "活跃 {}，离开 {}",
        "时间",
        "每日",
        "完成",
        "阻塞",
        "下一步",
        "没有记录。",
        "手工补录",
        "专注",
        "25 分钟以上的连续工作共 {}。最长一段：{}，{}。任务切换：{} 次",
    ),
}


def report_text(report: Report) -> str:
    def bars(rows: list[tuple[int, Part]]) -> list[str]:
        names = [f"{'  ' * depth}{one_line(part.name)}" for depth, part in rows]
        width = min(NAME_CELLS, max(map(cell_len, names)))
        longest = max(part.seconds for _, part in rows) or 1
        return [
            f"  {set_cell_size(name, width)}  {duration(part.seconds):>7}"
            f"  {'' if depth else '█' * round(BAR_CELLS * part.seconds / longest)}".rstrip()
            for name, (depth, part) in zip(names, rows, strict=True)
        ]

    return _report(report, "{}", "{}", bars, lambda item: f"  - {one_line(item)}")


def report_markdown(report: Report) -> str:
    def bullets(rows: list[tuple[int, Part]]) -> list[str]:
        return [f"{'  ' * n}- {escaped(p.name)}: {duration(p.seconds)}" for n, p in rows]

    return _report(report, "# {}\n", "## {}\n", bullets, lambda i: f"- {escaped(i)}", escaped)


def standup_markdown(report: Report) -> str:
    words = _WORDS[report.language]
    sections = {
        words.done: report.achievements,
        words.next: report.next_steps,
        words.blockers: report.blockers,
    }
    return "\n".join(
        f"**{name}**\n" + "".join(f"- {escaped(item)}\n" for item in items)
        for name, items in sections.items()
        if items
    )


def _report(
    report: Report,
    title: str,
    heading: str,
    times: Callable[[list[tuple[int, Part]]], list[str]],
    bullet: Callable[[str], str],
    text: Callable[[str], str] = str,
) -> str:
    words, phrases = _WORDS[report.language], PHRASES[report.language]
    one_day = report.first_day == report.last_day
    period = f"{report.first_day}" if one_day else f"{report.first_day} – {report.last_day}"
    lines = [title.format(text(f"{report.user} · {period} · {report.timezone}"))]
    if not (report.days or report.manual):
        return "\n".join([*lines, words.nothing, ""])
    totals = words.totals.format(duration(report.active_seconds), duration(report.idle_seconds))
    if one_day and report.first_active and report.last_active:
        first, last = (
            _local(t, report.timezone) for t in (report.first_active, report.last_active)
        )
        totals += f" · {first:%H:%M}–{last:%H:%M}"
    lines.append(totals)

    spent: list[tuple[int, Part]] = []
    for category in report.time:
        spent.append((0, Part(phrases.category(category.name), category.seconds)))
        spent += [(1, subtask) for subtask in category.subtasks]
    days = [(0, Part(f"{day.date}", day.active_seconds)) for day in report.days]
    sections = {
        words.time: times(spent) if spent else [],
        words.manual: times([(0, part) for part in report.manual]) if report.manual else [],
        words.days: times(days) if days and not one_day else [],
        words.done: list(map(bullet, report.achievements)),
        words.blockers: list(map(bullet, report.blockers)),
        words.next: list(map(bullet, report.next_steps)),
    }
    if run := report.longest_focus:
        figures = duration(report.focus_seconds), phrases.category(run.name), duration(run.seconds)
        sections[words.focus] = [bullet(words.focus_line.format(*figures, report.switches))]
    for name, body in sections.items():
        if body:
            lines += ["", heading.format(name), *body]
    return "\n".join([*lines, ""])


def directory_text(directory: Directory) -> str:
    def line(entry: Entry, indent: str) -> str:
        notes = ["done" * entry.done, "proposed by the model" * entry.proposed]
        notes.append(f"due {one_line(entry.due)}" if entry.due else "")
        notes.append(f"also: {', '.join(entry.aliases)}" if entry.aliases else "")
        notes.append(f"match: {', '.join(entry.match)}" if entry.match else "")
        said = "; ".join(filter(None, notes))
        return f"{indent}{one_line(entry.name)}{f'  ({said})' if said else ''}\n"

    tasks = [
        text
        for task in directory.tasks
        for text in (line(task, "  "), *(line(subtask, "    ") for subtask in task.subtasks))
    ]
    behaviors = [line(behavior, "  ") for behavior in directory.behaviors]
    sections = {"Tasks": tasks, "Behaviors": behaviors}
    return "".join(f"{name}\n{''.join(lines)}" for name, lines in sections.items() if lines)


def status_text(status: Status) -> str:
    capture, pipeline = status.capture, status.pipeline
    recording = ": ".join(filter(None, [capture.state, capture.detail]))
    if capture.state == "recording":
        at = capture.last_text_at
        recording += (
            f", text last read at {at.astimezone():%H:%M:%S}" if at else ", no text read yet"
        )
    rows = [
        ("Home", status.home),
        ("Capture", recording),
        *(("Warning", warning) for warning in capture.warnings),
        ("Spool", f"{status.spooled_batches} batches waiting"),
    ]
    if pipeline:
        model = pipeline.model or "none (rules only)"
        if pipeline.model:
            model += f", {pipeline.tokens_today:,} of {pipeline.daily_tokens:,} tokens today"
        if pipeline.awaiting_model:
            model += f", {pipeline.awaiting_model} windows waiting"
        if pipeline.model_error:
            model += f", last failure: {pipeline.model_error}"
        rows += [
            (
                "Runner",
                pipeline.runner + (", running" if pipeline.running else ", not running here"),
            ),
            ("Store", f"{pipeline.store}, {pipeline.events:,} events"),
            ("Dead letters", f"{pipeline.dead_letters:,}"),
            ("Model", model),
        ]
        for person in pipeline.people:
            until = _local(person.summarised_until, person.timezone)
            rows.append(("Person", f"{person.user}, summarised until {until:%Y-%m-%d %H:%M %Z}"))
    return "".join(f"{name:<13}{one_line(value)}\n" for name, value in rows)


def _local(time: datetime, zone: str) -> datetime:
    return time.astimezone(zone_named(zone))
