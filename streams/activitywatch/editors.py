"""What an editor's watcher adds to that editor's windows: the file and the project."""

import re
from collections.abc import Iterator, Sequence
from datetime import timedelta
from pathlib import PureWindowsPath

from msgspec.structs import replace

from deskstream.streams.activitywatch.buckets import Bucket, Data, Reading, disjoint, flood
from deskstream.streams.catalogue import CODING, TERMINAL, app_key, recognise
from deskstream.streams.windows.spans import split

FILE_MEMORY = timedelta(minutes=1)
"""Editors report only when the cursor moves, and the file stays open while it is read."""

_IN_TERMINAL = re.compile(r"vim|emacs|helix|kakoune|micro\b")
_VS_CODE = re.compile(r"\b(?:vs)?cod(?:e|ium)\b|cursor|windsurf")


class Files:
    """The files that one app had open."""

    def __init__(self, app: str, buckets: Sequence[Bucket]) -> None:
        readings = [
            (start, end + FILE_MEMORY, data)
            for bucket in buckets
            if _reports_on(bucket.id.partition("_")[0].lower(), app)
            for start, end, data in bucket.readings
        ]
        self._current = flood(disjoint(readings))

    def describe(self, window: Reading) -> Iterator[Reading]:
        start, end, data = window
        for low, high, edited in split(start, end, self._current):
            yield low, high, _with_file(data, edited) if edited else data


def _reports_on(watcher: str, app: str) -> bool:
    key, kind = app_key(app), recognise(app, "").kind
    if editor := _IN_TERMINAL.search(watcher):
        return kind is TERMINAL or editor[0] in key.replace("neovide", "vim")
    if _VS_CODE.search(watcher):
        return bool(_VS_CODE.search(key))
    return bool(key) and (key in watcher or (kind is CODING and not _VS_CODE.search(key)))


def _with_file(window: Data, edited: Data) -> Data:
    path, folder = (
        "" if text == "unknown" else text or "" for text in (edited.file, edited.project)
    )
    if not path:
        return window
    # A Windows path takes either kind of slash.
    file, title = PureWindowsPath(path), window.title or ""
    names = list(filter(None, [file.name, PureWindowsPath(folder).name]))
    if not all(name in title for name in names):
        title = " - ".join(filter(None, [*names, title]))
    return replace(window, title=title, url=f"file:///{file.as_posix().lstrip('/')}")
