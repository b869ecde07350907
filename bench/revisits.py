"""How often scenes are reused, and how often wrongly, on scripted work recorded in Chromium.

Usage: python -m bench.revisits [--split tune]
"""

import argparse
import io
import random
import shutil
import tempfile
from collections import Counter
from datetime import timedelta
from pathlib import Path

import msgspec
import platformdirs

from bench import workload
from bench.recording import SEEDS, TYPE
from bench.scenes import Scenes
from deskstream.app.images import screen_of
from deskstream.schemas.events import Screen
from deskstream.streams.capture.reading.ocr import Ocr
from tests.support.cli import Deskstream

FRAMES = 200
SITTINGS = (("en", "dark"), ("zh", "light"))
ACTIONS = {"type": 35, "scroll": 20, "switch": 25, "revisit": 12, "open": 8}
WINDOWS = {
    "editor": ("Code", "{}.py - depot - Visual Studio Code"),
    "article": ("firefox", "Notes on {} — Mozilla Firefox"),
    "table": ("libreoffice-calc", "{}.ods - LibreOffice Calc"),
    # The title says nothing of what these two show.
    "chat": ("WeChat", "WeChat"),
    "terminal": ("Gnome-terminal", "Terminal"),
}
SHOW = """([html, top]) => {
  const main = document.querySelector("main"), before = main.scrollTop;
  main.innerHTML = html, main.scrollTop = top, typed.textContent = "";
  return before;
}"""


def record(language, theme, split):
    """Each frame as a screen event, with its document. An app's documents share its frame."""
    from playwright.sync_api import sync_playwright

    chance, ocr = random.Random(f"{split}/{SEEDS[split]}/{language}"), Ocr()
    scenes = Scenes(chance, language, theme, split)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        pages = {
            kind: browser.new_page(viewport={"width": 1280, "height": 720}) for kind in WINDOWS
        }
        for kind, page in pages.items():
            page.set_content(scenes.page(kind))
        documents = {kind: [[page.inner_html("main"), 0]] for kind, page in pages.items()}
        shown, kind = dict.fromkeys(WINDOWS, 0), "editor"
        for number, action in enumerate(chance.choices([*ACTIONS], [*ACTIONS.values()], k=FRAMES)):
            if action == "switch":
                kind = chance.choice([other for other in WINDOWS if other != kind])
            page, own = pages[kind], documents[kind]
            if action == "open":
                own.append([scenes.content(kind), 0])
            if action in ("open", "revisit"):
                wanted = len(own) - 1 if action == "open" else chance.randrange(len(own))
                own[shown[kind]][1], shown[kind] = page.evaluate(SHOW, own[wanted]), wanted
            elif action == "scroll":
                pixels = round(720 * chance.uniform(0.1, 0.9))
                page.evaluate(f"document.querySelector('main').scrollTop += {pixels}")
            elif action == "type":
                page.evaluate(TYPE, scenes.sentence()[: 30 if language == "en" else 8])
            screen, (app, title) = screen_of(io.BytesIO(page.screenshot()), ocr), WINDOWS[kind]
            screen.user, screen.app, screen.title = (
                language,
                app,
                title.format(f"part{shown[kind]}"),
            )
            screen.at = workload.FIRST_DAY + timedelta(seconds=20 * number)
            yield screen, f"{kind}{shown[kind]}"


def recording(split):
    file = platformdirs.user_cache_path("deskstream") / "recordings" / f"revisits-{split}.json"
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(msgspec.json.encode([f for own in SITTINGS for f in record(*own, split)]))
    return msgspec.json.decode(file.read_bytes(), type=list[tuple[Screen, str]])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=SEEDS, default="held-aside")
    frames = recording(parser.parse_args().split)
    with tempfile.TemporaryDirectory() as folder:
        machine = Deskstream(Path(folder) / "home")
        machine.ingest(msgspec.json.Encoder().encode_lines([screen for screen, _ in frames]))
        rows = machine.sql(
            "SELECT id, scene_id, analysis, retrieval_match_score AS score FROM scenes"
            " ORDER BY user, timestamp"
        )
    truth = {row["id"]: document for row, (_, document) in zip(rows, frames, strict=True)}
    counts = Counter(row["analysis"] for row in rows)
    wrong = [row for row in rows if truth[row["id"]] != truth[row["scene_id"]]]
    documents = {(screen.user, document) for screen, document in frames}
    print(f"{len(rows)} frames of {len(documents)} documents: {dict(counts)}")
    print(f"No fresh analysis: {1 - counts['fresh'] / len(rows):.1%}")
    print(f"In another document's scene: {len(wrong)}, at {[row['score'] for row in wrong][:20]}")


if __name__ == "__main__":
    main()
