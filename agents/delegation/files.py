"""The agent's file tools. It writes in its own folder, and reads that and those the task names."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from deskstream.infra.errors import Problem

MAX_READ = 6000
MAX_LISTED = 200
MAX_BYTES = 20 << 20


class Files:
    def __init__(self, work: Path, readable: Sequence[str], secret: Sequence[Path]) -> None:
        """The `secret` folders stay closed, even inside one that may be read."""
        self._work = work.resolve()
        self._readable = [Path(folder).expanduser().resolve() for folder in readable]
        self._secret = [folder.resolve() for folder in secret]

    def listing(self, name: str) -> str:
        entries = sorted(islice(self._path(name).iterdir(), 10 * MAX_LISTED))
        names = [path.name + "/" * path.is_dir() for path in entries if path.name[0] != "."]
        more = f"\n(only the first {MAX_LISTED})" * (len(names) > MAX_LISTED)
        return "\n".join(names[:MAX_LISTED]) + more or "The folder is empty"

    def read(self, name: str, start: int) -> str:
        text, end = self.whole(name), start + MAX_READ
        return text[start:end] + f"\n(it goes on; put {end} in lines for more)" * (end < len(text))

    def whole(self, name: str) -> str:
        path = self._path(name)
        if not path.is_file() or path.stat().st_size > MAX_BYTES:
            raise Problem(f"that is not a file of up to {MAX_BYTES >> 20} MB")
        try:
            return path.read_text("utf-8-sig")
        except UnicodeDecodeError:
            raise Problem("that file is not UTF-8 text") from None

    def write(self, name: str, lines: Sequence[str], append: bool) -> str:
        path = self._path(name, writing=True)
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a" if append else "w", encoding="utf-8") as file:
            file.writelines(f"{line}\n" for line in lines)
        return f"Wrote {len(lines)} lines"

    def _path(self, name: str, writing: bool = False) -> Path:
        """Links are followed first, so none leads out."""
        if "\0" in name:
            raise Problem("that is not a file's name")
        path = (self._work / name).resolve()
        closed = writing or any(map(path.is_relative_to, self._secret))
        for root in self._work, *(() if closed else self._readable):
            if path.is_relative_to(root) and not any(
                p[0] == "." for p in path.relative_to(root).parts
            ):
                return path
        may = "write only in" if writing else "read only the task's `read` folders and"
        raise Problem(f"refused: you may {may} your working folder, and no hidden files")
