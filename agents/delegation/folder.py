"""One task's folder. Every change is made under its lock, to what the files hold at that moment."""

import itertools
import re
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from deskstream.agents.delegation import log_file, task_file
from deskstream.agents.delegation.log_file import Log
from deskstream.agents.delegation.phrases import say
from deskstream.agents.delegation.task_file import Task
from deskstream.infra.errors import Problem
from deskstream.infra.files import replace_durably
from deskstream.infra.settings import Settings
from deskstream.schemas.delegation import MAX_TASK, Ask, Delegation, Kind, Terms

MAX_FILE_BYTES = 4 << 20
SHOWN = 50
SAVING_SECONDS = 1


def all_folders(settings: Settings) -> list["Folder"]:
    """The latest first."""
    logs = (path / f"{path.name}.log.md" for path in settings.folder("delegated").iterdir())
    latest = sorted(filter(Path.exists, logs), key=lambda log: -log.stat().st_mtime)
    return [Folder(log.parent) for log in latest]


def folder_named(settings: Settings, name: str) -> "Folder":
    if found := next((own for own in all_folders(settings) if own.name == name), None):
        return found
    raise Problem(f"no task is named {name!r:.80}; see `deskstream delegated list`")


def create(settings: Settings, text: str, terms: Terms) -> "Folder":
    if not 0 < len(text.strip()) <= MAX_TASK:
        raise Problem(f"a task takes 1 to {MAX_TASK:,} characters")
    words = re.findall(r"[^\W_]+", re.sub(r"https?://[!-~]+", " ", text).lower())
    stem = "-".join(words[:4])[:24].strip("-") or "task"
    for number in itertools.count(1):
        try:
            (path := settings.folder("delegated") / (stem + f"-{number}" * (number > 1))).mkdir()
            break
        except FileExistsError:
            continue
    folder, log = Folder(path), Log()
    log.add(say(terms.language, "plan"))
    replace_durably(folder.task_path, task_file.new_file(terms, text).encode())
    replace_durably(folder.log_path, log_file.render(log, folder.name).encode())
    return folder


class Folder:
    def __init__(self, path: Path) -> None:
        self.path, self.name = path, path.name
        self.task_path, self.log_path = (
            path / f"{path.name}.{kind}.md" for kind in ("task", "log")
        )
        self.work = path / "work"
        """The agent's own. The two files lie outside it, or it could grant itself anything."""
        self._locks = path / ".locks"
        for own in self.work, self._locks:
            own.mkdir(exist_ok=True)
        self._lock = FileLock(self._locks / "files")

    def task(self) -> Task:
        return task_file.parse(_read(self.task_path), self.task_path)

    def log(self) -> Log:
        return log_file.parse(_read(self.log_path), self.log_path)

    @contextmanager
    def changing(self) -> Iterator[Log]:
        with self._lock:
            before = log_file.render(log := self.log(), self.name)
            yield log
            if (after := log_file.render(log, self.name)) != before:
                replace_durably(self.log_path, after.encode())

    def ask(self, kind: Kind, text: str, permit: str = "") -> int:
        """Returns its number. One that is open already is not asked twice."""
        with self._lock:
            task, text = self.task(), task_file.one_line(text)
            for old in task.asks:
                if not old.answer and (old.text, old.permit) == (text, permit):
                    return old.number
            # The person may have deleted old ones, whose numbers still count as used.
            taken = [*(old.number for old in task.asks), *self.log().answers_used]
            ask = Ask(max(taken, default=0) + 1, kind, text, permit)
            content = task_file.with_ask(_read(self.task_path), ask, task.terms.language)
            replace_durably(self.task_path, content.encode())
            return ask.number

    def answer(self, number: int, answer: str) -> None:
        if not 0 < len(answer.strip()) <= MAX_TASK:
            raise Problem(f"an answer takes 1 to {MAX_TASK:,} characters")
        with self.changing() as log:
            given = {ask.number: ask.answer for ask in self.task().asks}.get(number, "")
            if given == task_file.one_line(answer) or all(map(task_file.is_yes, (given, answer))):
                return  # or a second yes would send the form a second time
            content = task_file.with_answer(_read(self.task_path), number, answer)
            replace_durably(self.task_path, content.encode())
            log.answers_used = [used for used in log.answers_used if used != number]

    def stop(self) -> None:
        with self.changing() as log:
            if log.status in ("running", "waiting"):
                log.finish("stopped")

    @contextmanager
    def as_runner(self) -> Iterator[str]:
        """A runner lives for as long as it holds its lock, which the system frees if it dies."""
        name = f"runner-{secrets.token_hex(3)}"
        alive = FileLock(self._locks / name)
        with self._lock:
            alive.acquire()
        try:
            yield name
        finally:
            alive.release()

    def live_runners(self) -> list[str]:
        live = []
        with self._lock:
            for path in sorted(self._locks.glob("runner-*")):
                try:
                    with FileLock(path, timeout=0):
                        pass
                    path.unlink(missing_ok=True)
                except Timeout:
                    live.append(path.name)
        return live

    def summary(self) -> Delegation:
        try:
            with self._lock:
                task, log, runners = self.task(), self.log(), len(self.live_runners())
        except Problem as problem:
            return Delegation(
                name=self.name, status="failed", detail=str(problem), folder=str(self.path)
            )
        files = (
            str(file.relative_to(self.work)) for file in self.work.rglob("*") if file.is_file()
        )
        return Delegation(
            name=self.name,
            text=task.text,
            status="stopped" if log.status == "running" and not runners else log.status,
            detail=log.detail,
            progress=log.progress,
            steps=log.steps,
            tokens=log.tokens,
            runners=runners,
            plan=log.plan,
            asks=task.asks,
            journal=log.journal[-SHOWN:],
            folder=str(self.path),
            files=sorted(files)[:SHOWN],
        )


def _read(path: Path) -> str:
    """While an editor saves a file, it is missing or empty for a moment."""
    deadline = time.monotonic() + SAVING_SECONDS
    while not (content := _content(path)):
        if time.monotonic() > deadline:
            raise Problem(f"{path}: it is missing or empty")
        time.sleep(0.05)
    return content


def _content(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise Problem(f"{path}: over the limit of {MAX_FILE_BYTES >> 20} MB")
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise Problem(f"{path}: not UTF-8; save it as UTF-8") from None
    except FileNotFoundError:
        return ""
