"""Small pieces of text for terminals and Markdown."""

import re
from collections.abc import Sequence

from rich.cells import cell_len, set_cell_size

_MARKUP = re.compile(r"([\\`*_\[\]<>|~&!#])")


def duration(seconds: float) -> str:
    if seconds < 59.5:
        return f"{round(seconds)}s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours}h {minutes:02}m" if hours else f"{minutes}m"


def one_line(text: str) -> str:
    return " ".join(text.split())


def escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\1", one_line(text))


def table(rows: Sequence[Sequence[str]], markdown: bool = False) -> str:
    """The first row is the heading."""
    if markdown:
        lines = [f"| {' | '.join(map(escaped, row))} |\n" for row in rows]
        return "".join([lines[0], "|---" * len(rows[0]) + "|\n", *lines[1:]])
    cells = [list(map(one_line, row)) for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    return "".join("  ".join(map(set_cell_size, row, widths)).rstrip() + "\n" for row in cells)
