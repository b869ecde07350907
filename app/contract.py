"""What subscribers and importers can rely on: JSON Schemas and AsyncAPI, made from the structs."""

from importlib.metadata import version
from typing import Any

import msgspec
from msgspec import inspect

from deskstream.schemas.results import Result
from deskstream.streams.importers.jsonl import IMPORTABLE
from deskstream.streams.topics import MAX_RESULT_BYTES, RESULTS

Json = dict[str, Any]

DIALECT = {"$schema": "http://json-schema.org/draft-07/schema#"}
"""The newest draft that AsyncAPI tools must read."""
FILLED_IN = ("user", "device", "timezone")
SET_ON_ARRIVAL = ("id", "arrived")
TRUNCATED = {
    "type": "boolean",
    "description": f"True if the record would pass {MAX_RESULT_BYTES:,} bytes, and so comes with"
    " its lists emptied. Otherwise absent.",
}


def documents() -> dict[str, Json]:
    """By file name."""
    files = {_file_of(kind): DIALECT | _result_schema(kind) for kind in RESULTS.values()}
    return files | {"events.schema.json": _events_schema(), "asyncapi.json": asyncapi(linked=True)}


def asyncapi(linked: bool) -> Json:
    """If `linked`, it refers to the schemas' files, and otherwise holds the schemas."""
    channels, operations = {}, {}
    for topic, kind in RESULTS.items():
        name = kind.__name__
        message = {
            "name": name,
            "payload": {"$ref": f"./{_file_of(kind)}"} if linked else _result_schema(kind),
            "bindings": {"kafka": {"key": {"type": "string", "description": "The user."}}},
        }
        channels[name] = {"address": topic, "messages": {name: message}}
        operations[f"send{name}"] = {"action": "send", "channel": {"$ref": f"#/channels/{name}"}}
    return {
        "asyncapi": "3.0.0",
        "info": {
            "title": "deskstream results",
            "version": version("deskstream"),
            "description": "A record can come more than once: for each `user` and `dedup_key`,"
            " keep the highest `revision`. Pass over fields and enum values that you do not know.",
        },
        "defaultContentType": "application/json",
        "servers": {
            "team": {
                "host": "{bootstrap}",
                "protocol": "kafka-secure",
                "variables": {"bootstrap": {"description": "The login's `bootstrap.servers`."}},
                "security": [
                    {"type": "scramSha512", "description": "From `deskstream grant subscriber`."}
                ],
            }
        },
        "channels": channels,
        "operations": operations,
    }


def _file_of(kind: type[Result]) -> str:
    return f"{kind.stream}.schema.json"


def _result_schema(kind: type[Result]) -> Json:
    schema = _schema(kind, written=True)
    defaults = {field.name: field.default for field in msgspec.structs.fields(kind)}
    schema["properties"]["schema_version"]["const"] = defaults["schema_version"]
    schema["properties"]["truncated"] = dict(TRUNCATED)
    return schema


def _events_schema() -> Json:
    events = [_schema(kind, written=False) for kind in IMPORTABLE.values()]
    for event in events:
        event["required"] = [name for name in event["required"] if name not in FILLED_IN]
        for name in SET_ON_ARRIVAL:
            del event["properties"][name]
    about = "One line of a file for `deskstream ingest`."
    return DIALECT | {"title": "Event", "description": about, "oneOf": events}


def _schema(kind: type, written: bool) -> Json:
    """msgspec's schema, inlined. That says what may be read; what we write has every field."""
    (root,), structs = msgspec.json.schema_components([kind], ref_template="{name}")

    def describe(node: Json, type_: inspect.Type) -> Json:
        node = dict(node)
        if written:
            node.pop("default", None)
        match type_:
            case inspect.StructType(fields=fields):
                node |= structs[node.pop("$ref")]
                own = node["properties"]
                own = own | {f.encode_name: describe(own[f.encode_name], f.type) for f in fields}
                node |= {"properties": own, "required": list(own if written else node["required"])}
            case inspect.ListType(item_type=item) | inspect.VarTupleType(item_type=item):
                node["items"] = describe(node["items"], item)
            case inspect.DictType(value_type=value):
                node["additionalProperties"] = describe(node["additionalProperties"], value)
            case inspect.UnionType(types=(own_type, inspect.NoneType())) if "anyOf" in node:
                null = {"type": "null"}
                node["anyOf"] = [c if c == null else describe(c, own_type) for c in node["anyOf"]]
            case inspect.TupleType():
                node["items"] = node.pop("prefixItems")  # as draft 7 spells it
            case inspect.LiteralType(values=values) if all(isinstance(v, str) for v in values):
                node["type"] = "string"
            case inspect.DateTimeType() if written:
                node["format"] = "date-time"
        return node

    return describe(root, inspect.type_info(kind))
