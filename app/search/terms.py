"""What a person types, and the form in which it is compared with a frame's text."""

import re
import unicodedata
from collections.abc import Iterable

HAN = "\u4e00-\u9fff"
UNSPACED = f"{HAN}\u3040-\u30ff"
"""Chinese and Japanese, which a line may break anywhere."""

_TERM = re.compile(r'["“”＂]([^"“”＂]+)["“”＂]|([^\s"“”＂，。、？！：；（）「」『』《》【】]+)')
_COMMA = re.compile(f"(?<=[{UNSPACED}]),|,(?=[{UNSPACED}])")
_SCRIPTS = re.compile(f"[{UNSPACED}]+|[^{UNSPACED}]+")
_BRACKETED = re.compile(r"^\((.+)\)$")
_UNSEEN = re.compile(
    "[\u0300-\u036f\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u206f\ufe00-\ufe0f\ufeff]"
)


def folded(text: str) -> str:
    """Without case, accents or full width, which OCR and keyboards disagree on. As in SQL."""
    apart = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", _UNSEEN.sub("", apart)).replace("’", "'")


def has_phrase(query: str) -> bool:
    return any(phrase for phrase, _ in _TERM.findall(query))


def terms_of(query: str) -> list[str]:
    """Folded. Quotes hold a phrase together. A sentence's punctuation is not part of a word."""
    terms = []
    for phrase, run in _TERM.findall(query):
        terms.append(" ".join(folded(phrase).split()))
        for word in _COMMA.sub(" ", folded(run)).split():
            terms.append(_BRACKETED.sub(r"\1", word.rstrip(",.?!:;").strip("'‘`")) or word)
    return [*dict.fromkeys(filter(None, terms))]


def by_script(terms: Iterable[str]) -> list[str]:
    """People type no space between an English word and a Chinese one."""
    return [*dict.fromkeys(part for term in terms for part in _SCRIPTS.findall(term))]


def as_shown(term: str, text: str) -> list[str]:
    """The term as the text spells it, in a piece for each line that it runs over."""
    if term in text.lower():
        return [term]
    letters = {letter: "".join(folded(letter).split()) for letter in set(text)}
    wanted = term.replace(" ", "")
    if (start := "".join(map(letters.__getitem__, text)).find(wanted)) < 0:
        return []
    places = [place for place, letter in enumerate(text) for _ in letters[letter]]
    shown = text[places[start] : places[start + len(wanted) - 1] + 1]
    return [piece for line in shown.split("\n") if (piece := line.strip())]
