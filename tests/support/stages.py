"""The stages on a real store, driven by hand, with a clock that the test sets."""

import json
import uuid
from datetime import UTC, datetime

from deskstream.agents.pipeline import Pipeline
from deskstream.schemas.events import Refused
from deskstream.schemas.fields import EPOCH, FOREVER
from deskstream.schemas.results import SUMMARY_TYPES, ImageAnalysisResult, TeamHour
from deskstream.streams.archive import stamp
from deskstream.streams.intake import read_batch

LATER = datetime.now(UTC).replace(microsecond=0)


class Stages:
    """Each has a person of its own, so that many can share one store."""

    def __init__(self, store, model_expected=False):
        self.user = uuid.uuid4().hex
        self.pipeline = Pipeline(store, model_expected)
        self.state = {}
        self.aside = []

    def deliver(self, events, now=LATER):
        """Returns the results that follow, without the team's copies and the scenes."""
        lines = "\n".join(json.dumps(event | {"user": self.user}) for event in events)
        parsed = read_batch(lines.encode(), self.user, now, "test")
        assert not [event for event in parsed if isinstance(event, Refused)]
        stamp(parsed, now)
        self.state |= self.pipeline.mark(parsed, self.state)
        return self.pipeline.accept(parsed) + self.tick(now)

    def tick(self, now):
        results = []
        pipeline = self.pipeline
        stages = pipeline.close, pipeline.see, pipeline.tidy
        while closed := next(filter(None, (stage(self.state, now) for stage in stages)), None):
            for row in closed.results:
                (self.aside if isinstance(row, TeamHour | ImageAnalysisResult) else results).append(
                    row
                )
            self.state = {u: p for u, p in (self.state | closed.state).items() if p}
        if plans := self.pipeline.plan(self.state, now):
            stamp(plans.events, now)
            results += self.pipeline.accept(plans.events)
            self.state = {u: p for u, p in (self.state | plans.state).items() if p}
            results += self.tick(now)
        return results

    @property
    def team_hours(self):
        return [row for row in self.aside if isinstance(row, TeamHour)]

    def scenes(self):
        rows = self.pipeline.sink.during(
            ImageAnalysisResult, {self.user: [(EPOCH, FOREVER)]}, "timestamp"
        )
        return sorted(rows, key=lambda row: row.timestamp)

    def rows(self, level):
        start, end = datetime(2000, 1, 1, tzinfo=UTC), datetime(2100, 1, 1, tzinfo=UTC)
        return self.pipeline.sink.current(SUMMARY_TYPES[level], self.user, start, end)
