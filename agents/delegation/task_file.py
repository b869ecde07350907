"""NAME.task.md: the person's words, their terms, and the questions that they are asked.

All that grants anything is read from here. So a model's words only ever stand on one quoted line.
"""

import re
from pathlib import Path
from typing import NamedTuple

import msgspec
import yaml

from deskstream.infra.errors import Problem
from deskstream.infra.yaml_files import parse_yaml
from deskstream.schemas.delegation import Ask, Kind, Terms
from deskstream.schemas.fields import Language

_WORDS: dict[Language, dict[str, str]] = {
    "en": {"question": "Question", "confirm": "Confirm", "answer": "Answer: "},
    "zh": {"question": "问题", "confirm": "确认", "answer": "回答："},
}
_HEAD = re.compile(r"\s*---[ \t]*(\n.*?)^---[ \t]*$", re.S | re.M)
_HEADING = re.compile(r"^## (Question|Confirm|问题|确认) (\d{1,6})[ \t]*$", re.M)
_ANSWER = re.compile(r"^[ \t]*(?:answer|回答) ?[:：]", re.M | re.I)
_PERMIT = re.compile(r"^<!-- permit: (.+) -->[ \t]*$", re.M)
_YES = re.compile(r"(?:y|yes|ok|okay|allow|是的?|好的?|可以|同意|允许|确认)[.!。！]?", re.I)


class Task(NamedTuple):
    terms: Terms
    text: str
    asks: list[Ask]

    def own_words(self) -> str:
        """An answer to a confirmation is left out, since it may well name what it refuses."""
        return "\n".join([self.text, *(ask.answer for ask in self.asks if ask.kind == "question")])


def is_yes(answer: str) -> bool:
    """Anything more, such as "yes, but", is a no with a reason."""
    return bool(_YES.fullmatch(answer))


def one_line(text: str) -> str:
    return " ".join(text.split())


def new_file(terms: Terms, text: str) -> str:
    head = yaml.safe_dump(
        msgspec.json.decode(msgspec.json.encode(terms)), allow_unicode=True, sort_keys=False
    )
    body = re.sub(r"(?m)^(?=##)", " ", "\n".join(text.strip().splitlines()))
    return f"---\n{head}---\n\n{body}\n"


def parse(content: str, path: Path) -> Task:
    head = _HEAD.match(content)
    terms = parse_yaml(head[1], path, Terms) if head else Terms()
    if vague := [name for name in terms.read if not Path(name).expanduser().is_absolute()]:
        raise Problem(f"{path}: `read` takes whole paths, and {vague[0]!r:.80} is not one")
    text, *blocks = _HEADING.split(content[head.end() if head else 0 :])
    asks = []
    for word, number, block in zip(blocks[::3], blocks[1::3], blocks[2::3], strict=True):
        kind: Kind = "question" if word in ("Question", "问题") else "confirm"
        quote, permit = re.search(r"(?m)^> (.*)", block), _PERMIT.search(block)
        rest = _PERMIT.sub("", block.replace(quote[0], "", 1) if quote else block)
        answer = _ANSWER.sub("", rest, 1).strip()
        asks.append(
            Ask(int(number), kind, quote[1] if quote else "", permit[1] if permit else "", answer)
        )
    return Task(terms, text.strip(), asks)


def with_ask(content: str, ask: Ask, language: Language) -> str:
    words, permit = _WORDS[language], f"<!-- permit: {ask.permit} -->\n" * bool(ask.permit)
    quote = f"> {one_line(ask.text)}\n"
    heading = f"## {words[ask.kind]} {ask.number}"
    return f"{content.rstrip()}\n\n{heading}\n{permit}{quote}\n{words['answer']}\n"


def with_answer(content: str, number: int, answer: str) -> str:
    heading = next((h for h in _HEADING.finditer(content) if int(h[2]) == number), None)
    if not heading:
        raise Problem(f"the task has no question {number}")
    following = _HEADING.search(content, heading.end())
    end = following.start() if following else len(content)
    label = _ANSWER.search(content, heading.end(), end)
    start = label.end() if label else end
    before = content[:start].rstrip() + (" " if label else "\n")
    return f"{before}{one_line(answer)}\n\n{content[end:]}"
