"""Pages with controls, as Chromium draws them."""

import io
from functools import cache

from msgspec import to_builtins

from deskstream.app.images import screen_of
from deskstream.streams.capture.reading.ocr import Ocr
from tests.support.events import screen

STYLE = """<style>
body { font: 15px "DejaVu Sans", "Noto Sans CJK SC"; margin: 30px; background: %s; color: %s }
input, button { font: inherit; padding: 6px 12px; margin: 4px 8px 12px 0; border-radius: 5px }
input { border: 1px solid #888; background: none; color: inherit; width: 240px }
button { border: 0; background: #2a62c9; color: white } td { border: 1px solid #888; padding: 6px }
dialog { padding: 20px; width: 340px; border: 1px solid #888 } table { border-collapse: collapse }
</style>"""
SIGN_IN = """<h2>Welcome back</h2>Email address<br><input value="ada@example.com"><br>
Password<br><input type=password><br><button>Sign in</button><button>Cancel</button>"""
ORDER = """<h2>收货信息</h2>姓名：<input><br>
城市：<input value="长沙"><br><button>提交订单</button>"""
TABLE = "<table>" + "<tr><td>Widget<td>Blue<td>Shipped today" * 9 + "</table>"
ARTICLE = "".join(
    f"<p>Paragraph {n} explains how tides follow the moon's pull.</p>" for n in range(12)
)
ERROR = """<dialog id=box><b>Could not save the file</b><p>The disk is full.</p>
<button>Try again</button></dialog>
<script>box.showModal(), document.activeElement.blur()</script>"""


def shot(browser, html, dark=False, scale=1, **options):
    page = browser.new_page(viewport={"width": 900, "height": 560}, device_scale_factor=scale)
    page.set_content(STYLE % (("#222", "#eee") if dark else ("white", "black")) + html)
    image = page.screenshot(**options)
    page.close()
    return image


@cache
def _ocr():
    return Ocr()


def read(image):
    return screen_of(io.BytesIO(image), _ocr())


def event_of(image, minutes, title, app="firefox", **more):
    seen = to_builtins(read(image))
    return seen | screen(minutes, seen["text"], app, title, **more)
