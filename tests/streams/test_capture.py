"""Real windows on a real X server, read by the real OCR."""

import base64
import io
import json
import threading
import time
from contextlib import closing, contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from confluent_kafka import Producer
from PIL import Image

from deskstream.infra.ports import free_port
from deskstream.streams.capture import framing
from deskstream.streams.capture.incognito import is_private
from deskstream.streams.capture.platforms import open_desktop
from deskstream.streams.capture.platforms.x11 import X11
from deskstream.streams.capture.reading.ocr import Ocr
from tests.support.cli import Deskstream, eventually
from tests.support.events import focus, recent_hour
from tests.support.model_server import prompt_of
from tests.support.servers import kafka_broker, read_topic

TOKEN = "ghp_" + "aB3dE5gH7jK9mN2pQ2sT4vW6yZ8cF5hJ"


@contextmanager
def pages(folder):
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server.server_port
        server.shutdown()


def stored_events(deskstream):
    return [json.loads(row["body"]) for row in deskstream.sql("SELECT body FROM events")]


def everything(deskstream):
    return json.dumps(stored_events(deskstream), ensure_ascii=False)


def test_typed_words_and_seconds_reach_the_summaries(desktop, kafka, tmp_path):
    """One desktop, recorded at once by `up`, and by `capture` through Kafka to a worker."""
    alone = Deskstream(tmp_path / "alone")
    client, server = (Deskstream(tmp_path / name, kafka=kafka) for name in ("client", "server"))
    alone.env["DISPLAY"] = client.env["DISPLAY"] = desktop.display
    editor = desktop.terminal("invoice.py - billing", "Code")
    chat = desktop.terminal("planning", "Slack", "52x8+20+260")
    vault = desktop.terminal("Bank.kdbx", "KeePassXC", "30x4+700+500", shows="vault walrus")
    desktop.focus(vault)

    with alone.running("up"), server.running("worker"), client.running("capture"):
        time.sleep(3)
        began = desktop.focus(editor)
        desktop.type("quarterly invoice totals")
        desktop.type(TOKEN)
        time.sleep(12)
        switched = desktop.focus(chat)
        desktop.type("launch moves to thursday")
        time.sleep(7)
        ended = desktop.focus(vault)
        assert "recording" in alone.run("status").stdout

        for holder in (alone, server):
            closed = f"SELECT count() FROM summaries_2min WHERE window_end > {int(ended) + 2}"
            eventually(lambda h=holder, q=closed: h.value(q), seconds=150, every=2)
            rows = holder.sql("SELECT app, sum(seconds) AS total FROM activity GROUP BY app")
            seconds = {row["app"]: row["total"] for row in rows}
            assert seconds.keys() == {"Code", "Slack", "Private"}
            assert seconds["Code"] == pytest.approx(switched - began, abs=1.5)
            assert seconds["Slack"] == pytest.approx(ended - switched, abs=1.5)
            for words in ("quarterly invoice totals", "launch moves to thursday", "[redacted]"):
                eventually(lambda h=holder, w=words: w in json.dumps(h.rows()["2min"]))

    sent = "".join(record.value().decode() for record in read_topic(kafka, "deskstream.events"))
    for record in (sent, everything(alone)):
        assert not [word for word in (TOKEN[6:16], "walrus", "kdbx", "KeePass") if word in record]


def test_events_wait_in_the_spool_while_kafka_is_away_and_none_is_taken_in_a_pause(
    desktop, deskstream, tmp_path
):
    port = free_port()
    deskstream.set(kafka=f"127.0.0.1:{port}")
    deskstream.env["DISPLAY"] = desktop.display
    desktop.focus(desktop.terminal("notes", shows="written offline"))
    spool = deskstream.home / "spool"

    def spooled():
        return "".join(file.read_text() for file in spool.glob("*.jsonl"))

    with deskstream.running("capture") as process:
        eventually(lambda: "written offline" in spooled())
        deskstream.run("pause")
        time.sleep(2)
        desktop.type("off the record")
        desktop.focus(desktop.terminal("diary"))
        time.sleep(4)
        assert "paused" in deskstream.run("status").stdout
        process.kill()
    assert "diary" not in spooled() and "record" not in spooled()

    with kafka_broker(tmp_path / "broker", port) as (kafka, _), deskstream.running("capture"):
        eventually(lambda: not list(spool.glob("*.jsonl")))
        sent = b"".join(record.value() for record in read_topic(kafka, "deskstream.events"))
    assert b"written offline" in sent and b'"focus"' in sent


def test_an_incognito_window_of_chromium_leaves_only_time(desktop, deskstream, tmp_path):
    deskstream.env["DISPLAY"] = desktop.display
    public = deskstream.file(
        "a.html", "<meta charset=utf-8><title>Harbour</title><h1>明天开组会</h1>"
    )
    private = deskstream.file("b.html", "<title>Clinic</title><h1>diagnosis</h1>")
    other = deskstream.file("c.html", "<title>Clinic again</title><h1>diagnosis</h1>")

    with deskstream.running("up"):
        browser = desktop.chromium(tmp_path / "one", public)
        desktop.focus(desktop.window("Harbour"))
        eventually(lambda: "明天开组会" in everything(deskstream), seconds=90, every=1)
        browser.terminate()  # the next window may get this one's number
        browser.wait()
        desktop.chromium(tmp_path / "two", private, "--incognito", "--class=Unheard-of")
        desktop.focus(desktop.window("Clinic"))
        time.sleep(8)
        desktop.chromium(tmp_path / "three", other, "--incognito")
        desktop.focus(desktop.window("Clinic again"))
        time.sleep(8)

    assert '"Private"' in everything(deskstream)
    assert "Clinic" not in everything(deskstream) and "diagnosis" not in everything(deskstream)


def test_a_page_is_excluded_by_the_address_in_its_toolbar(desktop, deskstream, tmp_path):
    deskstream.env["DISPLAY"] = desktop.display
    deskstream.file("home/config.yaml", "exclude:\n- url: clinic.localhost\ncpu_percent: 100")
    deskstream.file("index.html", "<title>Results</title>diagnosis")
    deskstream.file("news.html", "<title>Harbour</title>tides")
    with pages(tmp_path) as port:
        desktop.chromium(tmp_path / "profile", f"http://clinic.localhost:{port}/")
        desktop.focus(desktop.window("Results"))
        with deskstream.running("up"):
            time.sleep(8)
            desktop.press("ctrl+l")
            desktop.type(f"localhost:{port}/news.html")
            eventually(lambda: "tides" in everything(deskstream), every=1)
    assert '"Private"' in everything(deskstream)
    assert "Results" not in everything(deskstream) and "diagnosis" not in everything(deskstream)


@pytest.mark.parametrize(
    ("options", "verdicts"),
    [
        ("--force-dark-mode", {False}),
        ("--window-size=520,400", {False}),
        ("--incognito --force-device-scale-factor=2", {True}),
        ("--incognito --window-size=520,400", {True, None}),
    ],
)
def test_what_a_toolbar_tells(desktop, deskstream, monkeypatch, tmp_path, options, verdicts):
    monkeypatch.setenv("DISPLAY", desktop.display)
    monkeypatch.setenv("LANGUAGE", "en")
    page = deskstream.file("private.html", "<title>Private equity</title>")
    desktop.chromium(tmp_path / "profile", page, *options.split())
    desktop.focus(desktop.window("Private equity"))
    x11, ocr = X11(), Ocr()

    def drawn():
        top = framing.of_toolbar(x11, x11.focused())
        lines = ocr.read(top.pixels) if top else []
        return any("equity" in line.text for line in lines) and (top.pixels, lines)

    assert is_private(*eventually(drawn)) in verdicts
    x11.close()


def test_an_incognito_pop_up_is_not_cleared_where_windows_have_no_role(
    sway, deskstream, monkeypatch, tmp_path
):
    for name, value in sway.variables.items():
        monkeypatch.setenv(name, value)
    deskstream.file("b.html", "<title>Pop-up</title>diagnosis")
    opener = deskstream.file(
        "a.html", "<script>open('b.html', 'p', 'width=1100,height=500')</script>"
    )
    options = "--incognito", "--disable-popup-blocking", "--ozone-platform=wayland"
    sway.chromium(tmp_path / "profile", opener, *options)
    sway.focus(sway.window("Pop-up"))
    ocr = Ocr()
    with closing(open_desktop()) as own:

        def drawn():
            top = framing.of_toolbar(own, own.focused())
            lines = ocr.read(top.pixels) if top else []
            return any("diagnosis" in line.text for line in lines) and (top.pixels, lines)

        assert is_private(*eventually(drawn)) is None


def test_a_keyframe_reaches_the_model_with_its_secret_blanked(desktop, deskstream, model, kafka):
    deskstream.env["DISPLAY"] = desktop.display
    deskstream.set(kafka=kafka, share_images="true")
    desktop.focus(desktop.terminal("sketch", shows="floor plan\n\npassword: walrus99"))
    with deskstream.running("capture"):
        (record,) = eventually(lambda: read_topic(kafka, "deskstream.frames"))
        deskstream.file("home/config.yaml", "exclude: [diary]")
        desktop.focus(desktop.terminal("diary"))
        time.sleep(3)
    assert not [r for r in read_topic(kafka, "deskstream.events") if b"diary" in r.value()]

    # The same frame an hour earlier, so that its window has closed.
    base, frame = recent_hour(), json.loads(record.value())
    producer = Producer({"bootstrap.servers": kafka, "partitioner": "murmur2"})
    producer.produce("deskstream.frames", json.dumps(frame | {"at": base.isoformat()}), "me")
    producer.flush()
    model.serve(deskstream)
    with deskstream.running("worker"):
        eventually(lambda: deskstream.value("SELECT count() FROM frames") == 2)
        deskstream.ingest([focus(0, 1, title="earlier", base=base)])
        (request,) = eventually(
            lambda: [r for r in model.requests if ">earlier</activity>" in prompt_of(r)]
        )

    _, image = request["messages"][1]["content"]
    jpeg = base64.b64decode(image["image_url"]["url"].removeprefix("data:image/jpeg;base64,"))
    lines = Ocr().read(np.asarray(Image.open(io.BytesIO(jpeg))))
    assert [line.text for line in lines if len(line.text) > 2] == ["floor plan"]
    logs = "".join(file.read_text() for file in deskstream.home.glob("prompt-logs/*/2min/*"))
    assert "[image: JPEG" in logs and "base64" not in logs


def test_up_outlives_its_display_and_says_so(desktop, deskstream):
    deskstream.env["DISPLAY"] = desktop.display
    desktop.focus(desktop.terminal("notes", shows="hello"))
    with deskstream.running("up"):
        eventually(lambda: "hello" in everything(deskstream))
        desktop.server.terminate()
        eventually(lambda: "unavailable" in deskstream.run("status").stdout)
    assert any(event["type"] == "focus" for event in stored_events(deskstream))
