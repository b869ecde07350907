"""Names a window's time by rules: the task directory, then the catalogue, then the app."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Generic, NamedTuple, TypeVar
from urllib.parse import unquote

import msgspec
import xxhash

from deskstream.agents.directory import named, own_part
from deskstream.agents.words import without_humps, words_of
from deskstream.schemas.directory import Directory, Entry, Task
from deskstream.schemas.fields import PRIVATE, CategoryType
from deskstream.schemas.results import Basis
from deskstream.streams.catalogue import KIND_NAMED, recognise

E = TypeVar("E", bound=Entry)


class Category(NamedTuple):
    type: CategoryType
    name: str
    subtask: str
    basis: Basis


class _Matcher(Generic[E]):
    """Finds whole words, so `tax` matches `TaxRules.py` and `tax_rate`, but not `syntax`."""

    def __init__(self, entries: Sequence[E]) -> None:
        self._entries = entries
        self._by_first_word: dict[str, list[tuple[tuple[str, ...], int]]] = {}
        for index, entry in enumerate(entries):
            for phrase in filter(None, map(words_of, entry.match or (entry.name,))):
                self._by_first_word.setdefault(phrase[0], []).append((phrase, index))

    def best(self, words: tuple[str, ...]) -> E | None:
        """Open before done, then the most letters matched, then the first listed."""
        hits = {
            (phrase, index)
            for at, word in enumerate(words)
            for phrase, index in self._by_first_word.get(word, ())
            if words[at : at + len(phrase)] == phrase
        }
        letters: dict[int, int] = {}
        for phrase, index in hits:
            letters[index] = letters.get(index, 0) + sum(map(len, phrase))
        if not letters:
            return None
        return self._entries[min(letters, key=lambda i: (self._entries[i].done, -letters[i], i))]


class Classifier:
    def __init__(self, directory: Directory) -> None:
        self.directory = directory
        self.version = xxhash.xxh3_64_hexdigest(msgspec.json.encode(directory))
        self._tasks: _Matcher[Task] = _Matcher(directory.tasks)
        self._behaviors = _Matcher(directory.behaviors)
        self._subtasks = {task.name: _Matcher(task.subtasks) for task in directory.tasks}
        self._known: dict[str, tuple[CategoryType, str]] = {
            **{name.casefold(): ("behavior", name) for name in KIND_NAMED},
            **{kind.chinese.casefold(): ("behavior", name) for name, kind in KIND_NAMED.items()},
            **{a.casefold(): ("behavior", b.name) for b in directory.behaviors for a in b.aliases},
            **{a.casefold(): ("task", t.name) for t in directory.tasks for a in t.aliases},
            **{b.name.casefold(): ("behavior", b.name) for b in directory.behaviors},
            **{t.name.casefold(): ("task", t.name) for t in directory.tasks},
        }

    def named(self, name: str, subtask: str, basis: Basis, otherwise: CategoryType) -> Category:
        """For a name that a person or a model gave: the directory decides what it is."""
        type_, name = self._known.get(name.strip().casefold(), (otherwise, name.strip()))
        if subtask and (task := named(self.directory.tasks, name)):
            subtask = known.name if (known := named(task.subtasks, subtask)) else subtask
        return Category(type_, name, subtask if type_ in ("task", "new_task") else "", basis)

    def subtask(self, task: str, app: str, title: str) -> str:
        found = task in self._subtasks and self._subtasks[task].best(words_of(f"{app} 0 {title}"))
        return found.name if found else ""

    def by_rules(self, app: str, title: str, url: str) -> Category:
        if app != PRIVATE and (self.directory.tasks or self.directory.behaviors):
            text = f"{app} 0 {title} 0 {unquote(url)}"  # no phrase should run across two fields
            words = words_of(text)
            if (humps := without_humps(text)) != text:
                words += words_of(humps)
            if task := self._tasks.best(words):
                subtask = self._subtasks[task.name].best(words)
                return Category("task", task.name, subtask.name if subtask else "", "directory")
            if behavior := self._behaviors.best(words):
                return Category("behavior", behavior.name, "", "directory")
        if kind := recognise(app, title, url).kind:
            return Category("behavior", kind.name, "", "catalogue")
        return Category("new_behavior", app.strip()[:200] or "Unknown", "", "app")


_classifier_of = lru_cache(maxsize=4096)(Classifier)


def classifier_of(directory: Directory) -> Classifier:
    return _classifier_of(own_part(directory))


@lru_cache(maxsize=32768)
def classify(classifier: Classifier, app: str, title: str, url: str) -> tuple[str, Category]:
    """The subject and the category."""
    return recognise(app, title, url).subject, classifier.by_rules(app, title, url)
