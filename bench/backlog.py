"""Records that wait on an open broker, and how far their readers have got."""

from types import SimpleNamespace

import msgspec
from confluent_kafka import ConsumerGroupState, ConsumerGroupTopicPartitions
from confluent_kafka.admin import AdminClient

from bench.desktops import Desktop, producer_for
from deskstream.schemas.fields import HOUR, utc_now
from deskstream.streams.topics import EVENTS
from deskstream.streams.windows.grid import floor

_NO_TEAM = SimpleNamespace(derive=lambda *_: "")
"""Workers on an open broker check no signatures, so no key is needed."""
_encode_lines = msgspec.json.Encoder().encode_lines


def desktops(count):
    return [Desktop(number, _NO_TEAM, "UTC") for number in range(count)]


def past_hours(count):
    """Their starts. They end long enough ago for every window to be due."""
    first = floor(utc_now(), HOUR) - (count + 2) * HOUR
    return [first + n * HOUR for n in range(count)]


def record_of(events):
    return events[0].user, _encode_lines(events)


def cpu_of(process):
    return sum(process.cpu_times()[:2])


class Backlog:
    def __init__(self, address):
        login = {"bootstrap.servers": address, "log_level": 2}  # they outlive the broker
        self._producer, self._admin = producer_for(login), AdminClient(login)
        self._ends = {}

    def send(self, records, **where):
        for user, value in records:
            self._producer.produce(EVENTS, value, user, on_delivery=self._delivered, **where)
            self._producer.poll(0)
            if len(self._producer) > 20_000:
                self._producer.flush()
        self._producer.flush()

    def is_read_by(self, group):
        """Whether it has committed all that was sent."""
        asked = self._admin.list_consumer_group_offsets([ConsumerGroupTopicPartitions(group)])
        found = asked[group].result().topic_partitions
        read = {tp.partition: tp.offset for tp in found if tp.topic == EVENTS}
        return all(read.get(partition, 0) >= end for partition, end in self._ends.items())

    def is_shared_by(self, group, members):
        found = self._admin.describe_consumer_groups([group])[group].result()
        return found.state == ConsumerGroupState.STABLE and len(found.members) == members

    def _delivered(self, error, record):
        assert not error, error
        self._ends[record.partition()] = record.offset() + 1
