"""Lays a model's recorded reply over the row that rules wrote. Measured time stays as it is."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

import msgspec

from deskstream.agents.summaries.classify import Classifier
from deskstream.agents.summaries.evidence import Evidence, observed, prompt_version
from deskstream.agents.summaries.two_minutes import name_categories
from deskstream.schemas.events import Description, Replay
from deskstream.schemas.fields import RULES, Level
from deskstream.schemas.replies import REPLY_TYPES, Assignments, Reply2min
from deskstream.schemas.results import Note, NoteKind, Summary, Summary2min


class Choice(NamedTuple):
    description: Description | None
    settled: bool
    """The model that is wanted has had its say on this very evidence."""


class Descriptions:
    """One person's recorded replies. They are the cache: what is here is never asked again."""

    def __init__(self, events: Iterable[Description]) -> None:
        self._by_window: defaultdict[tuple[Level, datetime], list[Description]] = defaultdict(list)
        for event in events:
            self._by_window[event.level, event.start].append(event)

    def ever_asked(self, row: Summary) -> bool:
        return (row.level, row.window_start) in self._by_window

    def choose(self, row: Summary, replays: Sequence[Replay], wanted: Replay | None) -> Choice:
        """`replays` are those that cover the row, oldest first; `wanted` is the one under way.

        Until the wanted reply is there, an earlier one about the same events stands in.
        """
        recency = {replay.model: n for n, replay in enumerate(replays, 1) if replay.model}
        if recency and max(recency, key=recency.__getitem__) == RULES:
            return Choice(None, True)

        def fits(event: Description) -> bool:
            if wanted is None or event.evidence != row.evidence:
                return event.evidence == row.evidence
            if event.error:  # each replay may try again what another failed at
                return event.replay == wanted.replay
            return (event.model, event.prompt_version) == (wanted.model, prompt_version())

        events = self._by_window.get((row.level, row.window_start), ())
        usable = [
            e for e in events if not e.error and observed(e.evidence) == observed(row.evidence)
        ]
        best = max(
            usable, key=lambda e: (fits(e), recency.get(e.model, 0), e.at, e.id), default=None
        )
        return Choice(best, any(map(fits, events)))


def lay_over(
    row: Summary, event: Description, evidence: Evidence, classifier: Classifier | None
) -> None:
    try:
        reply = msgspec.json.decode(
            event.reply, type=Assignments if event.carried else REPLY_TYPES[row.level]
        )
    except (msgspec.DecodeError, RecursionError):
        return
    row.method, row.model = "model", event.model
    for name in reply.__struct_fields__:
        if name != "assignments":
            setattr(row, name, getattr(reply, name))
    if isinstance(row, Summary2min) and isinstance(reply, Assignments) and classifier:
        row.carried = event.carried
        _assign(reply, row, evidence, classifier, outdated=event.evidence != row.evidence)
        if isinstance(reply, Reply2min):
            said: dict[NoteKind, str] = {
                "progress": reply.progress,
                "failure": reply.blockers,
                "next": reply.next_intent,
            }
            row.notes = [
                Note(kind, text, row.category_name[0]) for kind, text in said.items() if text
            ]


def _assign(
    reply: Assignments, row: Summary2min, evidence: Evidence, classifier: Classifier, outdated: bool
) -> None:
    categories = {
        evidence.activities[given.activity - 1][:3]: classifier.named(
            given.category_name, given.subtask_name, "model", given.category_type
        )
        for given in reply.assignments
        if given.activity <= len(evidence.activities) and given.category_name.strip()
    }
    # A reply from before the directory changed cannot overrule it.
    fixed = ("label", "learned", "directory") if outdated else ("label", "learned")
    for s in row.stretches:
        if s.basis not in fixed and (category := categories.get((s.app, s.title, s.url))):
            s.category_type, s.category_name, s.subtask_name, s.basis = category
    name_categories(row)
