"""`deskstream search`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import msgspec
import typer

from deskstream.app.commands.options import TIME_HELP, User, group
from deskstream.app.terminal import show, warn, write
from deskstream.infra.errors import Problem
from deskstream.infra.settings import load_settings
from deskstream.infra.zones import zone_named

if TYPE_CHECKING:
    from deskstream.schemas.search import Hit

commands = group()

NOTES = {
    "no model": "Only exact words were looked for. `deskstream search --setup` adds meaning",
    "damaged model": "The model for meaning is damaged; `deskstream search --setup` repairs it",
    "catching up": "Some text cannot yet be found by its meaning; `deskstream up` works through it",
}


@commands.command()
def search(
    query: Annotated[list[str] | None, typer.Argument(help="Words, or what it was about.")] = None,
    image: Annotated[Path | None, typer.Option(help="Find screens like this one.")] = None,
    region: Annotated[str, typer.Option(help="Only LEFT,TOP,RIGHT,BOTTOM of the image.")] = "",
    start: Annotated[str, typer.Option("--from", help=TIME_HELP)] = "",
    end: Annotated[str, typer.Option("--to", help="A day is included.")] = "",
    app: Annotated[str, typer.Option(help="Part of its name.")] = "",
    title: Annotated[str, typer.Option(help="Part of the window's title.")] = "",
    task: str = "",
    mode: Literal["both", "words", "meaning"] = "both",
    limit: Annotated[int, typer.Option(min=1, max=100)] = 20,
    user: User = None,
    format: Literal["text", "jsonl"] = "text",
    setup: Annotated[bool, typer.Option("--setup", help="Download the model for meaning.")] = False,
    source: Annotated[Path | None, typer.Option(help="For --setup: its files.")] = None,
) -> None:
    """Find moments on your screen, best first."""
    from deskstream.app.connect import connect
    from deskstream.schemas.search import SearchRequest

    settings = load_settings()
    if setup:
        if settings.membership:
            raise Problem("a team's server does the searching; ask its operator to run this there")
        _set_up(source)
        if not (query or image):
            return
    text = " ".join(query or ())
    f"{text}{app}{title}{task}".encode()  # fails here, with a clear message, if it is not UTF-8
    if bool(text.strip()) == bool(image) or (region and not image):
        raise Problem("give words to look for, or --image, which --region can narrow")
    request = SearchRequest(
        query=text, mode=mode, user=user, start=start, end=end, app=app, title=title, task=task
    )
    request.limit = limit
    if image:
        from deskstream.app.images import ask_for_the_like

        try:
            ask_for_the_like(request, image, region)
        except Problem as problem:
            raise Problem(f"{image}: {problem}") from None
    with connect(settings) as operations:
        found = operations.search(settings.user, request)
    if found.meaning == "no model" and mode == "meaning":
        raise Problem("search by meaning needs its model; run `deskstream search --setup`")
    if found.meaning == "damaged model" and mode == "meaning":
        raise Problem(NOTES[found.meaning])
    if format == "jsonl":
        write(msgspec.json.Encoder().encode_lines(found.hits))
    else:
        show("".join(map(_text, found.hits)))
    if not found.hits:
        warn(f"Nothing was found on {user or settings.user}'s screens")
    if found.meaning in NOTES and not (found.meaning == "no model" and found.hits):
        warn(NOTES[found.meaning])


def _set_up(source: Path | None) -> None:
    from deskstream.infra.embedding import model_folder
    from deskstream.infra.embedding_install import install

    if not source:
        warn("Downloading 470 MB from huggingface.co, once. Nothing of yours is sent")
    install(source)
    warn(f"The model is in {model_folder()}. `deskstream up` now works through your history")


def _text(hit: "Hit") -> str:
    from deskstream.app.layout import one_line

    at, until = (time.astimezone(zone_named(hit.timezone)) for time in (hit.at, hit.until))
    when, last = f"{at:%Y-%m-%d %H:%M}", f"{until:%Y-%m-%d %H:%M}"
    when += "" if last == when else f" – {last.removeprefix(when[:11])}"
    how = "" if hit.match == "words" else f"  ({hit.match} {hit.score:.2f})"
    return (
        f"{when}  {one_line(f'{hit.app} · {hit.title}')[:120]}{how}\n    {one_line(hit.snippet)}\n"
    )
