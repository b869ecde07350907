import random
import subprocess
import sys
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bench.redaction import leaks, ordinary, secrets
from deskstream.streams.redaction import MARK, library, redact

# Built from parts, so that no scanner takes this file for a leak.
MIXED = "aB3dE5gH7jK9" + "mN1pQ2sT4vW6" + "yZ8cF0hJ2lN4"
HEX = "4f2a9c1d8e7b6a5f" + "4e3d2c1b0a9f8e7d"
UPPER = "Q7RSTUVW" + "XY234567"
TYPED = "Tr0ub" + "4dor!"


@pytest.mark.parametrize(
    ("read", "kept"),
    [
        (f"AK1A{UPPER}", "#"),
        (f"AKlA{UPPER} ok", "# ok"),
        (f"AKA{UPPER}", "#"),
        (f"AKIA{UPPER[:6]} {UPPER[6:]}", "#"),
        (f"d0p_vl_{HEX}{HEX}", "#"),
        (f"shpat {HEX}", "#"),
        (f"shpat{HEX}", "#"),
        (f"shppat_{HEX}", "#"),
        (f"shat_{HEX}", "#"),
        (f"use ghp {MIXED[:9]} {MIXED[9:30]} {MIXED[30:]} for staging", "use # for staging"),
        (f"sk-{HEX[:5]} {HEX[5:]}", "#"),
        (f"sk－{HEX}", "#"),
        (f"passw0rd: {TYPED}", "passw0rd: #"),
        (f"pasword={TYPED}", "pasword=#"),
        (f"passsword＝{TYPED}", "passsword＝#"),
        (f"MAPS AP1 KEY={HEX}", "MAPS AP1 KEY=#"),
        (f"token: {HEX[:12]} {HEX[12:]} is new", "token: # is new"),
        (f"Password {TYPED}", "Password #"),
        (f"postgres：//me：{TYPED}＠db", "postgres：//me：#＠db"),
        ("4111 1l11 1111 111I", "#"),
        ("4111 11 11 1111 1111", "#"),
        ("Card number 4111 1111 111 1111", "Card number #"),
        (f"see ghp_{MIXED[:4]}\n  {MIXED[4:]} now", "see #\n  # now"),
        (f"ghp_{MIXED[:28]}\n{MIXED[28:]}\nDone", "#\n#\nDone"),
        (f"sk-{HEX[:10]}\n{HEX[10:20]}\n{HEX[20:]}", "#\n#\n#"),
        ("4111 1111\n1111 1111", "#\n#"),
        (f"Password\n{TYPED}\nSign in", "Password\n#\nSign in"),
        ("Password *\nsunshine", "Password *\n#"),
        (f"密码：\n{TYPED}", "密码：\n#"),
        (f"API key\n{HEX}", "API key\n#"),
        (f"TOKEN={HEX}\nS3_BUCKET=logs", "TOKEN=#\nS3_BUCKET=logs"),
        (f"AKC{MIXED[:12]}", "#"),
    ],
)
def test_a_slip_does_not_save_a_secret(read, kept):
    assert redact(read) == kept.replace("#", MARK) == redact(redact(read))


@pytest.mark.parametrize(
    "text",
    [
        "Password\nForgot password?",
        "密码\n忘记密码",
        "if token:\n    return parse(token)",
        "token = next(tokens)",
        "def connect(password=None):",
        "sorted(rows, key=itemgetter(1))",
        "4f2a9c1 Rotate secrets\n8e7b6a5 Fix x86_64",
        f"skipped {HEX}",
        f"trace_id={HEX}\n{HEX}",
        "pod api-7d4b9c8f6d-x2k9p is up",
        "XMLHttpRequestEventTarget.getElementsByTagNameNS",
    ],
)
def test_what_only_resembles_a_secret_stays(text):
    assert redact(text) == text


def test_few_generated_secrets_leak_and_few_ordinary_lines_change():
    cases = list(secrets(random.Random(3), 9))
    assert sum(leaks(case["secret"], redact(case["shown"])) for case in cases) < len(cases) / 50
    lines = [line for kind in ordinary(random.Random(3), 200).values() for line in kind]
    assert sum(redact(line) != line for line in lines) < len(lines) / 100


PIECES = [MIXED, MIXED[:7], HEX, HEX[:9], TYPED, MARK, "password", "密码", "sk-", "4111 1111"]


@settings(max_examples=300, deadline=None)
@given(
    st.lists(st.sampled_from([*PIECES, *" \n\n:=\"'/@&：", "://", "\ud800"]) | st.text(max_size=3))
)
def test_lines_are_kept_and_a_second_pass_changes_nothing(pieces):
    cleaned = redact(text := "".join(pieces))
    assert cleaned.count("\n") == text.count("\n") and redact(cleaned) == cleaned


@pytest.mark.parametrize(
    "unit",
    [MARK, f"{MARK} aB3", "aB3dE5gH7 ", "key ", "password\n", "4f2a9c1d ", "artif1X", "-u a"],
)
def test_no_text_of_the_greatest_size_runs_long(unit):
    began = time.process_time()
    redact(unit * (256_000 // len(unit)))
    assert time.process_time() - began < 5


def test_the_library_still_offers_its_patterns():
    assert len(library.patterns()) >= 20


def test_importing_loads_no_rules():
    code = (
        "import sys, deskstream.streams.privacy;"
        "sys.exit(any('detect_secrets' in name or 'redaction.' in name for name in sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
