"""Analyses the frames of a batch of people, and gives the rows that differ from the stored ones."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime

from deskstream.agents.actions.inbox import latest_versions
from deskstream.agents.scenes.analysis import Frame, analyse, frame_of, lay_over
from deskstream.agents.scenes.memory import Memory
from deskstream.infra.clickhouse import ClickHouse
from deskstream.schemas.events import Interpreted, Planned, Screen
from deskstream.schemas.fields import LENGTH, Cause
from deskstream.schemas.results import ImageAnalysisResult
from deskstream.schemas.scenes import SuggestedAction
from deskstream.streams.archive import Archive
from deskstream.streams.forgotten import Forgotten
from deskstream.streams.sink import Sink
from deskstream.streams.windows.pending import Range

_OF_VECTORS = ("user", "timestamp", "id", "application_name", "window_title")


def changed_scenes(
    store: ClickHouse, ranges: Mapping[str, Sequence[Range]], forgotten: Forgotten, now: datetime
) -> list[ImageAnalysisResult]:
    """The caller writes them. Their vectors are stored here, since a second copy does no harm."""
    archive = Archive(store)
    spans = {user: [(r.start, r.end) for r in own] for user, own in ranges.items()}
    found = archive.events(spans, (Screen, Interpreted)).values()
    events = sorted(forgotten.kept([e for own in found for e in own]), key=lambda e: (e.at, e.id))
    replies = sorted((e for e in events if isinstance(e, Interpreted)), key=lambda e: e.made)
    said = {(reply.user, reply.device, reply.at): reply for reply in replies}
    frames = [frame_of(event) for event in events if isinstance(event, Screen)]
    plans: defaultdict[tuple[str, datetime], list[Planned]] = defaultdict(list)
    for histories in archive.plan_histories(spans).values():
        for plan in forgotten.kept(latest_versions(histories.values())):
            plans[plan.user, plan.at].append(plan)

    memory = Memory(store, frames, spans)
    memory.fetch(frames)
    for frame in frames:
        screen, row, _ = frame
        analyse(frame, memory.recall(frame))
        if reply := said.get((screen.user, screen.device, screen.at)):
            lay_over(row, reply)
        row.suggested_actions = list(_suggested(frame, plans.get((screen.user, screen.at), ())))
        memory.learn(frame)

    old = {(r.user, r.id): r for r in Sink(store).during(ImageAnalysisResult, spans, "timestamp")}
    changes, vectors = [], []
    for _, row, _ in frames:
        if before := old.pop((row.user, row.id), None):
            row.revision, row.cause = before.revision, before.cause
        if row != before:
            row.cause = _cause(row, ranges[row.user], now, is_new=not before)
            changes.append(row)
            if _is_distinct(row) and not (before and _is_distinct(before)):
                vectors.append(
                    {n: getattr(row, n) for n in _OF_VECTORS} | {"vector": row.global_vector}
                )
    store.insert("frame_vectors", vectors)
    return [*changes, *(_tombstone(row) for row in old.values() if not row.deleted)]


def _is_distinct(row: ImageAnalysisResult) -> bool:
    """A reused frame has region vectors only when its scene has not been seen for hours."""
    anew = row.analysis != "reused" or any(region.vector for region in row.region_instances)
    return bool(row.size) and anew and any(row.global_vector)


def _suggested(frame: Frame, plans: Sequence[Planned]) -> Iterator[SuggestedAction]:
    for plan in plans:
        if plan.source.type in ("screen", "scene"):
            first = plan.text.partition("\n")[0]
            target = next((r.id for r in frame.row.region_instances if first in r.ocr_text), "")
            for offer in plan.offers:
                if offer.expires > plan.made:
                    yield SuggestedAction(offer.action.type, offer.action.dedup_key, target)


def _cause(row: ImageAnalysisResult, ranges: Sequence[Range], now: datetime, is_new: bool) -> Cause:
    if is_new:
        return "live" if now - row.timestamp < LENGTH["2min"] else "late"
    return next((r.cause for r in ranges if r.start <= row.timestamp < r.end), "late")


def _tombstone(row: ImageAnalysisResult) -> ImageAnalysisResult:
    return ImageAnalysisResult(
        dedup_key=row.dedup_key,
        user=row.user,
        id=row.id,
        timestamp=row.timestamp,
        revision=row.revision,
        cause="correction",
        deleted=True,
    )
