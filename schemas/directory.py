"""The task directory: the names under which a person wants their time counted."""

from typing import Annotated

from msgspec import Meta, Struct

from deskstream.schemas.fields import Name

Words = Annotated[tuple[Name, ...], Meta(max_length=100)]


class Entry(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    name: Name
    description: Annotated[str, Meta(max_length=2000)] = ""
    match: Words = ()
    due: Annotated[str, Meta(max_length=40)] = ""
    done: bool = False
    aliases: Words = ()
    """Earlier names, which labels and recorded replies may still use."""
    proposed: bool = False
    """A model made it up, and the person has not yet taken it over."""


class Task(Entry, frozen=True, kw_only=True):
    subtasks: Annotated[tuple[Entry, ...], Meta(max_length=200)] = ()


class Directory(
    Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, cache_hash=True
):
    tasks: Annotated[tuple[Task, ...], Meta(max_length=1000)] = ()
    behaviors: Annotated[tuple[Entry, ...], Meta(max_length=200)] = ()
