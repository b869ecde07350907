"""A page as the model is shown it: numbered elements among its text, and perhaps a picture."""

import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from importlib import resources

import msgspec
from playwright.async_api import ElementHandle, Frame, JSHandle, Page

from deskstream.infra.errors import Problem

MAX_FRAMES = 5
MAX_CHARACTERS = 12_000

_SCRIPT = (resources.files(__package__) / "sight.js").read_text("utf-8")
_SECRET = re.compile(
    r"pass.?(?:word|code|phrase)|passwd|\bpwd|\bpin\b|one-time-code|\botp\b|\bcc-|card.?(?:num|no\b|holder)|credit|\bcv[vc]|\bcsc\b"
    r"|security.?code|expir|\biban\b|routing|account.?(?:num|no\b)|密码|卡号|安全码|验证码|有效期",
    re.I,
)


class Form(msgspec.Struct):
    """What a press would send, and where."""

    action: str
    fields: list[tuple[str, str]]
    has_password: bool


class Part(msgspec.Struct):
    """Text, or with a `tag`, an element."""

    depth: int
    text: str
    tag: str = ""
    type: str = ""
    box: tuple[float, float, float, float] = (0, 0, 0, 0)
    href: str = ""
    value: str = ""
    options: list[str] = []
    hints: str = ""
    form: Form | None = None
    editable: bool = False
    focused: bool = False

    @property
    def is_secret(self) -> bool:
        is_field = self.tag not in ("a", "button", "summary")
        return self.type == "password" or (
            is_field and bool(_SECRET.search(f"{self.text} {self.hints}"))
        )


class _Seen(msgspec.Struct):
    parts: list[Part]
    ways: list[tuple[int, int]]
    """The pixels above and below, in each thing that scrolls."""
    title: str


@dataclass
class Sight:
    url: str
    title: str = ""
    above: int = 0
    below: int = 0
    parts: list[Part] = field(default_factory=list)
    _places: list[tuple[JSHandle, int]] = field(default_factory=list)
    _scrollers: dict[int, tuple[JSHandle, int]] = field(default_factory=dict)
    """For each direction, the first that can go that way."""

    @property
    def elements(self) -> list[Part]:
        return [part for part in self.parts if part.tag]

    @property
    def asks_for_login(self) -> bool:
        return any(
            part.type == "password" or "username webauthn" in part.hints for part in self.parts
        )

    def shape(self) -> object:
        """While this stays the same, the numbers mean what they meant."""
        return self.url, [(part.tag, part.type, part.text, part.href) for part in self.elements]

    def text(self) -> str:
        return "\n".join(self._lines())[:MAX_CHARACTERS]

    async def element(self, number: int) -> tuple[Part, ElementHandle]:
        if 1 <= number <= len(self._places):
            listing, place = self._places[number - 1]
            handle = await listing.evaluate_handle("(own, place) => own.elements[place]", place)
            if element := handle.as_element():
                return self.elements[number - 1], element
        raise Problem(f"there is no element {number}")

    async def scroll(self, pages: int) -> None:
        """A little less than a page, so that no line is cut in both."""
        if pages not in self._scrollers:
            raise Problem("the page ends here")
        listing, place = self._scrollers[pages]
        script = """({scrollers}, [place, n]) => scrollers[place].scrollBy(
            {top: n * 0.9 * scrollers[place].clientHeight, behavior: 'instant'})"""
        await listing.evaluate(script, [place, pages])

    async def add(self, frame: Frame, left: float, top: float) -> None:
        listing = await frame.evaluate_handle(_SCRIPT)
        try:
            seen = msgspec.convert(await listing.evaluate("own => own.seen"), _Seen)
        except msgspec.ValidationError:
            raise Problem("the page cannot be read") from None
        self.title = self.title or seen.title
        for place, (above, below) in enumerate(seen.ways):
            self.above, self.below = self.above + above, self.below + below
            for direction, room in (-1, above), (1, below):
                if room > 1:
                    self._scrollers.setdefault(direction, (listing, place))
        for place, part in enumerate(part for part in seen.parts if part.tag):
            part.box = part.box[0] + left, part.box[1] + top, part.box[2] + left, part.box[3] + top
            self._places.append((listing, place))
        self.parts += seen.parts

    def _lines(self) -> Iterator[str]:
        number = 0
        for part in self.parts:
            line = part.text
            if part.tag:
                number += 1
                value = f"= {part.value}" * bool(part.value and not part.is_secret)
                more = part.type, part.text, value, " | ".join(part.options), part.href[:100]
                line = f"[{number}] {part.tag} {' '.join(filter(None, more))}"
            yield "\t" * min(part.depth, 8) + line


async def look(page: Page, allows: Callable[[str], bool]) -> Sight:
    """The browser's own pages, such as a security warning, show nothing and so cannot be used."""
    sight = Sight(page.url)
    if not page.url.startswith("http"):
        return sight
    await sight.add(page.main_frame, 0, 0)
    height = (page.viewport_size or {"height": 0})["height"]
    frames = [own for own in page.frames[1:] if own.url == "about:srcdoc" or allows(own.url)]
    for frame in frames[:MAX_FRAMES]:
        box = await (await frame.frame_element()).bounding_box()
        if box and box["height"] > 1 and -box["height"] < box["y"] < height:
            await sight.add(frame, box["x"], box["y"])
    return sight


async def picture_of(page: Page, sight: Sight) -> bytes:
    from PIL import Image, ImageDraw

    image = Image.open(io.BytesIO(await page.screenshot(type="jpeg")))
    draw = ImageDraw.Draw(image)
    for number, part in enumerate(sight.elements, 1):
        left, top, right, bottom = part.box
        draw.rectangle((left, top, max(left, right), max(top, bottom)), outline="red", width=2)
        draw.text(
            (right, top),
            str(number),
            "white",
            anchor="rt",
            font_size=18,
            stroke_width=3,
            stroke_fill="red",
        )
    image.save(jpeg := io.BytesIO(), "JPEG", quality=70)
    return jpeg.getvalue()
