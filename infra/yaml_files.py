"""Reads YAML that people typed into a struct, naming the line and key of any mistake."""

import difflib
import re
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import yaml
from msgspec import inspect

from deskstream.infra.errors import Problem
from deskstream.infra.settings import EXCLUSION_KINDS, read_exclusion

MAX_BYTES = 200_000
MAX_VALUES = 100_000
FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}

_COMMA = re.compile(r" ?[,，、] ?")
_SITE = re.compile(
    r"(?:https?://)?(?:\*?\.)?(?:[\w-]+(?:\.[\w-]+)+\.?|localhost)(?::\d+)?(?:[/?#][^\s*]*\*?)?",
    re.I,
)
_TEXT = inspect.StrType()

T = TypeVar("T")


def read_yaml(path: Path, into: type[T]) -> T:
    if path.stat().st_size > MAX_BYTES:
        raise Problem(f"{path}: over the limit of {MAX_BYTES:,} bytes; make it shorter")
    return parse_yaml(path.read_bytes(), path, into)


def parse_yaml(content: bytes | str, path: Path, into: type[T]) -> T:
    try:
        root = yaml.compose(content, yaml.SafeLoader)
        fields = _Reader(path).value(root, inspect.type_info(into)) if root else {}
        return msgspec.convert(fields, into, strict=False)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise Problem(f"{path}:{line}: not valid YAML: {_cause(error)}") from None
    except yaml.YAMLError:
        raise Problem(f"{path}: not readable as text; save it as UTF-8") from None
    except RecursionError:
        raise Problem(f"{path}: nested too deeply to be this kind of file") from None
    except msgspec.ValidationError as error:
        raise Problem(f"{path}: {str(error).replace('$.', '')}") from None


def _cause(error: yaml.MarkedYAMLError) -> str | None:
    """The parser's own words do not help with characters that an editor shows as spaces."""
    if "'\\t'" in (error.problem or ""):
        return "a tab; use spaces"
    if error.problem_mark and "\xa0" in (error.problem_mark.buffer or ""):
        return f"{error.problem}; replace the file's no-break spaces with plain ones"
    return error.problem


def listed(texts: list[str]) -> list[str]:
    """`a, b` and `甲，乙` are lists to the person who types them."""
    return [word for text in texts for word in _COMMA.split(text) if word]


class _Reader:
    """Lets the struct decide each value's type, so that a task named `No` or `2026` is text."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._values = 0

    def value(self, node: yaml.Node, kind: inspect.Type, split: bool = True) -> Any:
        self._count(node)
        if isinstance(kind, inspect.StructType):
            return self._fields(node, kind)
        if isinstance(kind, inspect.CollectionType):
            items = node.value if isinstance(node, yaml.SequenceNode) else [node]
            values = [self.value(item, kind.item_type) for item in items if item.value != ""]
            if isinstance(kind.item_type, inspect.StrType) and split:
                return listed(values)
            return values
        if not isinstance(node, yaml.ScalarNode):
            raise self._problem(node, "expected one value; put text with `:` or `[` in quotes")
        text = " ".join(node.value.split())
        return FLAGS.get(text.lower(), text) if isinstance(kind, inspect.BoolType) else text

    def _fields(self, node: yaml.Node, kind: inspect.StructType) -> dict[str, Any]:
        known = {field.name: field.type for field in kind.fields}
        if isinstance(node, yaml.ScalarNode) and "name" in known:
            return {"name": self.value(node, known["name"])}
        if not isinstance(node, yaml.MappingNode):
            raise self._problem(node, f"expected `key: value` lines, of {', '.join(known)}")
        fields: dict[str, Any] = {}
        for key, value in node.value:
            name = str(key.value)
            if name not in known:
                close = difflib.get_close_matches(name.lower(), known, n=1)
                fix = f"did you mean `{close[0]}`?" if close else f"use {', '.join(known)}"
                raise self._problem(key, f"unknown key `{name[:60]}`; {fix}")
            if name in fields:
                raise self._problem(key, f"the key `{name}` is given twice; keep one")
            if value.tag.endswith(":null"):
                continue
            if name == "exclude":
                fields[name] = self._exclusions(value)
            else:
                fields[name] = self.value(value, known[name], split=name not in ("aliases", "read"))
        return fields

    def _exclusions(self, node: yaml.Node, kind: str = "") -> list[str]:
        """To YAML `app: Signal` is a mapping and `app:Signal` is text. People mean the same."""
        if isinstance(node, yaml.SequenceNode):
            self._count(node)
            return [entry for item in node.value for entry in self._exclusions(item, kind)]
        if isinstance(node, yaml.MappingNode) and not kind:
            self._count(node)
            entries = []
            for key, value in node.value:
                if (name := self.value(key, _TEXT).lower()) not in EXCLUSION_KINDS:
                    fix = "use app, title or url, or put the whole entry in quotes"
                    raise self._problem(key, f"unknown kind of exclusion `{name[:60]}`; {fix}")
                entries += self._exclusions(value, name)
            return entries
        text = self.value(node, _TEXT)
        if not kind:
            kind, text = read_exclusion(text)
        if not kind:
            return [self._exclusion(node, *read_exclusion(word)) for word in listed([text])]
        # A title may hold a comma, but no app or address does.
        entries = []
        for word in [text] if kind == "title" else listed([text]) or [""]:
            own, rest = ("", word) if kind == "title" else read_exclusion(word)
            entries.append(self._exclusion(node, own or kind, rest))
        return entries

    def _exclusion(self, node: yaml.Node, kind: str, text: str) -> str:
        if kind and not text:
            raise self._problem(node, f"`{kind}:` names nothing; put text with `#` in quotes")
        if kind == "url" and not _SITE.fullmatch(text):
            fix = "write a domain and perhaps a path, such as `url: bank.com/accounts`"
            raise self._problem(node, f"`{text[:60]}` is no address; {fix}")
        return f"{kind}:{text}" if kind else text

    def _count(self, node: yaml.Node) -> None:
        self._values += 1
        if self._values > MAX_VALUES:
            raise self._problem(node, f"its aliases expand to over {MAX_VALUES:,} values")

    def _problem(self, node: yaml.Node, text: str) -> Problem:
        return Problem(f"{self._path}:{node.start_mark.line + 1}: {text}")
