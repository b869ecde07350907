"""A shape and a colour for each state, in tones that show on light and dark panels."""

from PIL import Image, ImageDraw

SIDE = 128


def icon(state: str, size: int) -> Image.Image:
    """A disc, two bars, a warning triangle, or an empty square."""
    image = Image.new("RGBA", (SIDE, SIDE))
    draw = ImageDraw.Draw(image)
    if state == "recording":
        draw.ellipse((16, 16, 112, 112), "#e5484d")
    elif state == "paused":
        draw.rectangle((24, 16, 52, 112), "#3e8ede")
        draw.rectangle((76, 16, 104, 112), "#3e8ede")
    elif state == "unavailable":
        draw.polygon(((64, 8), (124, 116), (4, 116)), "#e8a013")
        draw.rectangle((58, 44, 70, 84), "black")
        draw.rectangle((58, 94, 70, 106), "black")
    else:
        draw.rectangle((20, 20, 108, 108), outline="#8b8d98", width=14)
    return image.resize((size, size), Image.Resampling.LANCZOS)
