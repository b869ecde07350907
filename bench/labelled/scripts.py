"""A person's script: their apps, their projects, and the material that titles are made of.

In the YAML, `a | b` is a list, and `{topic}`, `{person}` and the like are filled in at random.
"""

from pathlib import Path
from typing import NamedTuple

import yaml

SPLITS = ("held-aside", "tune")
DAYS = 20
NO_PROJECT = "Other"


class Kind(NamedTuple):
    """A kind of window, whose title is one of `frames` around a subject."""

    app: str
    seconds: int  # of the median stretch
    frames: list[str]
    forms: list[str]  # subjects that any project can have
    brief: bool = False  # it interrupts other work, and is seldom opened again
    free_text: bool = True  # a subject can start with what its project is called
    url: str = ""


class Generic(NamedTuple):
    """A window whose title is the same in every project."""

    weight: int
    app: str
    seconds: int
    title: str


class Project(NamedTuple):
    name: str
    called: list[str]  # in titles, whatever the directory says
    weight: float
    days: range  # counted from 1
    people: list[str]
    topics: list[str]
    places: list[str]
    subjects: dict[str, list[str]]  # by kind
    texts: list[str]


class Script(NamedTuple):
    user: str
    timezone: str
    language: str
    kinds: dict[str, Kind]
    generic: list[Generic]
    projects: list[Project]
    no_project: Project
    directory: str


def scripts(split):
    return [_script(path) for path in sorted((Path(__file__).parent / split).glob("*.yaml"))]


def _script(path):
    data = yaml.safe_load(path.read_bytes())
    kinds = {
        name: Kind(**kind | {"forms": _items(kind["forms"])})
        for name, kind in data["kinds"].items()
    }
    tasks = [
        {key: project[key] for key in ("name", "description", "match") if key in project}
        for project in data["projects"]
    ]
    return Script(
        user=data["user"],
        timezone=data["timezone"],
        language=data["language"],
        kinds=kinds,
        generic=[Generic(*row) for row in data["generic"]],
        projects=[_project(project, kinds) for project in data["projects"]],
        no_project=_project(data["no_project"] | {"name": NO_PROJECT, "weight": 0}, kinds),
        directory=yaml.safe_dump({"tasks": tasks, "behaviors": data["behaviors"]}),
    )


def _project(data, kinds):
    first, last = data.get("days", (1, DAYS))
    return Project(
        name=data["name"],
        called=_items(data.get("called", "")),
        weight=data["weight"],
        days=range(first, last + 1),
        people=_items(data["with"]),
        topics=_items(data["about"]),
        places=_items(data.get("in", "")),
        subjects={kind: _items(data[kind]) for kind in kinds if kind in data},
        texts=_items(data.get("text", "")),
    )


def _items(text):
    return text.split(" | ") if text else []
