import asyncio
import errno
import json

import pytest

from deskstream.schemas.events import Frame
from deskstream.schemas.fields import FOREVER
from deskstream.streams import spool as spools
from deskstream.streams.intake import to_event
from deskstream.streams.spool import Spool
from tests.support.events import at, focus, screen


def minute(n):
    picture = Frame(user="me", device="d", at=at(n), jpeg=bytes(30_000))
    return picture, to_event(screen(n, "x" * 6000), FOREVER), to_event(focus(n, n + 1), FOREVER)


def fill(spool, minutes):
    for n in minutes:
        for event in minute(n):
            spool.put([event])


def shipped(spool):
    """The minutes of each type."""
    found = {"frame": [], "screen": [], "focus": []}

    async def send(lines):
        for event in map(json.loads, lines.splitlines()):
            found[event["type"]].append(int((event.get("at") or event["start"])[14:16]))

    asyncio.run(spool.ship(send))
    return found


def test_at_its_cap_old_pictures_go_before_any_event_and_it_says_so(tmp_path):
    fill(spool := Spool(tmp_path, 1 << 20), range(40))
    assert sum(file.stat().st_size for file in spool.waiting()) < 1 << 20
    assert "pictures" in spool.problem and "screens" not in spool.problem

    found = shipped(Spool(tmp_path, 1 << 20))

    assert found["focus"] == found["screen"] == list(range(40))
    assert 5 < len(found["frame"]) < 20 and found["frame"] == list(range(found["frame"][0], 40))


def test_then_old_text_goes_and_measured_time_never(tmp_path):
    fill(spool := Spool(tmp_path, 200_000), range(60))
    assert "screens" in spool.problem
    found = shipped(spool)
    assert found["focus"] == list(range(60)) and 0 not in found["screen"]


@pytest.mark.parametrize("recovers", [True, False])
def test_a_full_disk_loses_only_pictures(tmp_path, monkeypatch, recovers):
    def full(path, data):
        raise OSError(errno.ENOSPC, "No space left on device")

    fill(spool := Spool(tmp_path, 1 << 30), range(3))
    monkeypatch.setattr(spools, "MAX_HELD_BYTES", 200_000)
    with monkeypatch.context() as patch:
        patch.setattr(spools, "replace_durably", full)
        fill(spool, range(3, 20))
        assert "the disk is full" in spool.problem
    if recovers:
        spool.put([])
        spool = Spool(tmp_path, 1 << 30)

    found = shipped(spool)

    assert found["focus"] == found["screen"] == list(range(20)) and found["frame"][-1] == 19
    assert not any(shipped(spool).values()) and "disk" not in spool.problem


def test_a_failed_shipment_and_a_crash_in_mid_write_lose_nothing(tmp_path):
    async def offline(lines):
        raise ConnectionError

    fill(spool := Spool(tmp_path, 1 << 30), range(50))
    (tmp_path / ".1-a.events.jsonl.99").write_text('{"type":"fo')
    with pytest.raises(ConnectionError):
        asyncio.run(spool.ship(offline))
    spool.clear_drafts()
    assert shipped(spool)["focus"] == list(range(50)) and not list(tmp_path.iterdir())
