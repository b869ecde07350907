"""What one person was doing at each moment, whatever the order or number of their events.

device A focus   ██████████████████████
device A idle          ░░░░░░░░░░░
device B focus              ▓▓▓
timeline         ██████░░░░░▓▓▓░░░█████      and the rest is unobserved
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, TypeVar

from deskstream.schemas.events import Focus, Idle, Label, Manual, Observation
from deskstream.schemas.fields import EPOCH
from deskstream.streams.windows.spans import Piece, split, topmost

Said = TypeVar("Said", Label, Manual)


def timeline(focus: Iterable[Focus], idle: Iterable[Idle]) -> list[Piece[Observation]]:
    """Sorted, disjoint pieces of time, each with the event that counts there."""
    idle_by_device: defaultdict[str, list[Piece[Observation]]] = defaultdict(list)
    for piece in _pieces(idle):
        idle_by_device[piece[2].device].append(piece)
    away = {device: topmost(pieces, _rank) for device, pieces in idle_by_device.items()}

    pieces = [piece for idle_pieces in away.values() for piece in idle_pieces]
    for piece in _pieces(focus):
        low, high, event = piece
        if event.device in away:
            cuts = split(low, high, away[event.device])
            pieces.extend((a, b, event) for a, b, overriding in cuts if overriding is None)
        else:
            pieces.append(piece)
    return topmost(pieces, _rank)


def corrections(labels: Iterable[Said]) -> list[Piece[Said]]:
    """The later correction wins, and of two that are undated, the narrower."""
    return topmost(
        ((label.start, label.end, label) for label in labels if label.start < label.end),
        lambda label: (EPOCH - label.at, label.end - label.start, label.id),
    )


def labelled(labels: Iterable[Label]) -> list[Piece[Label]]:
    return [piece for piece in corrections(labels) if not piece[2].removed]


def _rank(event: Observation) -> tuple[Any, ...]:
    """Active before idle, then the focus that was taken last, then the shorter."""
    return isinstance(event, Idle), EPOCH - event.start, event.end, event.device, event.id


def _pieces(events: Iterable[Observation]) -> list[Piece[Observation]]:
    return [(event.start, event.end, event) for event in events if event.start < event.end]
