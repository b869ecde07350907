"""Records scripted work in Chromium: each frame, with the words that are wholly in sight."""

import json
import random
import shutil
from typing import NamedTuple

import platformdirs

from bench.scenes import Scenes

FRAMES = 30
SEEDS = {"tune": 1, "held-aside": 2}
ACTIONS = {"type": 45, "scroll": 30, "switch": 20, "open": 5}
TYPE = """more => {
  typed.textContent = (typed.textContent.length > 80 ? "" : typed.textContent) + " " + more;
}"""
WORDS_IN_SIGHT = r"""() => {
  const words = [], range = new Range(), walker = document.createTreeWalker(document.body, 4);
  for (let node; (node = walker.nextNode()); ) {
    const pane = node.parentElement.closest("main, nav, header, footer").getBoundingClientRect();
    for (const word of node.data.matchAll(/[A-Za-z0-9]+|[\u4e00-\u9fff]{1,2}/g)) {
      range.setStart(node, word.index);
      range.setEnd(node, word.index + word[0].length);
      const [box, ...wrapped] = range.getClientRects();
      if (box && !wrapped.length && box.top >= pane.top && box.bottom <= pane.bottom
          && box.right <= pane.right - 1) words.push(word[0]);
    }
  }
  return words;
}"""


class Sitting(NamedTuple):
    language: str
    theme: str
    width: int
    scale: float
    windows: tuple[str, ...]

    def __str__(self):
        return (
            f"{self.language}-{self.theme}-{self.width}-{self.scale:.0%}-{'-'.join(self.windows)}"
        )


SITTINGS = (
    Sitting("en", "dark", 1920, 1, ("editor", "terminal", "article")),
    Sitting("en", "light", 1920, 1.25, ("table", "chat", "slide")),
    Sitting("en", "light", 3840, 2, ("article", "editor", "chat")),
    Sitting("zh", "light", 1920, 1, ("chat", "table", "article")),
    Sitting("zh", "dark", 2560, 1.5, ("editor", "terminal", "slide")),
    Sitting("zh", "dark", 3840, 2, ("article", "chat", "table")),
)


def frames_of(sitting, split):
    """Each frame's file, its kind of window and its words. Recorded once, into the cache."""
    folder = (
        platformdirs.user_cache_path("deskstream")
        / "recordings"
        / f"{split}{SEEDS[split]}"
        / str(sitting)
    )
    if not (index := folder / "words.json").exists():
        folder.mkdir(parents=True, exist_ok=True)
        index.write_text(json.dumps(list(_record(sitting, split, folder))))
    return [(folder / name, kind, words) for name, kind, words in json.loads(index.read_text())]


def _record(sitting, split, folder):
    from playwright.sync_api import sync_playwright

    chance = random.Random(f"{split}/{SEEDS[split]}/{sitting}")
    scenes = Scenes(chance, sitting.language, sitting.theme, split)
    width = round(sitting.width / sitting.scale)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        context = browser.new_context(
            viewport={"width": width, "height": width * 9 // 16}, device_scale_factor=sitting.scale
        )
        pages = {kind: context.new_page() for kind in sitting.windows}
        for kind, page in pages.items():
            page.set_content(scenes.page(kind))
        actions = [
            name for name, share in ACTIONS.items() for _ in range(round(share * FRAMES / 100))
        ]
        kind, switches = sitting.windows[0], 0
        for number, action in enumerate(["look", *chance.sample(actions, FRAMES - 1)]):
            if action == "switch":
                kind = sitting.windows[(switches := switches + 1) % len(pages)]
            page = pages[kind]
            if action == "open":
                page.set_content(scenes.page(kind))
            elif action == "scroll":
                share = chance.uniform(0.1, 0.6)
                page.evaluate(
                    f"document.querySelector('main').scrollTop += {share} * innerHeight | 0"
                )
            elif action == "type":
                more = " ".join(scenes.sentence().split()[:4])[
                    : 30 if sitting.language == "en" else 8
                ]
                page.evaluate(TYPE, more)
            page.screenshot(path=folder / f"{number:02}.png")
            yield f"{number:02}.png", kind, page.evaluate(WORDS_IN_SIGHT)
