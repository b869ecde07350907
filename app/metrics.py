"""/metrics for Prometheus, and /health. Neither names a person, so neither needs a token."""

import asyncio
import time
from collections.abc import Iterator

from litestar import Litestar, Response, get
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from deskstream.app.http_server import serve_http
from deskstream.app.vitals import Vitals, take_vitals
from deskstream.infra.clickhouse import ClickHouse
from deskstream.infra.errors import Problem
from deskstream.infra.ports import LOOPBACK, listen
from deskstream.infra.settings import Settings
from deskstream.schemas.answers import Check

KEEP_SECONDS = 5
"""So that asking often costs the store no more."""


async def serve_metrics(settings: Settings, store: ClickHouse) -> None:
    host, _, port = settings.metrics.rpartition(":")
    if not port.isdecimal() or int(port) > 65535:
        raise Problem(f"DESKSTREAM_METRICS={settings.metrics}: write it as a port, or host:port")
    turn, taken, latest = asyncio.Lock(), -float("inf"), Vitals([])

    async def vitals() -> Vitals:
        nonlocal taken, latest
        async with turn:
            if time.monotonic() - taken > KEEP_SECONDS:
                latest = await take_vitals(
                    settings, lambda sql: store.raw(sql, None, "JSONEachRow")
                )
                taken = time.monotonic()
        return latest

    @get("/metrics")
    async def metrics() -> Response[bytes]:
        text = generate_latest(_Metrics(await vitals()))
        return Response(text, headers={"content-type": CONTENT_TYPE_LATEST})

    @get("/health")
    async def health() -> Response[list[Check]]:
        checks = (await vitals()).checks
        return Response(checks, status_code=200 if all(check.ok for check in checks) else 503)

    with listen(int(port), "DESKSTREAM_METRICS", host or LOOPBACK) as listener:
        app = Litestar([metrics, health], openapi_config=None, logging_config=None)
        await serve_http(app, listener)


class _Metrics(Collector):
    def __init__(self, vitals: Vitals) -> None:
        self._vitals = vitals

    def collect(self) -> Iterator[Metric]:
        lag, stored = self._vitals.lag, self._vitals.stored
        healthy = GaugeMetricFamily("deskstream_healthy", "1 if the check passes", labels=["check"])
        for check in self._vitals.checks:
            healthy.add_metric([check.name], check.ok)
        yield healthy
        if lag:
            yield _gauge("lag_records", "Records that no worker has stored", lag.records)
            yield _gauge("late_records", "Those that have waited over a minute", lag.late_records)
        if not stored:
            return
        yield _gauge("live_people", "People observed in the last 10 minutes", stored.live_people)
        yield _gauge("overdue_people", "People whose summaries are late", stored.overdue_people)
        yield _gauge("dead_letters", "Dead letters that are kept", stored.dead_letters)
        yield _gauge(
            "awaiting_model", "Provisional 2min rows of the last day", stored.awaiting_model
        )
        text = "From a window's end to its first row, for the last 10 minutes"
        delay = GaugeMetricFamily("deskstream_window_delay_seconds", text, labels=["quantile"])
        for quantile, seconds in zip(("0.5", "0.99"), stored.delays, strict=True):
            delay.add_metric([quantile], seconds)
        labels = ["model", "outcome"]
        calls = CounterMetricFamily("deskstream_model_calls", "Model calls", labels=labels)
        tokens = CounterMetricFamily("deskstream_model_tokens", "Tokens", labels=[*labels, "kind"])
        for model, outcome, count, prompt, completion in stored.spend:
            calls.add_metric([model, outcome], count)
            tokens.add_metric([model, outcome, "prompt"], prompt)
            tokens.add_metric([model, outcome, "completion"], completion)
        yield from (delay, calls, tokens)


def _gauge(name: str, text: str, value: float) -> Metric:
    return GaugeMetricFamily(f"deskstream_{name}", text, value=value)
