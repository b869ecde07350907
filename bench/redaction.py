"""Renders fake secrets and ordinary text, reads them by OCR, and scores redaction.

Usage: python -m bench.redaction [--seed 4] [--each 12] [--readings FILE] [--misses]

The rules were tuned on seeds 1 and 2. Secrets are made at run time, so no scanner finds one.
"""

import argparse
import base64
import json
import random
import re
import string
import sysconfig
import time
import uuid
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from deskstream.streams.redaction import library, redact

LEAK = 8
FONTS = Path("/usr/share/fonts")
LATIN = ("truetype/dejavu/DejaVuSans.ttf", "truetype/dejavu/DejaVuSansMono.ttf")
CJK = "opentype/noto/NotoSansCJK-Regular.ttc"
THEMES = (("white", "#202020"), ("#1e1e1e", "#d4d4d4"))
ROWS = 8

ALNUM = string.ascii_letters + string.digits
URLSAFE, BASE64, HEX = ALNUM + "-_", ALNUM + "+/", "0123456789abcdef"
BASE32, DIGITS, TYPED = string.ascii_uppercase + "234567", string.digits, ALNUM + "!@#$%*"
# What stands before the random part, its alphabet and length, and what follows.
KEYS = {
    "aws id": ("AKIA", BASE32, 16, ""),
    "aws secret": ("", BASE64, 40, ""),
    "github": ("ghp_", ALNUM, 36, ""),
    "github fine-grained": ("github_pat_", ALNUM + "_", 82, ""),
    "gitlab": ("glpat-", URLSAFE, 20, ""),
    "openai": ("sk-proj-", URLSAFE, 74, ""),
    "anthropic": ("sk-ant-api03-", URLSAFE, 80, ""),
    "deepseek": ("sk-", HEX, 32, ""),
    "google": ("AIza", URLSAFE, 35, ""),
    "google oauth": ("GOCSPX-", URLSAFE, 28, ""),
    "stripe": ("sk_live_", ALNUM, 24, ""),
    "slack": ("xoxb-2048-4096-", ALNUM, 24, ""),
    "webhook": ("https://hooks.example.com/services/T01/B02/", ALNUM, 24, ""),
    "npm": ("npm_", ALNUM, 36, ""),
    "hugging face": ("hf_", string.ascii_letters, 34, ""),
    "sendgrid": ("SG.", URLSAFE, 66, ""),
    "twilio": ("SK", HEX, 32, ""),
    "mailchimp": ("", HEX, 32, "-us12"),
    "mailgun": ("key-", HEX, 32, ""),
    "shopify": ("shpat_", HEX, 32, ""),
    "digitalocean": ("dop_v1_", HEX, 64, ""),
    "databricks": ("dapi", HEX, 32, ""),
    "telegram": ("110201543:AA", URLSAFE, 33, ""),
    "square": ("sq0csp-", URLSAFE, 43, ""),
    "artifactory": ("AKC", ALNUM, 14, ""),
    "alibaba": ("LTAI", ALNUM, 20, ""),
    "tencent": ("AKID", ALNUM, 32, ""),
    "azure": ("", BASE64, 86, "=="),
    "jwt": (base64.b64encode(b'{"alg":"HS256"}').decode() + ".", URLSAFE, 60, ""),
}
LABELLED = {
    "password": ("password: ", TYPED, 12, ""),
    "environment": ("export DB_PASSWORD=", ALNUM, 14, ""),
    "hex key": ("MAPS_API_KEY=", HEX, 32, ""),
    "json": ('"client_secret": "', HEX, 32, '",'),
    "bearer": ("Authorization: Bearer ", HEX, 40, ""),
    "database url": ("postgres://app:", ALNUM, 14, "@db/prod"),
    "query": ("https://example.org/cb?access_token=", HEX, 24, "&x=1"),
    "curl": ("curl -u admin:", ALNUM, 12, " example.org"),
    "chinese password": ("数据库密码：", TYPED, 12, "，请勿外传"),
    "form": ("Password\n", TYPED, 12, ""),
    "form key": ("API key\n", HEX, 32, ""),
    "chinese form": ("登录密码\n", TYPED, 12, ""),
}
AROUND = ("{}", "use {} for staging", "$ echo {}", "新的是 {} 请保存")
PROSE = (
    "Reset your password from the account page|The token bucket refills once a second"
    "|Password\nForgot password?|The secret to a good review is a small change"
    "|Key results for Q3 are due on Friday|API key\nCreate a new one in Settings"
    "|Order 20260302-1187 ships on 4 March|Call +1 415 555 0132 before 17:30"
    "|We moved to PostgreSQL16 on x86_64 and arm64|Each reply uses about 1,200 tokens"
)
CHINESE = (
    "明天下午两点在新主楼B座512开组会|忘记密码？请联系管理员|密码\n忘记密码|本季度营收增长12.5%"
    "|请在周五前提交第3版设计文档|密钥管理服务的使用说明|订单号202603021187已发货"
    "|验证码已发送，请查收|使用Python3.11和PyTorch2训练ResNet50模型|修改密码后需要重新登录"
)


def drawn(rng: random.Random, alphabet: str, length: int) -> str:
    return "".join(rng.choices(alphabet, k=length))


def card(rng: random.Random, start: str, length: int) -> str:
    body = start + drawn(rng, DIGITS, length - len(start) - 1)
    doubled = sum(sum(divmod(2 * int(digit), 10)) for digit in body[::-2])
    return body + str(-(doubled + sum(map(int, body[-2::-2]))) % 10)


def secrets(rng: random.Random, each: int) -> Iterator[dict]:
    for turn in range(each):
        for kind, (before, alphabet, length, after) in (KEYS | LABELLED).items():
            secret = drawn(rng, alphabet, length)
            text = before + secret + after
            wrapped = turn % 3 == 2 and length >= 16
            if wrapped:
                cut = len(before) + rng.randrange(1, length)
                text = f"{text[:cut]}\n{text[cut:]}"
            text = rng.choice(AROUND).format(text) if kind in KEYS else text
            yield {"kind": kind, "secret": secret, "shown": text, "wrapped": wrapped}
        born = f"{rng.randrange(1960, 2005)}{rng.randrange(1, 13):02}{rng.randrange(1, 29):02}"
        for kind, before, secret in [
            ("card", "Paid with ", card(rng, "4", 16)),
            ("unionpay", "卡号 ", card(rng, "62", 19)),
            ("iban", "Pay to ", "DE" + drawn(rng, DIGITS, 20)),
            ("chinese id", "张三 ", f"110105{born}{drawn(rng, DIGITS, 4)}"),
        ]:
            shown = secret if kind == "chinese id" else " ".join(re.findall(".{1,4}", secret))
            yield {"kind": kind, "secret": secret, "shown": before + shown, "wrapped": False}


def library_files(rng: random.Random) -> list[Path]:
    files = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    return rng.sample(files, len(files))


def ordinary(rng: random.Random, each: int) -> dict[str, list[str]]:
    files = library_files(rng)
    code = [line for file in files for line in file.read_text("utf-8").split("\n")]
    code = [line.strip()[:100] for line in code if len(line.strip()) > 10 and line.isascii()]

    def name() -> str:
        return rng.choice(files).stem

    def log() -> str:
        what = rng.choice(
            [
                f"GET /api/v2/{name()}/{rng.randrange(10**6)} 200 {rng.randrange(900)}ms",
                f"pod {name()}-{drawn(rng, HEX, 10)}-{drawn(rng, BASE32.lower(), 5)} up",
                f"trace_id={drawn(rng, HEX, 32)} bytes={rng.randrange(10**9)}",
                f"token refreshed for user {rng.randrange(10**4)} at 0x{drawn(rng, HEX, 12)}",
            ]
        )
        return f"2026-03-02T09:{rng.randrange(60):02}:{rng.randrange(60):02}Z INFO {what}"

    makers: dict[str, Callable[[], str]] = {
        "code": lambda: rng.choice(code),
        "logs": log,
        "git hashes": lambda: rng.choice(
            [f"commit {drawn(rng, HEX, 40)}", f"{drawn(rng, HEX, 7)} Fix {name()}"]
        ),
        "uuids": lambda: f"id {uuid.UUID(int=rng.getrandbits(128), version=4)}",
        "paths": lambda: rng.choice(
            [
                f"/usr/lib/python3.11/{name()}/{name()}.py",
                f"C:\\Users\\li\\AppData\\Local\\{name().title()}\\v2\\{name()}.dll",
                f"src/main/java/com/Example2/{name().title()}{name().title()}Factory.java",
                f"/var/cache/{name()}/{drawn(rng, HEX, 40)}/index.json",
            ]
        ),
    }
    made = {kind: [make() for _ in range(each)] for kind, make in makers.items()}
    return made | {"prose": PROSE.split("|"), "chinese": CHINESE.split("|")}


def read(cases: list[dict], rng: random.Random) -> None:
    """Adds what OCR reads to each case. A few share a picture, which costs less."""
    import numpy as np
    from PIL import Image, ImageDraw, ImageFont

    from deskstream.streams.capture.reading.ocr import Ocr

    ocr = Ocr()
    cases = rng.sample(cases, len(cases))
    for first in range(0, len(cases), ROWS):
        page, size = cases[first : first + ROWS], 11 + first // ROWS % 6
        paper, ink = rng.choice(THEMES)
        image = Image.new("RGB", (1200, 4 * size * ROWS + 16), paper)
        draw, right = ImageDraw.Draw(image), 0.0
        for row, case in enumerate(page):
            face = rng.choice([*LATIN, CJK]) if case["shown"].isascii() else CJK
            font = ImageFont.truetype(FONTS / face, size)
            for number, line in enumerate(case["shown"].split("\n")):
                draw.text((12, 8 + size * (4 * row + 1.5 * number)), line, ink, font)
                right = max(right, font.getlength(line))
        lines = ocr.read(np.asarray(image)[:, : int(right) + 32, ::-1])
        for row, case in enumerate(page):
            own = (text for text, box in lines if (box[1] + box[3] - 8) // (8 * size) == row)
            case["read"] = "\n".join(own)


def leaks(secret: str, text: str) -> bool:
    """Spaces, line breaks, case and look-alike characters do not hide a leak."""
    alike = str.maketrans("01i|", "olll", " \n_-")
    secret, text = (part.lower().translate(alike) for part in (secret, text))
    return any(secret[at : at + LEAK] in text for at in range(len(secret) - LEAK + 1))


def score(cases: list[dict], clean: Callable[[str], str], misses: bool = False) -> None:
    for source in ("shown", "read"):
        total, wrong = Counter[str](), Counter[str]()
        for case in cases:
            text = case[source]
            if "secret" not in case:
                group, bad = f"changed, {case['kind']}", clean(text) != text
            elif leaks(case["secret"], text):
                group = "leaked, wrapped" if case["wrapped"] else "leaked, on one line"
                bad = leaks(case["secret"], clean(text))
            else:
                group, bad = "unreadable anyway", False
            total[group] += 1
            wrong[group] += bad
            if bad and misses:
                print(f"    {case['kind']}: {text!r} -> {clean(text)!r}")
        print(source, *(f"{key}: {wrong[key]}/{total[key]}" for key in sorted(total)), sep="\n  ")


def score_typed(rng: random.Random, clean: Callable[[str], str], misses: bool = False) -> None:
    """Without OCR, many more lines can be tried. They come in screens, as neighbours matter."""
    for kind, lines in ordinary(rng, 5000).items():
        lines = "\n".join(lines).split("\n")
        screens = ["\n".join(lines[at : at + 50]) for at in range(0, len(lines), 50)]
        after, new, known = [], 0.0, 0.0
        for screen in screens:
            began = time.process_time()
            cleaned = clean(screen)
            once = time.process_time()
            clean(screen)
            new, known = new + once - began, known + time.process_time() - once
            after += cleaned.split("\n")
        times = (seconds / len(lines) * 1e6 for seconds in (new, known))
        changed = [pair for pair in zip(lines, after, strict=True) if pair[0] != pair[1]]
        print(f"{kind}: {len(changed)}/{len(lines)} changed;", end=" ")
        print("{:.1f} µs a new line, {:.2f} a known one".format(*times))
        for pair in changed[: 12 * misses]:
            print("    {!r} -> {!r}".format(*pair))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=4)
    parser.add_argument("--each", type=int, default=12, help="secrets of each kind")
    parser.add_argument("--readings", type=Path, help="keeps what OCR read, for the next run")
    parser.add_argument("--misses", action="store_true")
    options = parser.parse_args()
    rng = random.Random(options.seed)
    if options.readings and options.readings.exists():
        cases = json.loads(options.readings.read_text())
    else:
        cases = list(secrets(rng, options.each))
        for kind, lines in ordinary(rng, 20).items():
            cases += [{"kind": kind, "shown": line} for line in lines]
        read(cases, rng)
        if options.readings:
            options.readings.write_text(json.dumps(cases))
    redact("so that loading is not timed")
    library.patterns()
    score(cases, redact, options.misses)
    score_typed(random.Random(options.seed), redact, options.misses)


if __name__ == "__main__":
    main()
