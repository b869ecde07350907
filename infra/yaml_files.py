"""Reads YAML that people typed into a struct, naming the line and key of any mistake."""

import difflib
import re
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import yaml
from msgspec import inspect

from deskstream.infra.errors import Problem

MAX_BYTES = 200_000
MAX_VALUES = 100_000
FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}

_COMMA = re.compile(r" ?[,，、] ?")

T = TypeVar("T")


def read_yaml(path: Path, into: type[T]) -> T:
    if path.stat().st_size > MAX_BYTES:
        raise Problem(f"{path}: over the limit of {MAX_BYTES:,} bytes; make it shorter")
    try:
        root = yaml.compose(path.read_bytes(), yaml.SafeLoader)
        fields = _Reader(path).value(root, inspect.type_info(into)) if root else {}
        return msgspec.convert(fields, into, strict=False)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise Problem(f"{path}:{line}: not valid YAML: {error.problem}") from None
    except yaml.YAMLError:
        raise Problem(f"{path}: not readable as text; save it as UTF-8") from None
    except RecursionError:
        raise Problem(f"{path}: nested too deeply to be this kind of file") from None
    except msgspec.ValidationError as error:
        raise Problem(f"{path}: {str(error).replace('$.', '')}") from None


def listed(texts: list[str]) -> list[str]:
    """`a, b` and `甲，乙` are lists to the person who types them."""
    return [word for text in texts for word in _COMMA.split(text) if word]


class _Reader:
    """Lets the struct decide each value's type, so that a task named `No` or `2026` is text."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._values = 0

    def value(self, node: yaml.Node, kind: inspect.Type, split: bool = True) -> Any:
        self._values += 1
        if self._values > MAX_VALUES:
            raise self._problem(node, f"its aliases expand to over {MAX_VALUES:,} values")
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
            if not value.tag.endswith(":null"):
                fields[name] = self.value(value, known[name], split=name != "aliases")
        return fields

    def _problem(self, node: yaml.Node, text: str) -> Problem:
        return Problem(f"{self._path}:{node.start_mark.line + 1}: {text}")
