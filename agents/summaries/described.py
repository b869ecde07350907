"""Lays a model's recorded reply over the row that rules wrote. Measured time stays as it is."""

from collections.abc import Iterable
from datetime import datetime

import msgspec

from deskstream.agents.summaries.classify import Classifier
from deskstream.agents.summaries.evidence import Evidence
from deskstream.agents.summaries.two_minutes import name_categories
from deskstream.schemas.events import Description
from deskstream.schemas.fields import Level
from deskstream.schemas.replies import REPLY_TYPES, Reply, Reply2min
from deskstream.schemas.results import Note, NoteKind, Summary, Summary2min


class Descriptions:
    """One person's recorded replies."""

    def __init__(self, events: Iterable[Description]) -> None:
        self._latest: dict[tuple[Level, datetime, str], Description] = {
            (event.level, event.start, event.evidence): event
            # A failure never hides a reply.
            for event in sorted(events, key=lambda e: (e.reply is not None, e.at, e.id))
        }

    def apply(self, row: Summary, evidence: Evidence, classifier: Classifier | None) -> bool:
        """False if no model has been asked about this evidence."""
        row.evidence = evidence.hash()
        event = self._latest.get((row.level, row.window_start, row.evidence))
        if event is None:
            return False
        try:
            reply = msgspec.convert(event.reply, REPLY_TYPES[row.level])
        except msgspec.ValidationError:
            return True
        row.method, row.model = "model", event.model
        _copy_prose(reply, row)
        if isinstance(row, Summary2min) and isinstance(reply, Reply2min) and classifier:
            _assign(reply, row, evidence, classifier)
        return True


def _copy_prose(reply: Reply, row: Summary) -> None:
    for name in reply.__struct_fields__:
        if name != "assignments":
            setattr(row, name, getattr(reply, name))


def _assign(reply: Reply2min, row: Summary2min, evidence: Evidence, classifier: Classifier) -> None:
    categories = {
        evidence.activities[given.activity - 1][:3]: classifier.named(
            given.category_name,
            given.subtask_name,
            "model",
            "new_task" if given.category_type in ("task", "new_task") else "new_behavior",
        )
        for given in reply.assignments
        if given.activity <= len(evidence.activities) and given.category_name.strip()
    }
    for s in row.stretches:
        if s.basis != "label" and (category := categories.get((s.app, s.title, s.url))):
            s.category_type, s.category_name, s.subtask_name, s.basis = category
    name_categories(row)
    said: dict[NoteKind, str] = {
        "progress": reply.progress,
        "failure": reply.blockers,
        "next": reply.next_intent,
    }
    row.notes = [Note(kind, text, row.category_name[0]) for kind, text in said.items() if text]
