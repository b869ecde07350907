"""Quix Streams' tumbling window, in RocksDB with a changelog."""

from quixstreams import Application
from quixstreams.dataframe.windows import Aggregator

from bench.peers import job

NO_TELEMETRY = {"enable.metrics.push": False}


class SecondsByApp(Aggregator):
    """Keeps the records' own key, since `group_by` would send them all through Kafka again."""

    def initialize(self):
        return {}

    def agg(self, old, new, timestamp):
        for app, seconds in new[1].items():
            old[app] = old.get(app, 0) + seconds
        return old

    def result(self, value):
        return value


def parts(record):
    job.begin()
    if job.FOLDED:
        return job.fold(record, {}).items()
    return [(start, {app: seconds}) for start, app, seconds in job.spans(record)]


def main():
    app = Application(
        job.BROKER,
        consumer_group=job.GROUP,
        auto_offset_reset="earliest",
        state_dir=job.FOLDER,
        consumer_extra_config=NO_TELEMETRY,
        producer_extra_config=NO_TELEMETRY,
        loglevel="ERROR",
    )
    closed = []
    (
        app.dataframe(app.topic(job.TOPIC, value_deserializer="bytes"))
        .apply(parts, expand=True)
        .set_timestamp(lambda part, *_: int(part[0] * 1000))
        .tumbling_window(job.WINDOW_SECONDS * 1000)
        .agg(apps=SecondsByApp())
        .final()
        .update(lambda window, key, *_: closed.append((key, window)), metadata=True)
    )
    app.run()
    job.report((key.decode(), window["start"] // 1000, window["apps"]) for key, window in closed)


if __name__ == "__main__":
    main()
