"""Pages that look like an editor, a terminal, an article, a chat, a table and a slide.

Their text comes from Python's standard library and from the system's Chinese translations.
"""

import base64
import gettext
import io
import random
import re
import sysconfig
import zlib
from functools import cache
from html import escape
from pathlib import Path
from pydoc_data.topics import topics

import numpy as np
from PIL import Image

FONTS = {
    "tune": (["DejaVu Sans", "Nimbus Sans"], ["DejaVu Sans Mono"]),
    "held-aside": (
        ["DejaVu Sans", "Noto Sans CJK SC", "DejaVu Serif"],
        ["DejaVu Sans Mono", "Noto Sans Mono CJK SC"],
    ),
}
STYLE = """
body {{ margin: 0; display: grid; grid-template: auto 1fr auto / {side}px 1fr; height: 100vh;
  font: {size}px/{leading} "{font}", "Noto Sans CJK SC"; color: {ink}; background: {paper} }}
header, footer {{ grid-column: 1 / 3; padding: 6px 12px; background: {panel} }}
header span {{ margin-right: 28px }}
nav {{ padding: 8px 12px; overflow: hidden; white-space: nowrap; line-height: 1.9; color: {faint};
  background: {panel}; border-right: 1px solid {faint} }}
main {{ padding: 8px 24px; overflow: hidden }}
pre {{ margin: 0; font: {size}px/{tight} "{mono}", "Noto Sans CJK SC"; white-space: pre-wrap }}
p {{ max-width: 52em }} i {{ color: {faint}; font-style: normal }} a {{ color: {accent} }}
table {{ border-collapse: collapse }} td {{ border: 1px solid {faint}; padding: 2px 8px }}
.face {{ float: left; width: 32px; height: 32px; margin-right: 12px; border-radius: 50% }}
.slide {{ height: 320px; padding: 40px; margin-bottom: 16px; color: white; background-size: cover }}
#typed {{ border-right: 1px solid; min-height: 1.5em }}
"""
THEMES = {
    "light": {
        "ink": "#222",
        "paper": "#fff",
        "panel": "#f0f1f3",
        "faint": "#777",
        "accent": "#05c",
    },
    "dark": {
        "ink": "#d4d4d4",
        "paper": "#1e1e1e",
        "panel": "#2b2d30",
        "faint": "#8a8a8a",
        "accent": "#6af",
    },
}


def _of_split(texts, split):
    return [text for text in texts if zlib.crc32(text.encode()) % 2 == (split == "tune")]


@cache
def sentences(language, split):
    if language == "en":
        found = re.findall(r"[A-Z][a-z ,'()\n-]{30,200}\.", "".join(topics.values()))
    else:
        found = [
            text
            for name in ("git", "coreutils", "apt", "dpkg", "bash", "gtk30", "glib20")
            for text in gettext.translation(name, "/usr/share/locale", ["zh_CN"])._catalog.values()
            if re.fullmatch(r"[\u4e00-\u9fff，。、A-Za-z ]{10,80}", text) and not text[:1].isascii()
        ]
    return _of_split(sorted({" ".join(text.split()) for text in found}), split)


@cache
def sources(split):
    files = Path(sysconfig.get_path("stdlib")).glob("*.py")
    texts = (file.read_text() for file in sorted(files) if 20_000 < file.stat().st_size < 90_000)
    return _of_split(texts, split)


class Scenes:
    def __init__(self, chance: random.Random, language, theme, split):
        self._chance, self._language, self._theme, self._split = chance, language, theme, split

    def sentence(self):
        return self._chance.choice(sentences(self._language, self._split))

    def page(self, kind):
        chance, (fonts, monos) = self._chance, FONTS[self._split]
        style = STYLE.format(
            side=chance.randint(180, 260),
            size=chance.randint(13, 16),
            leading=chance.choice([1.4, 1.5, 1.7]),
            tight=1.2 if kind == "terminal" else 1.4,
            font=chance.choice(fonts),
            mono=chance.choice(monos),
            **THEMES[self._theme],
        )
        return (
            f"<!doctype html><meta charset=utf-8><style>{style}</style>"
            f"<header>{''.join(f'<span>{self._phrase(1)}</span>' for _ in range(6))}</header>"
            f"<nav>{''.join(f'<div>{self._phrase(2)}</div>' for _ in range(14))}</nav>"
            f"<main>{self.content(kind)}</main><footer><span id=typed></span></footer>"
        )

    def content(self, kind):
        return getattr(self, f"_{kind}")()

    def _phrase(self, words):
        text = self.sentence()
        return escape(
            text[: 2 * words + 1] if self._language == "zh" else " ".join(text.split()[:words])
        )

    def _source(self):
        lines = self._chance.choice(sources(self._split)).splitlines()
        start = self._chance.randrange(max(1, len(lines) - 400))
        return [escape(line) for line in lines[start : start + 400]]

    def _editor(self):
        lines = self._source()
        for number, line in enumerate(lines):
            line = re.sub(r"\b(def|class|return|if|else|for|import)\b", r"<a>\1</a>", line)
            if self._language == "zh" and number % 4 == 0:
                line = f"<i># {self.sentence()}</i>"
            lines[number] = f"<i>{number + 1:>4}</i>   {line}"
        return f"<pre>{chr(10).join(lines)}</pre>"

    def _terminal(self):
        def line():
            clock = ":".join(f"{self._chance.randrange(24):02}" for _ in range(3))
            level = self._chance.choice(["INFO", "<a>DEBUG</a>", "WARNING"])
            return (
                f"{clock} {level} [{self._chance.getrandbits(28):x}] {escape(self.sentence()[:90])}"
            )

        return f"<pre>{chr(10).join(line() for _ in range(400))}</pre>"

    def _article(self):
        def section():
            text = escape(" ".join(self.sentence() for _ in range(self._chance.randint(2, 6))))
            return f"<h2>{self._phrase(4)}</h2>" * (self._chance.random() < 0.3) + f"<p>{text}</p>"

        return "".join(section() for _ in range(120))

    def _chat(self):
        return "".join(
            f"<p><span class=face "
            f" style='background: hsl({self._chance.randrange(360)} 50% 50%)'></span>"
            f"<b>{self._phrase(1)}</b> <i>{9 + n // 60}:{n % 60:02}</i><br>"
            f"{escape(self.sentence())}</p>"
            for n in range(200)
        )

    def _table(self):
        def row():
            amounts = (f"{self._chance.uniform(1, 9999):.2f}" for _ in range(3))
            cells = (
                self._phrase(3),
                self._phrase(1),
                *amounts,
                f"2026-{self._chance.randint(10, 12)}",
            )
            return f"<tr>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"

        return f"<table>{''.join(row() for _ in range(400))}</table>"

    def _slide(self):
        return "".join(
            f"<div class=slide style='background-image: url({self._picture()})'>"
            f"<h1>{self._phrase(4)}</h1><p>{escape(self.sentence())}<p>{escape(self.sentence())}</div>"
            for _ in range(16)
        )

    def _picture(self):
        """Noise at every scale, as in a photograph of clouds or leaves."""
        noise, picture = (
            np.random.default_rng(self._chance.getrandbits(32)),
            np.zeros((300, 900, 3)),
        )
        for cells, strength in (4, 0.35), (16, 0.18), (60, 0.12), (300, 0.1):
            layer = Image.fromarray(noise.integers(0, 256, (cells, 3 * cells, 3), np.uint8))
            picture += strength * np.asarray(layer.resize((900, 300), Image.Resampling.BICUBIC))
        Image.fromarray(picture.astype(np.uint8)).save(file := io.BytesIO(), "JPEG")
        return f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"
