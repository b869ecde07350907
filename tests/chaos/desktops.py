"""Desktops with real logins, spools and producers, which also misbehave."""

import asyncio
import contextlib
import json
import time
from datetime import timedelta

from deskstream.app.client import Client
from deskstream.app.decisions import Decisions
from deskstream.app.team.invitations import invite, read_invitation
from deskstream.infra.errors import Problem
from deskstream.infra.records import Outgoing
from deskstream.infra.settings import Settings
from deskstream.schemas.answers import Consent, JoinRequest
from deskstream.schemas.fields import FOREVER, utc_now
from deskstream.streams.capture.control import Control
from deskstream.streams.intake import read_batch, to_event
from deskstream.streams.log import kafka_log
from deskstream.streams.signing import own_signer
from deskstream.streams.topics import EVENTS
from tests.support.events import focus


class Desktop:
    def __init__(self, home, server, script):
        invitation = read_invitation(invite(server, script.user))
        request = JoinRequest(invitation, home.name, "text", Consent(model=True, share=True))
        own = Client(server.api, "", server.ca).join(request)
        self.settings = Settings(home=home, membership=own, user=own.user, kafka=own.kafka)
        self.client = Client(own.api, own.token, own.ca)
        self.batches = [[e | {"device": own.device} for e in batch] for batch in script.batches]
        self.online, self.wins = True, []
        self._spool, self._junk = Control(self.settings).spool, []

    @property
    def drained(self):
        return not (self._spool.waiting() or self._junk)

    def record(self, step):
        self._spool.put([to_event(dict(event), FOREVER) for event in self.batches[step]])

    def misbehave(self, chance):
        """Queues a record that must count for nothing."""
        own, sign = self.settings.membership, own_signer(self.settings).headers
        off = chance.choice([timedelta(days=2), timedelta(days=-500), timedelta(days=-20_000)])
        wrong_clock = json.dumps(focus(0, 5, base=utc_now() + off, user=own.user)).encode()
        forged = json.dumps(focus(-600, -500, base=utc_now(), user="person0")).encode()
        garbage = chance.randbytes(chance.randint(1, 3000))
        self._junk += [
            Outgoing(EVENTS, own.user, wrong_clock, sign(wrong_clock)),
            Outgoing(EVENTS, own.user, garbage, sign(garbage)),
            Outgoing(EVENTS, "person0", forged, sign(garbage)),
        ]

    async def ship_for_ever(self):
        while True:
            with contextlib.suppress(Problem):
                async with kafka_log(self.settings) as log:
                    while True:
                        if self.online:
                            await self._ship(log)
                        await asyncio.sleep(0.5)
            await asyncio.sleep(2)

    def confirm_until(self, finished):
        """Its owner's other desktop does the same, at the same time."""
        user = self.settings.user
        while not finished.is_set():
            with contextlib.suppress(Problem):
                for card in self.client.cards(user, user, ("open", "confirmed")):
                    verdict = Decisions(self.client, self.settings, user).confirm(
                        card.dedup_key, {}
                    )
                    if "already handled" not in verdict.text:
                        self.wins.append(card.dedup_key)
            finished.wait(5 - time.time() % 5)

    async def _ship(self, log):
        await self._spool.ship(lambda lines: log.submit(read_batch(lines, "", utc_now(), "spool")))
        if junk := list(self._junk):
            await log.producer.send(junk)
            del self._junk[: len(junk)]
