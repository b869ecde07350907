"""The reader, on rendered text."""

import io
import time

import numpy as np
import pytest
from PIL import Image, ImageDraw

from deskstream.streams.capture.reading import ocr as reading
from deskstream.streams.capture.reading.finder import find_text
from deskstream.streams.capture.reading.ocr import Ocr
from tests.support.pictures import rendered

LINES = [
    "Invoice 20331 totals 1,100.55 euros",
    "明天下午两点在新主楼B座512开组会",
    "def total(items): return 0",
]


@pytest.fixture(scope="module")
def ocr():
    return Ocr()


def page(lines=LINES, top=20, **how):
    return rendered([(20, top + 26 * n, text) for n, text in enumerate(lines)], **how)


def texts(ocr, image):
    return [line.text for line in ocr.read(np.asarray(image))]


@pytest.mark.parametrize("dark", [False, True])
@pytest.mark.parametrize("scale", [1, 1.25, 2])
def test_both_languages_in_order_with_their_boxes(ocr, scale, dark):
    lines = ocr.read(np.asarray(page(scale=scale, dark=dark)))
    assert [line.text for line in lines] == LINES
    for number, (_, (left, top, _, bottom)) in enumerate(lines):
        assert abs(left / scale - 20) < 4
        assert 20 + 26 * number <= top / scale < bottom / scale <= 20 + 26 * (number + 1)


def test_only_new_pixels_are_recognised_and_the_cache_is_bounded(ocr, monkeypatch):
    calls, read = [], ocr._recogniser.read
    monkeypatch.setattr(ocr._recogniser, "read", lambda line: calls.append(1) or read(line))
    monkeypatch.setattr(reading, "KEPT_LINES", 4)
    ocr.forget()
    texts(ocr, page())
    assert texts(ocr, page(top=57)) == LINES and len(calls) == 3, "scrolled"
    changed = [LINES[0].replace("55", "56"), *LINES[1:]]
    assert texts(ocr, page(changed)) == changed and len(calls) == 4
    texts(ocr, page([f"line {n}" for n in range(9)]))
    assert len(ocr._known) == 4


def test_a_table_goes_by_rows_and_a_sidebar_comes_whole(ocr):
    cells = [(20 + 200 * c, 20 + 30 * r, f"row{r} cell{c}") for r in range(1, 6) for c in (1, 2)]
    table = rendered(cells)
    for x in 215, 415, 615:
        ImageDraw.Draw(table).line((x, 45, x, 200), "gray")
    assert texts(ocr, table) == [text for *_, text in cells]

    side = [(10, 20 + 37 * n, f"channel {n}") for n in range(2, 7)]
    main = [(200, 12 + 24 * n, f"message number {n} of the day") for n in range(2, 10)]
    assert texts(ocr, rendered([*side, *main])) == [text for *_, text in (*side, *main)]


def test_a_line_across_4k_and_text_over_a_picture(ocr):
    long = " ".join(f"word number {n} follows" for n in range(2, 22))
    assert texts(ocr, rendered([(5, 1000, long)], size=(3840, 2160))) == [long]
    noise = np.random.default_rng(0).integers(0, 140, (20, 40, 3), np.uint8)
    ground = Image.fromarray(noise).resize((700, 300), Image.Resampling.BICUBIC)
    assert texts(ocr, page(dark=True, ground=ground)) == LINES


def test_read_gives_the_same_text_however_the_image_was_saved(deskstream):
    image, files = page([*LINES, "password: narwhal99"], scale=1.5), []
    clear = Image.new("RGBA", image.size)
    clear.putalpha(image.convert("L").point(lambda value: 255 - value))
    deep = Image.fromarray(np.asarray(image.convert("L")).astype(np.uint16) * 257)
    for name, saved in (
        *((f"屏 幕.{kind}", image) for kind in ("png", "jpeg", "webp", "bmp", "gif", "tiff")),
        ("clear.png", clear),
        ("deep.png", deep),
        ("print.jpg", image.convert("CMYK")),
    ):
        files.append(deskstream.home / name)
        saved.save(files[-1], quality=90)
    results = deskstream.lines("read", *files)
    assert [result["text"].split("\n") for result in results] == [
        [*LINES, "password: [redacted]"]
    ] * 9
    assert "\n".join(r["ocr_text"] for r in results[0]["region_instances"]).split("\n")[:3] == LINES

    Image.new("RGB", (1, 1)).save(dot := io.BytesIO(), "png")
    bad = {"cut.png": files[0].read_bytes()[:900], "empty.png": b"", "dot.png": dot.getvalue()}
    done = deskstream.run(
        "read", *(deskstream.file(*item) for item in bad.items()), "gone", status=1
    )
    assert done.stderr.count("not a whole image") == 2 and "No such file" in done.stderr
    assert '"text":""' in done.stdout


def test_a_dotted_ground_takes_little_time():
    dots = np.zeros((2160, 3840), np.uint8)
    dots[:120:2, ::10] = 255
    began = time.process_time()
    assert not find_text(dots) and time.process_time() - began < 5
