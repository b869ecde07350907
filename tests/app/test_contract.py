"""The published schemas: current, true of real records, and compatible with every release's."""

import json
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from jsonschema import Draft7Validator, FormatChecker

from deskstream.app.contract import documents
from deskstream.schemas.results import Summary2min
from deskstream.streams.archive import stamp
from deskstream.streams.intake import read_batch
from deskstream.streams.topics import PREFIX, RESULTS, record_of
from tests.support.compatibility import breaks
from tests.support.events import at, chat, demo_days, focus, idle, screen
from tests.support.stages import LATER

ROOT = Path(__file__).parents[2]
PUBLISHED = ROOT / "docs/schemas"
BASELINES = ROOT / "tests/baselines"
FORMATS = FormatChecker(["date"])
FORMATS.checks("date-time", ValueError)(lambda text: datetime.fromisoformat(text).tzinfo)


def schemas_in(folder):
    return {file.name: json.loads(file.read_bytes()) for file in folder.glob("*.schema.json")}


def validator(name):
    schema = schemas_in(PUBLISHED)[f"{name}.schema.json"]
    Draft7Validator.check_schema(schema)
    return Draft7Validator(schema, format_checker=FORMATS)


def test_the_committed_files_are_the_generated_ones(deskstream, tmp_path):
    deskstream.run("schemas", "--out", out := tmp_path / "new/schemas")

    made, committed = ({f.name: f.read_text() for f in d.iterdir()} for d in (out, PUBLISHED))
    assert made == committed, "run `deskstream schemas --out docs/schemas`"


def test_asyncapi_gives_every_topic_its_schema(deskstream):
    def payloads(text):
        channels = json.loads(text)["channels"].values()
        return {c["address"]: m["payload"] for c in channels for m in c["messages"].values()}

    whole = payloads(deskstream.run("schemas").stdout)
    linked = payloads((PUBLISHED / "asyncapi.json").read_text())

    assert whole.keys() == linked.keys() == RESULTS.keys()
    for topic, link in linked.items():
        in_file = json.loads((PUBLISHED / link["$ref"]).read_text())
        assert in_file.pop("$schema") and in_file == whole[topic]


def test_what_the_pipeline_publishes_is_valid(stages):
    base, now = LATER.replace(minute=0, second=0) - timedelta(hours=2), LATER.isoformat()
    results = stages.deliver(
        [
            {"type": "choices", "at": now, "share": True},
            focus(0, 20, base=base),
            focus(20, 21, "Slack", "team", base=base),
            idle(21, 30, base=base),
            screen(1, "48 passed in 3.1s", base=base),
            chat(2, "明天下午两点在新主楼B座512开组会", base=base),
        ]
    )
    plan = next(row for row in results if row.stream == "plans")
    card = plan.actions[0]
    decision = {"type": "decision", "at": plan.created_at.isoformat(), "made": now}
    decision |= {"plan_id": plan.plan_id, "card": card.dedup_key, "action": card.type}
    decision |= {"choice": "confirm", "slots": card.slots | {"all_day": False}, "device": "laptop"}
    results += stages.deliver([decision])
    results += stages.deliver([{"type": "forget", "at": now, "start": f"{base}", "end": now}])
    stamp(refused := read_batch(b"not JSON", stages.user, LATER, "test"), LATER)
    results += stages.pipeline.accept(refused) + stages.aside

    validators = {topic: validator(topic.removeprefix(PREFIX)) for topic in RESULTS}
    seen = set()
    for topic, _, value, *_ in map(record_of, results):
        record, check = json.loads(value), validators[topic]
        check.validate(record)
        assert set(record) == set(check.schema["required"])
        seen.add((topic, record["deleted"]))
    every = {(topic, deleted) for topic in RESULTS for deleted in (False, True)}
    assert seen == every - {("deskstream.dead-letters", True)}


def test_a_truncated_record_is_valid_and_a_damaged_one_is_not(stages):
    row = next(row for row in stages.deliver([focus(0, 2)]) if isinstance(row, Summary2min))
    whole, check = json.loads(record_of(row).value), validator("summaries.2min")
    row.stretches *= 5000
    truncated = json.loads(record_of(row).value)

    assert truncated["truncated"] and truncated.keys() == check.schema["properties"].keys()
    assert check.is_valid(truncated) and check.is_valid(whole | {"from_a_later_release": 1})
    for damage in (
        {"revision": "1"},
        {"window_start": f"{at(0):%Y-%m-%dT%H:%M:%S}"},
        {"stretches": [{"app": "Code"}]},
        {"schema_version": 2},
    ):
        assert not check.is_valid(whole | damage)


def test_the_events_schema_agrees_with_ingest(deskstream):
    page = (ROOT / "docs/input.md").read_text()
    documented = [json.loads(line) for line in re.findall(r'^\{"type".*', page, re.MULTILINE)]
    least = {"type": "idle", "start": f"{at(0)}", "end": f"{at(1)}", "unknown": 1, "id": "any"}
    good = [*documented, least, screen(0, "a", boxes=[[0, 0, 9, 9]]), *demo_days(1)[:50]]
    bad = [
        least | {"type": "focus"},
        least | {"type": "forget", "at": f"{datetime.now(UTC)}"},
        focus(0, 1, title="x" * 8193),
        focus(0, 1, language="xx"),
        screen(0, "a", boxes=[[0, 0, 9]]),
    ]

    refusals = deskstream.ingest([*bad, *good], status=1).stderr

    refused = sorted(map(int, re.findall(r"events\.jsonl:(\d+):", refusals)))
    check = validator("events")
    invalid = [n for n, event in enumerate([*bad, *good], 1) if not check.is_valid(event)]
    assert documented and refused == invalid == [1, 2, 3, 4, 5]


def test_each_schema_stands_alone_in_draft_7():
    schemas = json.dumps([own for name, own in documents().items() if ".schema." in name])
    assert "$ref" not in schemas and "prefixItems" not in schemas


def test_no_release_has_been_broken():
    releases = {folder.name: schemas_in(folder) for folder in BASELINES.iterdir()}

    assert "team.1h.schema.json" in releases["0.1.0"]
    for release, baseline in releases.items():
        assert breaks(baseline, json.loads(json.dumps(documents()))) == [], release


def changed(name, path, value):
    """What breaks if the baseline gets `value` at `path`: None deletes, and a function maps."""
    old, new = (schemas_in(BASELINES / "0.1.0") for _ in range(2))
    *steps, last = f"{name}.schema.json", *(int(s) if s.isdigit() else s for s in path.split())
    node = new
    for step in steps:
        node = node[step]
    if value is None:
        del node[last]
    else:
        node[last] = value(node[last]) if callable(value) else value
    assert new != old
    return breaks(old, new)


def renamed(properties):
    return {name.replace("blockers", "trouble"): part for name, part in properties.items()}


SLOT = "properties slots additionalProperties anyOf"
PRIORITY = "properties actions items properties priority"


@pytest.mark.parametrize(
    ("name", "path", "value", "complaint"),
    [
        ("team.1h", "", None, "team.1h.schema.json: removed"),
        ("team.1h", "properties shared", None, ".shared: removed"),
        ("team.1h", "properties", renamed, ".blockers: removed"),
        ("team.1h", "properties revision type", "string", ".revision: type was integer"),
        ("team.1h", "properties revision type", "number", ".revision: type was integer"),
        ("team.1h", "properties window_end format", None, ".window_end: format was"),
        ("team.1h", "properties time items properties task", None, ".time[].task: removed"),
        ("team.1h", "properties time items required", ["task"], "seconds: no longer required"),
        ("team.1h", "required 0", None, ".dedup_key: no longer required"),
        ("team.1h", "properties cause enum 0", "fix", ".cause: enum was"),
        ("team.1h", "properties schema_version const", 2, "const was 1"),
        ("plans", f"{PRIORITY} maximum", None, ".priority: maximum was 255"),
        ("action-results", SLOT, lambda old: [*old, {"type": "null"}], "may now be null"),
        ("events", "oneOf 0", None, "|focus: removed"),
        ("events", "oneOf 0 required", lambda old: [*old, "url"], ".url: newly required"),
        ("events", "oneOf 0 properties title maxLength", 80, ".title: maxLength was"),
        ("events", "oneOf 0 properties title minLength", 1, ".title: minLength was"),
        ("events", "oneOf 0 properties still default", True, ".still: default was"),
        ("events", "oneOf 0 additionalProperties", False, "additionalProperties was"),
    ],
)
def test_an_incompatible_change_is_caught(name, path, value, complaint):
    (found,) = changed(name, path, value)
    assert complaint in found


@pytest.mark.parametrize(
    ("name", "path", "value"),
    [
        ("a-new-topic", "", {"type": "object"}),
        ("team.1h", "properties mood", {"type": "string"}),
        ("team.1h", "properties time items properties colour", {"type": "string"}),
        ("team.1h", "required", lambda old: [*old, "truncated"]),
        ("team.1h", "properties cause enum", lambda old: [*old, "restore"]),
        ("team.1h", "description", "Reworded"),
        ("plans", f"{PRIORITY} maximum", 3),
        ("events", "oneOf", lambda old: [{"properties": {"type": {"enum": ["new"]}}}, *old]),
        ("events", "oneOf 0 required", ["type"]),
        ("events", "oneOf 0 properties title maxLength", None),
    ],
)
def test_a_compatible_change_passes(name, path, value):
    assert changed(name, path, value) == []
