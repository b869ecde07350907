"""Search by words, meaning and looks: through the API, the command and the page."""

import io
import json
import random
from datetime import timedelta
from unittest.mock import patch

import pytest
from PIL import Image
from playwright.sync_api import expect

from deskstream.app.search import nearest as nearest_module
from deskstream.app.search.hits import distinct
from deskstream.app.search.scope import Scope
from deskstream.app.search.words import by_words
from deskstream.infra import embedding
from deskstream.schemas.search import SearchRequest
from tests.support import forms
from tests.support.browser import api_of, page_of, visit
from tests.support.cli import Deskstream, eventually
from tests.support.embedding import installed_models
from tests.support.events import MONDAY, TASKS, at, chat, focus, screen
from tests.support.stored_text import holders_of

TUESDAY = {"base": MONDAY + timedelta(days=1)}
SCREENS = [
    *(screen(n / 2, f"def render_invoice(total):\nclock {n}") for n in range(120)),
    screen(70, "$ pip install pandas\nOSError: No space left on device", "Gnome-terminal", "~"),
    chat(80, "小林，合同下个月到期了\n续签的话每月加三\n百，五千八", timezone="UTC"),
    screen(90, "See https://wiki.example.com/a?b=1 for getUserName", "firefox", "Résumé tips"),
    screen(100, "it's 100% <b>true</b> \\ C++ Привет", "Slack", "<i>odd</i>"),
    screen(
        110, "ＰＤＦ版：don’t 3月5日\nバックア\nップ ❤️ Straße", "Mail", "Memo", url="x.org/季报/q17"
    ),
    screen(1, "the invoice is attached\nits total is wrong", "Slack", "finance", **TUESDAY),
    screen(5, "invoice total of the other person", user="other"),
]


@pytest.fixture(scope="module")
def up(tmp_path_factory, browser):
    machine = Deskstream(tmp_path_factory.mktemp("search") / "home")
    machine.set(models=installed_models())
    pages = {"Tides": forms.ARTICLE, "Log in": forms.SIGN_IN, "Stock": forms.TABLE + forms.ERROR}
    frames = [
        forms.event_of(forms.shot(browser, html), 200 + 30 * n, title)
        for n, (title, html) in enumerate(pages.items())
    ]
    with machine.running("open", "Serving"), api_of(machine) as machine.api:
        machine.run("tasks", "import", machine.file("tasks.yaml", TASKS))
        machine.ingest(
            [focus(0, 60), focus(0, 2, "Slack", "finance", **TUESDAY), *SCREENS, *frames]
        )
        eventually(
            lambda: machine.api.post("search", json={"query": "x"}).json()["meaning"] == "on"
        )
        yield machine


def hits(up, query="", **more):
    answer = up.api.post("search", json={"query": query, **more})
    assert answer.status_code == 200, answer.text
    return answer.json()["hits"]


@pytest.mark.parametrize(
    ("query", "titles"),
    [
        ("RENDER_INVOICE", ["invoice.py - billing"]),
        ("invoice_render", []),
        ("invoice total", ["invoice.py - billing", "finance"]),
        ('"total is wrong"', ["finance"]),
        ('"wrong total"', []),
        ("合同", ["Lab"]),
        ("每月加三百", ["Lab"]),
        ("同合", []),
        ("续 到期", ["Lab"]),
        ("wiki.example.com/a?b=1", ["Résumé tips"]),
        ("username", ["Résumé tips"]),
        ("RÉSUMÉ", ["Résumé tips"]),
        ("привет c++", ["<i>odd</i>"]),
        ("it's 100% \\", ["<i>odd</i>"]),
        ("%", ["<i>odd</i>"]),
        ("person", []),
        ("resume ＧＥＴｕｓｅｒｎａｍｅ", ["Résumé tips"]),
        ("re\u0301sume\u0301: (tips) 'see'", ["Résumé tips"]),
        ("“total is wrong”", ["finance"]),
        ("「合同」：续签,到期", ["Lab"]),
        ("pdf版 don't STRASSE ❤", ["Memo"]),
        ("バックアップ 季报 memo", ["Memo"]),
        ("季报pdf", ["Memo"]),
        ('"季报pdf"', []),
        ("パック", []),
        ("月日", []),
    ],
)
def test_exact_words(up, query, titles):
    assert [hit["title"] for hit in hits(up, query, mode="words")] == titles


@pytest.mark.parametrize(
    ("query", "snippet", "marks"),
    [
        ("q17", "x.org/季报/q17", ["q17"]),
        ("resume", "Résumé tips", ["Résumé"]),
        ("total is wrong", "its total is wrong", ["total is wrong"]),
        ("加三百", "续签的话每月加三 百，五千八", ["加三 百", "加三", "百"]),
    ],
)
def test_a_hit_shows_what_matched(up, query, snippet, marks):
    (hit,) = hits(up, query, mode="words")
    assert (hit["snippet"], hit["marks"]) == (snippet, marks)


def test_quotes_turn_meaning_off_unless_it_is_asked_for(up):
    assert not hits(up, "“a bill is enclosed”") and hits(up, '"a bill is enclosed"', mode="meaning")


def test_a_line_that_keeps_coming_back_hides_no_older_hit(store, stages):
    stages.deliver([screen(20 * n, "quota: 5" if n else "quota raised") for n in range(7)])
    scope = Scope(store, stages.user, SearchRequest(), "UTC")
    found = distinct(by_words(scope, ["quota"], 2), 2)
    assert [(hit.snippet, hit.at) for hit in found] == [
        ("quota: 5", at(20)),
        ("quota raised", at(0)),
    ]


def test_exact_search_uses_both_text_indexes(store, stages):
    stages.deliver([screen(0, "合同 résumé")])
    with patch.object(store, "rows", wraps=store.rows) as rows:
        by_words(Scope(store, stages.user, SearchRequest(), "UTC"), ["合同", "resume"], 1)
    _, sql, values = next(call.args for call in rows.mock_calls if "hasAllTokens" in call.args[1])
    plan = store.raw(f"EXPLAIN indexes = 1 {sql}", values, "TSV")
    assert b"Name: by_word" in plan and b"Name: by_pair" in plan


def test_a_screen_that_stayed_for_an_hour_is_one_hit(up):
    (hit,) = up.lines("search", "render_invoice", "--mode", "words", "--format", "jsonl")
    assert (hit["at"], hit["until"]) == ("2026-03-02T09:00:00Z", "2026-03-02T09:59:30Z")
    assert (hit["app"], hit["snippet"]) == ("Code", "def render_invoice(total):")
    assert "2026-03-02 09:00 – 09:59  Code" in up.run("search", "render_invoice").stdout


@pytest.mark.parametrize("mode", ["words", "meaning"])
def test_filters(up, mode):
    for fields, app in (
        ({"start": "2026-03-03"}, "Slack"),
        ({"end": "2026-03-02 09:30"}, "Code"),
        ({"app": "code"}, "Code"),
        ({"title": "FINANCE"}, "Slack"),
        ({"task": "billing rewrite"}, "Code"),
        ({"task": "沟通"}, "Slack"),
    ):
        assert {hit["app"] for hit in hits(up, "invoice total", mode=mode, **fields)} == {app}


def test_meaning_crosses_languages_and_stays_with_its_owner(up):
    assert hits(up, "磁盘满了装不上")[0]["app"] in ("Gnome-terminal", "firefox")
    assert hits(up, "renewing the contract costs more")[0]["title"] == "Lab"
    assert "other person" not in json.dumps(hits(up, "invoice total of the other person"))
    assert [hit["snippet"] for hit in hits(up, "a receipt", user="other")] == [SCREENS[-1]["text"]]


def test_a_revised_frame_gets_no_second_vector(up):
    seen = screen(0, "a sketch of the new logo, in blue", user="painter")
    said = seen | {"type": "interpreted", "made": at(2).isoformat(), "model": "m", "intent": "draw"}
    asked = {"query": "a drawing", "user": "painter"}
    for event in seen, said:
        up.ingest([event])
        eventually(lambda: up.api.post("search", json=asked).json()["meaning"] == "on")
    counted = "SELECT count() FROM passage_vectors WHERE user = 'painter'"
    assert (
        up.value(counted) == 1
        and up.value("SELECT method FROM scenes WHERE user = 'painter'") == "model"
    )


def test_bad_searches_name_the_cause(up):
    for fields, cause in (
        ({}, "give words"),
        ({"query": "x" * 501}, "500 characters"),
        ({"query": " ".join(map(str, range(21)))}, "20 words"),
        ({"query": "x", "task": "Typo"}, "no time is counted"),
        ({"query": "x", "start": "soon"}, "soon"),
        ({"frame_vector": [1, 2]}, "384 numbers"),
    ):
        assert cause in up.api.post("search", json=fields).json()["error"]


def test_an_image_finds_its_screen_and_a_region_its_like(up, browser):
    smaller = forms.shot(browser, forms.SIGN_IN, dark=True, scale=1.5, type="jpeg", quality=70)
    (hit, *_) = up.lines("search", "--image", up.file("a.jpg", smaller), "--format", "jsonl")
    assert (hit["title"], hit["match"]) == ("Log in", "image")

    elsewhere = forms.shot(browser, forms.ARTICLE + forms.ERROR)
    box = next(shape.box for shape in forms.read(elsewhere).shapes if shape.type == "dialog")
    Image.open(io.BytesIO(elsewhere)).crop(box).save(cut := io.BytesIO(), "PNG")
    for image, region in (elsewhere, ",".join(map(str, box))), (cut.getvalue(), ""):
        vectors = up.api.post("search/vectors", params={"region": region}, content=image).json()
        (hit, *_) = hits(up, **vectors)
        assert (hit["title"], hit["match"]) == ("Stock", "region")
        assert hit["snippet"] == "Could not save the file" or not region


def test_bad_images_are_refused(up):
    def saved(image, kind):
        image.save(file := io.BytesIO(), kind)
        return file.getvalue()

    whole = saved(Image.effect_noise((300, 300), 50), "PNG")
    for content, region, cause in (
        (whole[: len(whole) // 2], "", "not a whole image"),
        (saved(Image.new("RGB", (20, 20)), "PDF"), "", "use PNG, JPEG"),
        (saved(Image.new("RGB", (20, 20)), "PPM"), "", "use PNG, JPEG"),
        (saved(Image.new("1", (20_000, 20_000)), "PNG"), "", "over the limit"),
        (saved(Image.new("RGB", (200, 200)), "PNG"), "", "no text, control or picture"),
        (whole, "1,2,3", "LEFT,TOP,RIGHT,BOTTOM"),
    ):
        answer = up.api.post("search/vectors", params={"region": region}, content=content)
        assert cause in answer.json()["error"]
    assert (
        "b.png: not a whole" in up.run("search", "--image", up.file("b.png", "x"), status=1).stderr
    )


def test_on_the_page_a_hit_opens_its_frame_with_the_match_marked(up, browser):
    with page_of(browser, up) as page:
        visit(page, "search")
        page.get_by_role("searchbox").fill("disk is full")
        page.keyboard.press("Enter")
        page.locator(".hits .row", has_text="Stock").click()
        expect(page.locator(".drawn .match")).to_have_text("The disk is full.")
        expect(page.locator("dialog")).to_contain_text("error dialog")
        page.set_viewport_size({"width": 390, "height": 800})
        assert page.locator("dialog").evaluate("box => box.scrollWidth <= box.clientWidth")
        page.locator(".button-region").click()
        expect(page.locator(".hits .row").first).to_contain_text("similar region 100%Stock")

        page.locator("[type=file]").set_input_files(
            up.file("t.png", forms.shot(browser, forms.ARTICLE))
        )
        expect(page.locator(".hits .row").first).to_contain_text("Tides")
        page.get_by_role("searchbox").fill("attached")
        page.keyboard.press("Enter")
        page.locator(".hits .row", has_text="finance").click()
        expect(page.locator("dialog mark")).to_have_text("attached")
        page.get_by_role("link", name="Show in the day").click()
        expect(page.locator(".inspector pre")).to_contain_text("its total is wrong")


def test_forget_removes_scenes_and_vectors(up, browser):
    gone = forms.event_of(forms.shot(browser, forms.ORDER), 400, "zebrafish order", "Falkon")
    up.ingest([gone])
    eventually(lambda: hits(up, "shipping address form", app="Falkon", mode="meaning"))
    assert {"stored_scenes", "frame_vectors", "passage_vectors"} <= holders_of("zebrafish", up.home)
    up.run("forget", "--app", "falkon", "--yes")
    assert not holders_of("zebrafish", up.home) and not hits(up, "收货", app="Falkon")
    assert hits(up, "tides", mode="words")


def test_words_are_found_with_no_model_or_a_damaged_one(deskstream):
    deskstream.ingest(SCREENS[-3:])
    assert "finance" in deskstream.run("search", "attached").stdout
    assert "--setup" in deskstream.run("search", "a bill").stderr

    (folder := deskstream.home / "no-models" / embedding.model_folder().name).mkdir(parents=True)
    for name in embedding.GRAPH, embedding.WORDS, embedding.TOKENIZER, embedding.CHECKSUM:
        (folder / name).write_text("cut short")
    done = deskstream.run("search", "attached")
    assert "finance" in done.stdout and "damaged" in done.stderr


def test_the_index_and_a_filter_give_the_true_nearest(store, stages, monkeypatch):
    chance, user = random.Random(0), stages.user
    vectors = [[chance.gauss(0, 1) for _ in range(384)] for _ in range(1500)]
    rows = [
        {"user": user, "id": str(n), "timestamp": "2026-03-02 09:00:00", "vector": vector}
        | {"application_name": "rare" if n % 100 == 0 else "usual"}
        for n, vector in enumerate(vectors)
    ]
    store.insert("passage_vectors", rows)

    def found(app, exact_up_to):
        monkeypatch.setattr(nearest_module, "EXACT_UP_TO", exact_up_to)
        scope = Scope(store, user, SearchRequest(app=app), "UTC")
        return [
            near.id for near in nearest_module.nearest(scope, "passage_vectors", vectors[7], 15)
        ]

    assert found("rare", 0) == found("rare", 10**6)
    assert (
        found("usual", 0)[0] == "7" and len({*found("usual", 0)} & {*found("usual", 10**6)}) >= 13
    )
    wanted = f"cosineDistance(vector, {vectors[7]})"
    plan = f"EXPLAIN indexes = 1 SELECT id FROM passage_vectors ORDER BY {wanted} LIMIT 9"
    assert b"vector_similarity" in store.raw(plan, None, "TSV")
