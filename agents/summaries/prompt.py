"""The words that a model is given about a window. Markup in a person's text is escaped."""

from pathlib import Path

import jinja2

from deskstream.agents.summaries.evidence import MAX_TITLE, Evidence
from deskstream.infra.zones import zone_named
from deskstream.schemas.directory import Directory
from deskstream.schemas.fields import PRIVATE
from deskstream.schemas.results import Summary, Summary2min
from deskstream.streams.catalogue import KIND_NAMED

VERSION = "1"

_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent.parent / "prompts"),
    autoescape=True,
    trim_blocks=True,
    undefined=jinja2.StrictUndefined,
)


def system_prompt() -> str:
    return _templates.get_template("system.jinja").render()


def window_prompt(row: Summary, evidence: Evidence, directory: Directory) -> str:
    zone = zone_named(row.timezone)
    return _templates.get_template("window.jinja").render(
        level=row.level,
        evidence=evidence,
        directory=directory,
        catalogue=[name for name in KIND_NAMED if name != PRIVATE],
        after_gap=isinstance(row, Summary2min) and row.after_gap,
        limit=MAX_TITLE,
        clock=lambda time: f"{time.astimezone(zone):%H:%M}",
    )
