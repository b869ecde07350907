"""The words that a model is given about a window. Markup in a person's text is escaped."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from deskstream.agents.directory import own_part
from deskstream.agents.scenes.vision import Sights
from deskstream.agents.summaries.evidence import PROMPTS, Evidence, Part
from deskstream.infra.questions import Question, estimate_tokens
from deskstream.infra.zones import zone_named
from deskstream.schemas.directory import Directory
from deskstream.schemas.fields import PRIVATE
from deskstream.schemas.replies import REPLY_TYPES, Reply2minImages
from deskstream.schemas.results import Summary, Summary1h, Summary2min, Summary10min
from deskstream.streams.catalogue import KIND_NAMED
from deskstream.streams.forgotten import ECHO

if TYPE_CHECKING:
    import jinja2

TEXT_TOKENS = 220


class _Recent(NamedTuple):
    start: datetime
    end: datetime
    text: str


@cache
def templates() -> "jinja2.Environment":
    import jinja2

    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(PROMPTS),
        autoescape=True,
        trim_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    )


def question_about(
    row: Summary,
    evidence: Evidence,
    directory: Directory,
    earlier: Sequence[Summary],
    sights: Sights | None = None,
) -> Question:
    """`earlier` are the rows of the same level just before this one."""
    zone, (new, known) = zone_named(row.timezone), sights or Sights()
    stretches = row.stretches if isinstance(row, Summary2min) else []
    values = {
        "evidence": evidence,
        "directory": own_part(directory),
        "proposed": list(_proposed(directory)),
        "catalogue": [name for name in KIND_NAMED if name != PRIVATE],
        "after_gap": isinstance(row, Summary2min) and row.after_gap,
        "recent": [_recent(other) for other in earlier if other.active_seconds][-ECHO:],
        "first_seen": {
            (s.app, s.title, s.url): f"{s.start.astimezone(zone):%H:%M:%S}" for s in stretches[::-1]
        },
        "text": list(_within_budget(evidence.text)),
        "images": new,
        "known_scenes": known,
        "parts": list(_without_repeats(evidence.parts)),
        "span": lambda start, end: f"{start.astimezone(zone):%H:%M}-{end.astimezone(zone):%H:%M}",
    }
    template = templates().get_template(f"{row.level}.jinja")
    return Question(
        templates().get_template("summary_system.jinja").render(),
        template.render(values, brief=False),
        template.render(values, brief=True),
        Reply2minImages if new else REPLY_TYPES[row.level],
        [sight.frame.jpeg for sight in new],
    )


def gist(row: Summary) -> str:
    """A summary in one line."""
    if isinstance(row, Summary2min):
        return f"{', '.join(row.category_name)}: {row.core_action}"
    if isinstance(row, Summary1h):
        return "; ".join(row.achievements)
    return row.task_main if isinstance(row, Summary10min) else ""


def _proposed(directory: Directory) -> Iterator[str]:
    """They came from a model that was reading a screen, and so are not to be trusted either."""
    for task in directory.tasks:
        yield from [task.name[:80]] * task.proposed
        yield from (
            f"{s.name[:80]} (subtask of {task.name[:80]})" for s in task.subtasks if s.proposed
        )
    yield from (behavior.name[:80] for behavior in directory.behaviors if behavior.proposed)


def _recent(row: Summary) -> _Recent:
    return _Recent(row.window_start, row.window_end, gist(row))


def _within_budget(lines: Sequence[str]) -> Iterator[str]:
    left = TEXT_TOKENS
    for line in lines:
        if (left := left - estimate_tokens(line) - 1) < 0:
            return
        yield line


def _without_repeats(parts: Sequence[Part]) -> Iterator[Part]:
    before: dict[str, str] = {}
    for part in parts:
        news = {name: text for name, text in part.fields.items() if before.get(name) != text}
        yield part._replace(fields=news)
        before = part.fields
