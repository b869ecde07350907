import io
import json
import time

import pytest

from deskstream.infra.settings import Settings
from deskstream.streams.importers.jsonl import Importer
from deskstream.streams.privacy import Privacy
from deskstream.streams.redaction import redact
from tests.support.events import screen

# Built from parts, so that no scanner takes this file for a leak.
NOISE = "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8cF0hJ2lN4"
SECRETS = [
    ("key {} here", "AKIA" + "Q7RSTUVWXY234567"),
    ("{}", "ghp_" + NOISE),
    ("密钥{}请保存", "sk-" + "proj-" + NOISE),
    ("{}", "sk-" + "abcdefghij0123456789abcdefghij"),
    ("{}", "xoxb-" + "1234567890-abcdefghijkl"),
    ("cookie {}", "eyJ" + "hbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.abc"),
    ("Authorization: Bearer {}", "abcdefghijklmnopqrstuvwxyz"),
    ("export DB_PASSWORD={}", "hunter2"),
    ("AWS_SECRET_ACCESS_KEY = {}", "plainvalue"),
    ('"api_key": {},', '"two words"'),
    ("my password is {}", "tr0ub4dor"),
    ("mysql --password {} db", "tr0ub4dor"),
    ("密码：{}", "abc12345"),
    ("postgres://me:{}@db/prod", "p@ss"),
    ("https://example.org/cb?code={}&x=1", "a1b2c3d4"),
    ("https://example.org/?access_token={}&x=1", "a1b2c3d4"),
    ("card {} exp", "4111 1111 1111 1111"),
    ("卡号{}。", "4111111111111111"),
    ("{}", "3782-822463-10005"),
    ("SSN {}", "123-45-6789"),
    ("身份证{}", "11010519491231002X"),
    ("IBAN {}", "DE89 3704 0044 0532 0130 00"),
    ("value {}", NOISE),
    ("password: {}", "Tr0ub4dor&3xyz"),
    ("password:\t{}", "hunter22"),
    ("'password' => {},", "'S3cretPw'"),
    ("password: {}", '"S3cret'),
    ("password: str = {}", "'S3cretPw'"),
    ("<password>{}</password>", "S3cretPw"),
    ("DB_PASS={}", "S3cretPw"),
    ("MAPS_KEY={}", "0123456789abcdef"),
    ("curl -u admin:{} x", "S3cretPw"),
    ("Cookie: sessionid={}", "abcdef123456"),
    ("2027 {}", "4111 1111 1111 1111"),
]


@pytest.mark.parametrize(("line", "secret"), SECRETS)
def test_secrets_are_removed_and_the_rest_is_kept(line, secret):
    cleaned = redact(line.format(secret))
    assert cleaned == line.format("[redacted]")
    assert redact(cleaned) == cleaned


def test_a_private_key_goes_whole_and_the_lines_stay():
    begin, end = (f"-----{word} RSA PRIVATE KEY-----" for word in ("BEGIN", "END"))
    assert (
        redact(f"{begin}\n{'A' * 64}\nAQAB==\n{end}") == f"{begin}\n[redacted]\n[redacted]\n{end}"
    )


@pytest.mark.parametrize(
    "text",
    [
        "invoice.py - billing - Visual Studio Code",
        "commit 4f2a9c1d8e7b6a5f4e3d2c1b0a9f8e7d6c5b4a39",
        "src/main/java/com/Example2/BillingServiceFactory.java",
        "Order 4111 1111 1111 1112 at 2026-03-02 09:00:00.123456",
        "task-runner-for-the-nightly-billing-job",
        "Reset your password - Help Centre",
        "123e4567-e89b-12d3-a456-426614174000",
        "明天下午两点在新主楼B座512开组会",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    "unit", ["a", "1", "1111 ", "token_", "://a:", "sk-", "eyJ", "pwd=x ", "A1b"]
)
def test_no_line_of_the_greatest_size_runs_long(unit):
    began = time.process_time()
    redact(unit * (256_000 // len(unit)))
    assert time.process_time() - began < 5


@pytest.mark.parametrize(
    ("app", "title"),
    [
        ("KeePassXC", "Work.kdbx"),
        ("1Password.exe", "Bank"),
        ("org.gnome.World.Secrets", "Safe"),
        ("firefox", "Bank — Mozilla Firefox Private Browsing"),
        ("firefox", "银行 — Mozilla Firefox 隐私浏览"),
        ("msedge.exe", "Bank - [InPrivate] - Microsoft Edge"),
        ("Google Chrome", "Bank - Google Chrome (Incognito)"),
        ("Google-chrome", "Vaults | Bitwarden Web vault - Google Chrome"),
        ("firefox", "Banca — Mozilla Firefox Navigazione anonima"),
        ("firefox-esr", "Банк — Приватный просмотр Mozilla Firefox"),
        ("Slack", "Project FALCON"),
    ],
)
def test_excluded_windows_keep_no_name(app, title):
    assert Privacy(["falcon"]).window(app, title, "https://bank.example") == ("Private", "", "")


def test_an_excluded_screen_is_imported_with_no_picture_or_description(tmp_path):
    seen = [screen(0, "x", title="Diary"), screen(1, "x", "Signal"), screen(2, "x")]
    more = {"type": "frame", "jpeg": "AAAA"}, {"type": "interpreted", "model": "m"}
    lines = [seen[0], *(one | {"made": one["at"]} | own for own in more for one in seen)]
    importer = Importer(Settings(home=tmp_path, exclude=["title:diary", "app:signal"]), "me")
    kept = importer.read(io.BytesIO("\n".join(map(json.dumps, lines)).encode()), "export")
    assert [event.at.minute for event in kept] == [2, 2]


def test_work_that_only_mentions_a_vault_is_recorded():
    assert Privacy().window("Code", "keepass_import.py") == ("Code", "keepass_import.py", "")


def test_ordinary_windows_keep_their_names_within_the_limit():
    page = "Tips for Mozilla Firefox — Mozilla Firefox"
    assert Privacy().window("firefox", page)[1] == page
    assert Privacy().window("Beekeeper Studio", "db")[1] == "db"
    assert len(Privacy().window("Code", "token=abc " * 800)[1]) == 8192
