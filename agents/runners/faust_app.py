"""Faust, set up so that it commits only the offsets that we name, and fails loudly."""

import asyncio
import logging
import threading
from collections.abc import Iterator
from pathlib import Path

import faust
import mode
from faust.transport.drivers import aiokafka as driver
from faust.types import TP

from deskstream.infra.kafka import PARTITIONS, client_options
from deskstream.infra.kafka_batches import bound_batches
from deskstream.infra.team import Cluster

STOP_SECONDS = 10
SESSION_SECONDS = 12
"""How long a dead worker's partitions wait for a new owner."""

logging.getLogger(__name__).setLevel(logging.ERROR)  # Faust logs as the module of each subclass


class Consumer(driver.Consumer):
    """Faust commits what agents have seen, and also what it skips during a rebalance."""

    durable: dict[TP, int]
    """For each partition, the offset below which every record's effects are stored."""

    def __post_init__(self) -> None:
        self.durable = {}

    def _filter_tps_with_pending_acks(self, topics: object = None) -> Iterator[TP]:
        """Also a partition from which Faust delivered nothing, and which we read ourselves."""
        return iter([*self.durable])

    def _new_offset(self, tp: TP) -> int | None:
        self._acked[tp].clear()
        self._acked_index[tp].clear()
        return self.durable.get(tp)


class _Transport(driver.Transport):
    Consumer = Consumer


def faust_app(name: str, cluster: Cluster, replicas: int, folder: Path) -> faust.App:
    bound_batches()
    # Without the context in here, Faust would log in with no TLS.
    credentials = faust.SASLCredentials(
        username=cluster.user,
        password=cluster.password,
        mechanism=cluster.mechanism,
        ssl_context=client_options(cluster).get("ssl_context"),
    )
    app = faust.App(
        name,
        broker=[f"kafka://{server.strip()}" for server in cluster.servers.split(",")],
        broker_credentials=credentials if cluster.user else None,
        datadir=folder,
        key_serializer="raw",
        value_serializer="raw",
        topic_partitions=PARTITIONS,
        topic_replication_factor=replicas,
        topic_disable_leader=True,
        table_standby_replicas=0,
        web_enabled=False,  # it would serve the tables to anyone, on every interface
        agent_supervisor=mode.CrashingSupervisor,
        stream_recovery_delay=0,
        stream_buffer_maxsize=64,
        broker_max_poll_records=200,
        broker_commit_interval=1.0,
        broker_session_timeout=SESSION_SECONDS,
        broker_heartbeat_interval=2,
        producer_acks=-1,
    )
    app.transport = _Transport(app.conf.broker_consumer, app)
    return app


async def stop_quietly(app: faust.App) -> None:
    """Commits if the broker is there. If not, Faust would print tracebacks and never finish."""
    logging.getLogger("faust").setLevel(logging.CRITICAL)
    threading.excepthook = lambda _: None
    await asyncio.wait([asyncio.ensure_future(app.stop())], timeout=STOP_SECONDS)
