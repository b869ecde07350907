"""What a window's screens show that the ones just before them did not."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from deskstream.agents.summaries.phrases import Phrases
from deskstream.schemas.events import Screen
from deskstream.schemas.results import NoteKind
from deskstream.streams import catalogue
from deskstream.streams.catalogue import recognise
from deskstream.streams.windows.pending import TEXT_MEMORY

MAX_LINE = 200


class Sighting(NamedTuple):
    screen: Screen
    lines: list[str]
    """Those that are new."""
    changed: bool
    """Lines came or went."""
    first: bool
    """There was no recent screen of this document to compare it with."""


class Screens:
    def __init__(self, screens: Iterable[Screen]) -> None:
        self._screens = sorted(screens, key=lambda screen: (screen.at, screen.id))
        self._times = [screen.at for screen in self._screens]

    def during(self, start: datetime, end: datetime) -> list[Sighting]:
        first, last = bisect_left(self._times, start), bisect_left(self._times, end)
        if first == last:
            return []
        sightings = []
        shown: dict[tuple[str, str, str], set[str]] = {}
        for index in range(bisect_left(self._times, start - TEXT_MEMORY), last):
            screen = self._screens[index]
            document = screen.device, screen.app, recognise(screen.app, screen.title).subject
            lines = screen.text.split("\n")
            before = shown.get(document)
            shown[document] = set(lines)
            if index >= first:
                unseen = [line for line in lines if line not in before] if before else lines
                new = [text[:MAX_LINE] for line in unseen if (text := line.strip())]
                changed = before is not None and before != shown[document]
                sightings.append(Sighting(screen, new, changed, before is None))
        return sightings


def new_lines(sightings: Sequence[Sighting]) -> Iterator[str]:
    """Changes before first views, latest first, and a line being typed only at its fullest."""
    kept: dict[str, None] = {}
    for sighting in sorted(sightings, key=lambda s: (not s.first, s.screen.at), reverse=True):
        later = "\n" + "\n".join(kept)
        for line in sighting.lines:
            if line not in kept and f"\n{line}" not in later:
                kept[line] = None
                yield line


# A page about an error is not the reader's error, so each sign counts only where work is done.
_BUILDING = (catalogue.TERMINAL, catalogue.CODING, None)
_TALKING = (catalogue.CHAT, catalogue.EMAIL, catalogue.DOCUMENTS, catalogue.PLANNING, None)

_BUILD_SIGNS = re.compile(
    r"^\W{0,80}(?:"
    r"(?<=\[)[\w./-]+ (?:\(root-commit\) )?[0-9a-f]{7,12}\] (?P<committed>.+)"
    r"|(?:test result: ok\. |Tests: +)?(?P<passed>\d+) passed(?!.*[1-9]\d* (?:failed|error)).*"
    r"|(?P<progress>BUILD SUCCESS(?:FUL)?|Build succeeded|编译成功|构建成功|部署成功).*"
    r"|(?P<failure>(?:FAILED |BUILD FAIL|npm ERR! |(?:fatal|panic|error|ERROR)(?:\[\w+\])?: "
    r"|CONFLICT \(|(?:E +)?[\w.]*(?:Error|Exception): |编译失败|构建失败|错误：).*))$",
    re.MULTILINE,
)
_TALK_SIGNS = re.compile(
    r"(?P<blocker>(?<!not )(?<!longer )\b(?:blocked (?:by|on)|stuck on|still waiting (?:for|on))\b"
    r"|\bblockers?: (?!none|no\b)|卡在|被阻塞|还在等)"
    r"|(?:\b(?:todo|next(?: steps?)?)|下一步|待办)[:：] ?(?P<next>.{3,})"
)
_MERGED = re.compile(r"Pull request successfully merged")


def is_build_output(text: str) -> bool:
    return _BUILD_SIGNS.match(text) is not None


def signs(sighting: Sighting, phrases: Phrases) -> Iterator[tuple[NoteKind, str]]:
    """Progress, trouble and plans that the new lines state outright."""
    screen = sighting.screen
    kind, subject, _ = recognise(screen.app, screen.title, screen.url)
    text = "\n".join(sighting.lines)
    if kind in _BUILDING:
        for found in _BUILD_SIGNS.finditer(text):
            if found["committed"]:
                yield "progress", phrases.committed.format(found["committed"])
            elif found["passed"]:
                yield "progress", phrases.tests_passed.format(found["passed"])
            elif found["progress"]:
                yield "progress", found["progress"]
            else:
                yield "failure", found["failure"]
    if kind in _TALKING:
        for line in sighting.lines:
            if said := _TALK_SIGNS.search(line.lower()):
                yield ("blocker", line) if said["blocker"] else ("next", line[said.start("next") :])
    if kind is catalogue.CODE_REVIEW and not sighting.first and _MERGED.search(text):
        yield "progress", phrases.merged.format(subject)
