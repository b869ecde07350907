"""Which events a team's member may append through the API."""

from collections.abc import Iterable

from deskstream.infra.errors import Forbidden
from deskstream.schemas.events import Choices, Enrolled, Event, Forget, Refused, Replay
from deskstream.schemas.fields import RULES
from deskstream.streams.importers.jsonl import IMPORTABLE
from deskstream.streams.signing import Sender

_ALWAYS = (*IMPORTABLE.values(), Choices, Refused)


def check_member_may_send(sender: Sender, events: Iterable[Event]) -> None:
    for event in events:
        if event.user != sender.user:
            raise Forbidden(
                f"this desktop is {sender.user}'s, and cannot write for {event.user};"
                " `ingest --as` loads your own events from another name"
            )
        if isinstance(event, Replay) and event.model not in ("", RULES):
            raise Forbidden("a replay with a model spends the team's tokens; ask its operator")
        if isinstance(event, Forget) and event.person:
            raise Forbidden("only the operator removes a person; use `forget --all`, then `leave`")
        own_device = isinstance(event, Enrolled) and event.device == sender.device
        if not (own_device or isinstance(event, (*_ALWAYS, Replay, Forget))):
            raise Forbidden(f"only the operator may send `{event.__struct_config__.tag}` events")
