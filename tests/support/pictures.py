"""Text drawn as a screen would show it."""

from PIL import Image, ImageDraw, ImageFont

FONT = "NotoSansCJK-Regular.ttc"


def rendered(placed, scale=1.0, dark=False, size=(700, 300), ground=None):
    """`placed` is (x, y, text)."""
    size = round(size[0] * scale), round(size[1] * scale)
    image = ground or Image.new("RGB", size, "#202020" if dark else "white")
    font = ImageFont.truetype(FONT, round(15 * scale))
    for x, y, text in placed:
        ImageDraw.Draw(image).text((x * scale, y * scale), text, "#eee" if dark else "black", font)
    return image
