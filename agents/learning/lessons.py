"""Which name a window's title and text point to, by the labelled ones that resemble it."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import unquote

from deskstream.agents.words import is_ideograph, without_humps, words_of
from deskstream.streams.catalogue import app_key, recognise

Scores = dict[str, float]
"""For each name, from 0 to 1. They add up to less than 1 where evidence is thin."""

# The seconds of labels at which a title is half trusted. An inbox serves many tasks.
HALF_TRUST = 45
HALF_TRUST_IF_SHARED = 300
WORD_DOUBT = 0.3
UNKNOWN_WORD = 0.3
TITLE_DOUBT = 0.7
TEXT_DOUBT = 6
MAX_WORDS = 60

_COMMON = frozenset(
    words_of(
        "the and for with from to of in on at by is an re fw fwd new tab untitled http https www"
        " com org py js ts md txt pdf doc docx xlsx pptx html src home inbox message channel"
    )
)


class Title(NamedTuple):
    key: tuple[str, ...]
    features: dict[str, float]
    shared: bool
    """Windows of its kind are used for all sorts of things."""


def features_of(text: str) -> dict[str, float]:
    """Words and pairs of words, with their weights. Chinese characters count only in pairs."""
    words = words_of(without_humps(text))[:MAX_WORDS]
    features = {w: 0.4 if w.isdigit() else 1.0 for w in words if len(w) > 1 and w not in _COMMON}
    for a, b in pairwise(words):
        if is_ideograph(a) and is_ideograph(b):
            features[a + b] = 0.7
        elif a in features and b in features:
            features[f"{a} {b}"] = 0.5
    return features


@lru_cache(maxsize=16384)
def title_of(app: str, title: str, url: str) -> Title:
    kind, _, parts = recognise(app, title, url)
    features = features_of(" ".join([*parts, unquote(url.partition("?")[0])]))
    shared = bool(kind and (kind.routine or not features))
    return Title((app_key(app), *parts), features, shared)


class Lessons:
    def __init__(self) -> None:
        self.seconds: Counter[str] = Counter()
        self._titles: defaultdict[tuple[str, ...], Scores] = defaultdict(dict)
        self._words: defaultdict[str, Scores] = defaultdict(dict)
        self._text: defaultdict[str, Scores] = defaultdict(dict)
        self._scored: dict[tuple[str, ...], tuple[Scores, Scores]] = {}

    def learn_name(self, name: str, description: str = "") -> None:
        """A task's own words point to it before any title has."""
        self._add(self._words, features_of(name), name, 1.0)
        self._add(self._words, features_of(description), name, 0.3)

    def learn(self, name: str, title: Title, seconds: float, text: Iterable[str]) -> None:
        if name not in self.seconds:
            self.learn_name(name)
        self.seconds[name] += round(seconds)
        before = self._titles[title.key].get(name, 0.0)
        self._titles[title.key][name] = after = before + seconds
        # A word's worth is in how many titles share it, not in how long one stayed open.
        self._add(self._words, title.features, name, after / (after + 20) - before / (before + 20))
        self._add(self._text, text, name, 1.0)

    def of_title(self, title: Title) -> tuple[Scores, Scores]:
        """By all that is known, and by this very title alone."""
        if title.key not in self._scored:
            seen = self._titles.get(title.key, {})
            doubt = HALF_TRUST_IF_SHARED if title.shared else HALF_TRUST
            total = sum(seen.values()) + doubt
            exact = {name: seconds / total for name, seconds in seen.items()}
            scores = dict(exact)
            by_words = _vote(self._words, title.features, UNKNOWN_WORD, TITLE_DOUBT)
            for name, score in by_words.items():
                scores[name] = scores.get(name, 0.0) + score * doubt / total
            self._scored[title.key] = scores, exact
        return self._scored[title.key]

    def of_text(self, features: dict[str, float]) -> Scores:
        return _vote(self._text, features, UNKNOWN_WORD, TEXT_DOUBT)

    def _add(
        self, table: defaultdict[str, Scores], features: Iterable[str], name: str, weight: float
    ) -> None:
        self._scored.clear()
        for feature in features:
            table[feature][name] = table[feature].get(name, 0.0) + weight


def _vote(
    table: dict[str, Scores], features: dict[str, float], unknown: float, doubt: float
) -> Scores:
    """Each word votes for the names it was seen with, the louder the fewer they are."""
    votes: Scores = {}
    voices = doubt
    for feature, weight in features.items():
        counts = table.get(feature)
        if not counts or not (total := sum(counts.values())):
            voices += 0 if " " in feature else unknown * weight
            continue
        voice = weight * (sum(count * count for count in counts.values()) / total**2) ** 2
        voices += voice
        for name, count in counts.items():
            votes[name] = votes.get(name, 0.0) + voice * count / (total + WORD_DOUBT)
    return {name: vote / voices for name, vote in votes.items() if vote > 0.01 * voices}
