"""What a person has chosen to allow."""

from collections.abc import Iterable

from deskstream.schemas.events import Choices, Event


def latest_choices(events: Iterable[Event]) -> Choices | None:
    choices = (event for event in events if isinstance(event, Choices))
    return max(choices, key=lambda event: (event.arrived, event.at, event.id), default=None)


def allows_model(events: Iterable[Event], needs_consent: bool) -> bool:
    """In a team, the operator's setting alone is not the person's consent."""
    choices = latest_choices(events)
    return choices.model if choices else not needs_consent
