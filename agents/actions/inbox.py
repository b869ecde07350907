"""Plans, and what became of their cards, as they follow from the events of each plan."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

from msgspec.structs import replace

from deskstream.agents.actions.cards import summary_of
from deskstream.agents.actions.claims import may_claim
from deskstream.infra.clickhouse import ClickHouse
from deskstream.infra.zones import zone_named
from deskstream.schemas.actions import Offer
from deskstream.schemas.answers import Card
from deskstream.schemas.events import Decision, Event, Executed, PlanEvent, Planned
from deskstream.schemas.fields import EPOCH, FOREVER, to_tick
from deskstream.schemas.results import ActionPlan, ActionResult, Result
from deskstream.streams.archive import Archive
from deskstream.streams.sink import Sink


class Inbox:
    def __init__(self, store: ClickHouse) -> None:
        self._store, self._archive, self._sink = store, Archive(store), Sink(store)

    def update(self, events: Iterable[Event]) -> list[Result]:
        """Stores the rows that archived events change, and returns those to publish.

        These include unchanged ones, since a crash may have come before they were published.
        """
        news = [event for event in events if isinstance(event, Planned | Decision | Executed)]
        if not news:
            return []
        spans = defaultdict(list)
        for event in news:
            spans[event.user].append(event.span())
        histories = self._archive.plan_histories(spans)
        rows: list[Result] = []
        for user, plan_id in dict.fromkeys((event.user, event.plan_id) for event in news):
            history = histories[user][plan_id]
            results = _results(history)
            if plan := _plan(history, results):
                rows += [plan, *results.values()]
        stored = {
            (row.user, row.dedup_key): row
            for kind in (ActionPlan, ActionResult)
            for row in self._sink.during(kind, spans, "created_at")
        }
        changed, repeated = [], []
        named = {(e.user, e.plan_id if isinstance(e, Planned) else e.card) for e in news}
        for row in rows:
            if old := stored.get((row.user, row.dedup_key)):
                row.revision = old.revision
            if row != old:
                changed.append(row)
            elif (row.user, row.dedup_key) in named:
                repeated.append(row)
        self._sink.write(changed)
        return [*changed, *repeated]

    def cards(self, user: str, statuses: Sequence[str] = (), key: str = "") -> list[Card]:
        """Oldest first. `key` is the start of one, with or without `sha256:`."""
        sql = (
            "SELECT * FROM actions WHERE user = {user:String}"
            " AND startsWith(dedup_key, {key:String})"
            " AND (empty({statuses:Array(String)}) OR has({statuses:Array(String)}, status))"
            " ORDER BY created_at, plan_id, priority"
        )
        key = key and "sha256:" + key.removeprefix("sha256:")
        return self._store.rows(Card, sql, {"user": user, "key": key, "statuses": list(statuses)})


def latest_versions(histories: Iterable[Iterable[PlanEvent]]) -> list[Planned]:
    return [version for history in histories for version in _versions(history)[-1:]]


def _versions(history: Iterable[PlanEvent]) -> list[Planned]:
    return sorted((e for e in history if isinstance(e, Planned)), key=lambda e: (e.made, e.id))


def _results(history: Iterable[PlanEvent]) -> dict[str, ActionResult]:
    """The log's order decides between two confirmations."""
    results: dict[str, ActionResult] = {}
    claimed: dict[str, datetime] = {}
    for event in sorted(history, key=lambda event: (event.arrived, event.made, event.id)):
        if not isinstance(event, Decision | Executed):
            continue
        old = results.get(event.card)
        if isinstance(event, Executed):
            if old and old.status != "done":
                old.status, old.detail = "failed" if event.failed else "done", event.detail
        elif not old or may_claim(
            old.status, old.device, claimed[event.card], event.device, event.arrived
        ):
            claimed[event.card] = event.arrived
            results[event.card] = ActionResult(
                dedup_key=event.card,
                user=event.user,
                plan_id=event.plan_id,
                created_at=event.at,
                type=event.action,
                status="confirmed" if event.choice == "confirm" else "dismissed",
                slots=event.slots,
                device=event.device,
                decided_at=event.made,
            )
    return results


def _plan(history: Iterable[PlanEvent], decided: Mapping[str, ActionResult]) -> ActionPlan | None:
    """A revision's cards take the keys of the cards of their types before it.

    A card that had expired when it was found is never shown.
    """
    versions = _versions(history)
    cards: dict[tuple[str, int], Offer] = {}
    for version in versions:
        current, counts = set(), Counter[str]()
        for offer in version.offers:
            counts[offer.action.type] += 1
            place = offer.action.type, counts[offer.action.type]
            first = cards.get(place, offer).action
            if place in cards or offer.expires > version.made:
                action = replace(offer.action, dedup_key=first.dedup_key, action_id=first.action_id)
                cards[place] = Offer(action, to_tick(max(EPOCH, min(offer.expires, FOREVER))))
                current.add(place)
    if not cards:
        return None
    shown = [o for place, o in cards.items() if place in current or o.action.dedup_key in decided]
    shown.sort(key=lambda offer: offer.action.priority)
    last, actions = versions[-1], [offer.action for offer in shown]
    return ActionPlan(
        dedup_key=last.plan_id,
        deleted=not actions,
        user=last.user,
        plan_id=last.plan_id,
        created_at=last.at.astimezone(zone_named(last.timezone)),
        timezone=last.timezone,
        locale=last.locale,
        source=last.source,
        raw_text=last.text,
        actions=actions,
        summary=summary_of(actions),
        expires=[offer.expires for offer in shown],
    )
