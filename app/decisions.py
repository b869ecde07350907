"""Confirming and dismissing a card. Only this runs an action, on the machine where it is called.

The decision is in the log before anything is done, and the result after. A crash between the two
leaves the card `confirmed`, and confirming it again repeats an effect that cannot double.
"""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

import xxhash
from filelock import FileLock
from msgspec.structs import replace

from deskstream.agents.actions.claims import may_claim
from deskstream.agents.actions.edits import edited_slots
from deskstream.agents.actions.kinds import KINDS
from deskstream.agents.actions.kinds.kind import Job
from deskstream.infra import desktop
from deskstream.infra.errors import Problem, Unavailable
from deskstream.infra.settings import Settings
from deskstream.schemas.actions import Slots
from deskstream.schemas.answers import Card
from deskstream.schemas.events import Decision, Executed
from deskstream.schemas.fields import EPOCH, utc_now
from deskstream.streams.capture.control import Control
from deskstream.streams.intake import checked

if TYPE_CHECKING:
    from deskstream.app.client import Client
    from deskstream.app.operations import Operations

LEAST_KEY = 4
WORKER_SECONDS = 30
PRECONDITIONS = {"browser": desktop.need_browser, "clipboard": desktop.need_display}


class Verdict(NamedTuple):
    card: Card
    text: str
    failed: bool = False


@dataclass
class Decisions:
    operations: "Client | Operations"
    settings: Settings
    user: str

    def card(self, key: str) -> Card:
        key = key.strip().lower().removeprefix("sha256:")
        if len(key) < LEAST_KEY or not key.isprintable():
            raise Problem(f"give at least {LEAST_KEY} characters of the card's key")
        found = self.operations.cards(self.settings.user, self.user, (), key)
        if len(found) > 1:
            raise Problem(f"{len(found)} cards start with {key!r}; give more of the key")
        if not found:
            raise Problem(f"{self.user} has no card {key!r:.80}; see `deskstream actions list`")
        return found[0]

    def dismiss(self, key: str) -> Verdict:
        with self._lock(card := self.card(key)):
            card = self.card(card.dedup_key)
            if card.status != "dismissed":
                card, won = self._decide(card, "dismiss", {})
                if won:
                    return Verdict(card, "Dismissed")
        return _handled(card)

    def confirm(self, key: str, edits: Mapping[str, str]) -> Verdict:
        with self._lock(card := self.card(key)):
            card = self.card(card.dedup_key)
            if card.status == "done":
                return _handled(card)
            card, won = self._decide(card, "confirm", edited_slots(card, edits))
            return self._run(card) if won else _handled(card)

    def _run(self, card: Card) -> Verdict:
        kind, asker = KINDS[card.type], self.settings.user
        job = Job(card, self.settings, lambda events: self.operations.submit(asker, events))
        try:
            for name in PRECONDITIONS.keys() & kind.preconditions:
                PRECONDITIONS[name]()
            detail, failed = kind.run(job), False
        except Problem as problem:
            detail, failed = str(problem), True
        result = Executed(
            user=card.user,
            at=card.created_at,
            plan_id=card.plan_id,
            made=utc_now(),
            card=card.dedup_key,
            source=card.source,
            failed=failed,
            detail=detail,
        )
        job.append([result])
        self.operations.settle(asker)
        text = f"{detail}. {kind.fall_back(job)}" if failed else detail
        return Verdict(replace(card, status="failed" if failed else "done"), text, failed)

    def _decide(
        self, card: Card, choice: Literal["confirm", "dismiss"], slots: Slots
    ) -> tuple[Card, bool]:
        """Returns the card once the log has ruled, and whether this decision stands."""
        decision = Decision(
            user=card.user,
            at=card.created_at,
            plan_id=card.plan_id,
            made=utc_now(),
            card=card.dedup_key,
            source=card.source,
            action=card.type,
            choice=choice,
            slots=slots,
            device=Control(self.settings).device(),
        )
        if card.status != "done":
            self.operations.submit(self.settings.user, [checked(decision)])
        deadline = time.monotonic() + WORKER_SECONDS
        while True:
            card = self.card(card.dedup_key)
            if (card.device, card.decided_at) == (decision.device, decision.made):
                return card, True
            if not may_claim(
                card.status, card.device, card.decided_at or EPOCH, decision.device, decision.made
            ):
                return card, False
            if time.monotonic() > deadline:
                raise Unavailable(
                    "no worker has read the decision, so nothing was done; start one and try again"
                )
            time.sleep(0.1)

    def _lock(self, card: Card) -> FileLock:
        name = xxhash.xxh3_64_hexdigest(card.user.encode())
        return FileLock(self.settings.folder("state") / f"actions-{name}.lock")


def _handled(card: Card) -> Verdict:
    doing = f"being done on {card.device}" if card.status == "confirmed" else card.status
    return Verdict(card, f"already handled ({doing})")
