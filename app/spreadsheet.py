"""CSV that a spreadsheet opens as data."""

import csv
import io
from collections.abc import Iterable, Sequence

import msgspec


def to_csv(rows: Iterable[Sequence[object]]) -> bytes:
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows(map(_cell, row) for row in rows)
    return out.getvalue().encode()


def _cell(value: object) -> str:
    if not isinstance(value, str):
        return "" if value is None else msgspec.json.encode(value).decode()
    # A spreadsheet would run a window title that starts like a formula.
    return f"'{value}" if value.lstrip(" ").startswith(tuple("=+-@\t\r")) else value
