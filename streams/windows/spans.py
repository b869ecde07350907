"""Arithmetic on half-open spans of time."""

import heapq
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from itertools import pairwise
from operator import itemgetter
from typing import Any, TypeVar

from deskstream.schemas.fields import Span

T = TypeVar("T")
Piece = tuple[datetime, datetime, T]

_start, _end = itemgetter(0), itemgetter(1)


def union(spans: Iterable[Span]) -> list[Span]:
    """Sorted, with no two touching."""
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        elif start < end:
            merged.append((start, end))
    return merged


def split(start: datetime, end: datetime, cover: Sequence[Piece[T]]) -> Iterator[Piece[T | None]]:
    """Cuts a span by sorted, disjoint pieces. What none of them covers comes with None."""
    index = bisect_right(cover, start, key=_end)
    while start < end and index < len(cover) and cover[index][0] < end:
        low, high, value = cover[index]
        if start < low:
            yield start, low, None
        yield max(start, low), min(end, high), value
        start = high
        index += 1
    if start < end:
        yield start, end, None


def topmost(pieces: Iterable[Piece[T]], rank: Callable[[T], Any]) -> list[Piece[T]]:
    """Sorted, disjoint pieces: at each moment, the one of lowest rank that covers it."""
    ordered = sorted(pieces, key=_start)
    result: list[Piece[T]] = []
    first = 0
    while first < len(ordered):
        last, reach = first + 1, ordered[first][1]
        while last < len(ordered) and ordered[last][0] < reach:
            reach = max(reach, ordered[last][1])
            last += 1
        if last == first + 1:
            result.append(ordered[first])
        else:
            result.extend(_sweep(ordered[first:last], rank))
        first = last
    return result


def _sweep(ordered: list[Piece[T]], rank: Callable[[T], Any]) -> Iterator[Piece[T]]:
    edges = sorted({edge for piece in ordered for edge in piece[:2]})
    covering: list[tuple[Any, int]] = []
    entered = 0
    for start, end in pairwise(edges):
        while entered < len(ordered) and ordered[entered][0] <= start:
            heapq.heappush(covering, (rank(ordered[entered][2]), entered))
            entered += 1
        while ordered[covering[0][1]][1] <= start:
            heapq.heappop(covering)
        yield start, end, ordered[covering[0][1]][2]
