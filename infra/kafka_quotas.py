"""Has the broker slow a login down, which neither Kafka client has a call for."""

from collections.abc import Mapping
from typing import Any

from aiokafka.errors import for_code
from aiokafka.protocol.api import Request, RequestStruct, Response
from aiokafka.protocol.types import Array, Boolean, Float64, Int16, Int32, Schema, String

from deskstream.infra.kafka import admin_client
from deskstream.infra.team import Cluster

DESKTOP_QUOTA = {"producer_byte_rate": 512 << 10, "request_percentage": 2}
"""The second bounds the work of unpacking, which the first does not."""

_TEXT = String("utf-8")
_ENTITY = "entity", Array(("type", _TEXT), ("name", _TEXT))
_CHANGES = "changes", Array(("key", _TEXT), ("value", Float64), ("remove", Boolean))


class _Answer(Response):  # type: ignore[misc]
    API_KEY, API_VERSION = 49, 0
    SCHEMA = Schema(
        ("throttle_time_ms", Int32),
        ("entries", Array(("error_code", Int16), ("error_message", _TEXT), _ENTITY)),
    )


class _Version0(RequestStruct):  # type: ignore[misc]
    API_KEY, API_VERSION, RESPONSE_TYPE = 49, 0, _Answer
    SCHEMA = Schema(("entries", Array(_ENTITY, _CHANGES)), ("validate_only", Boolean))


class _AlterClientQuotas(Request[_Version0]):  # type: ignore[misc]
    API_KEY = 49

    def __init__(self, login: str, quota: Mapping[str, float]) -> None:
        self._entry = [("user", login)], [(key, value, False) for key, value in quota.items()]

    def build(self, version: Any) -> Any:
        return version([self._entry], False)


async def set_quota(cluster: Cluster, login: str, quota: Mapping[str, float]) -> None:
    async with admin_client(cluster) as admin:
        answer = await admin._send_request(_AlterClientQuotas(login, quota))
        for code, message, _ in answer.entries:
            if code:
                raise for_code(code)(message)
