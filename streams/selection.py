"""Spans of time for many people, as one SQL condition, so that a batch costs one query."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

from deskstream.schemas.fields import EPOCH, TICK, Span
from deskstream.streams.windows.spans import union

Selection = Mapping[str, Iterable[Span]]


def literal(time: datetime) -> str:
    return f"fromUnixTimestamp64Milli({(time - EPOCH) // TICK}::Int64, 'UTC')"


def condition(selection: Selection, template: str) -> tuple[str, dict[str, Any]]:
    """`template` may use {start} and {end}, and the same in seconds as {start_s} and {end_s}."""
    users_by_span: defaultdict[Span, list[str]] = defaultdict(list)
    for user, spans in selection.items():
        for span in union(spans):
            users_by_span[span].append(user)
    clauses, parameters = [], {}
    for number, ((start, end), users) in enumerate(users_by_span.items()):
        parameters[f"users{number}"] = users
        during = template.format(
            start=literal(start),
            end=literal(end),
            start_s=int(start.timestamp()),
            end_s=int(end.timestamp()),
        )
        clauses.append(f"(user IN {{users{number}:Array(String)}} AND {during})")
    return " OR ".join(clauses), parameters
