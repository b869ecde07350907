"""Bounds what a compressed batch may unpack to, which neither Kafka nor aiokafka does."""

import threading
from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any

import cramjam
from aiokafka.consumer import fetcher
from aiokafka.record import default_records
from aiokafka.record._crecords import default_records as compiled_records
from aiokafka.record.memory_records import MemoryRecords

MAX_BATCH_BYTES = 8 << 20
OVERSIZED_HEADER = "deskstream-oversized"
"""Marks the one empty record that stands for a batch that was not unpacked."""

_local = threading.local()


class _TooLarge(Exception):
    pass


def bound_batches() -> None:
    """For every consumer in this process. Snappy cannot grow over 22 times, and stays as it is."""
    for module in default_records, compiled_records:
        for name in "gzip", "lz4", "zstd":
            setattr(module, f"{name}_decode", _bounded(getattr(cramjam, name).decompress_into))
    fetcher.MemoryRecords = _Records


def _bounded(decompress_into: Callable[[Any, bytearray], int]) -> Callable[[Any], bytes]:
    def decode(payload: Any) -> bytes:
        if not hasattr(_local, "buffer"):
            _local.buffer = bytearray(MAX_BATCH_BYTES)
        try:
            size = decompress_into(bytes(payload), _local.buffer)
        except cramjam.DecompressionError:
            raise _TooLarge from None
        return bytes(memoryview(_local.buffer)[:size])

    return decode


class _Wrapper:
    def __init__(self, inner: Any) -> None:
        self._inner = inner

    def __getattr__(self, name: str) -> Any:
        return getattr(self._inner, name)


class _Records(_Wrapper):
    def __init__(self, data: bytes) -> None:
        super().__init__(MemoryRecords(data))

    def next_batch(self) -> "_Batch":
        return _Batch(self._inner.next_batch())


class _Batch(_Wrapper):
    def __iter__(self) -> Iterator[Any]:
        try:
            yield from self._inner
        except _TooLarge:
            yield SimpleNamespace(
                offset=self.next_offset - 1,
                timestamp=self.max_timestamp,
                timestamp_type=self.timestamp_type,
                key=None,
                value=b"",
                checksum=None,
                headers=[(OVERSIZED_HEADER, b"")],
            )
