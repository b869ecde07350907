"""Regions from real pixels, retrieval, and the vision model's part."""

import base64
import json

import pytest

from deskstream.agents.scenes.regions import lines_of, regions_of
from deskstream.agents.scenes.rules import state_of_controls
from deskstream.app.search.looks import by_frame, by_region
from deskstream.app.search.scope import Scope
from deskstream.schemas.search import SearchRequest
from tests.support import forms
from tests.support.events import at, chat, focus, recent_hour, screen
from tests.support.model_server import completion, prompt_of, valid_reply
from tests.support.stages import LATER, Stages
from tests.support.stored_text import holders_of

PAGE = [f"line {n} of a long page about invoices" for n in range(60)]


def page(minute, first=0, **more):
    return screen(minute, "\n".join(PAGE[first : first + 20]), **more)


def controls(seen):
    regions = {region.id: region for region in regions_of(seen)}
    return [
        (r.ui_type, r.ocr_text, r.associated_text_id and regions[r.associated_text_id].ocr_text)
        for r in regions.values()
        if r.source == "layout" and r.ui_type != "label"
    ]


@pytest.mark.parametrize(("dark", "scale"), [(False, 1), (True, 2.5)])
def test_fields_are_tied_to_their_labels(browser, dark, scale):
    seen = forms.read(forms.shot(browser, forms.SIGN_IN, dark, scale))
    assert controls(seen) == [
        ("field", "ada@example.com", "Email address"),
        ("field", "", "Password"),
        ("button", "Sign in", ""),
        ("button", "Cancel", ""),
    ]
    assert lines_of(regions_of(seen)) == seen.text.split("\n")
    assert state_of_controls(seen) == "sign-in form"


def test_forms_and_dialogs_are_told_from_tables_and_prose(browser):
    order, error, table, article = (
        forms.read(forms.shot(browser, html))
        for html in (forms.ORDER, forms.ARTICLE + forms.ERROR, forms.TABLE, forms.ARTICLE)
    )
    assert [(kind, label[:2]) for kind, _, label in controls(order)] == [
        *(("field", "姓名"), ("field", "城市"), ("button", ""))
    ]
    assert [(kind, text) for kind, text, _ in controls(error)] == [
        *(("dialog", "Could not save the file"), ("button", "Try again"))
    ]
    assert controls(table) == controls(article) == []
    assert list(map(state_of_controls, (order, error, table))) == ["form", "error dialog", ""]


def test_a_secret_in_a_field_is_in_no_region(browser):
    seen = forms.read(forms.shot(browser, 'API key: <input value="d41f8c0e77aa93b1">'))
    assert [kind for kind, *_ in controls(seen)] == ["field"] and "d41f8c" not in repr(seen)


def test_a_frame_is_reused_refreshed_or_analysed_afresh(stages, store):
    events = [
        page(0),
        page(1, title="other.py - billing"),
        page(2),
        page(3, first=8),
        page(4, app="Zed"),
        screen(5, "nothing of the page is left here"),
        page(6, first=1),
    ]
    stages.deliver(events)
    rows = stages.scenes()
    first = rows[0].id
    assert [(r.analysis, r.retrieved_from_id, r.retrieval_match_score) for r in rows] == [
        *[("fresh", "", 0)] * 2,
        ("reused", first, 1),
        ("refreshed", first, 0.602),
        *[("fresh", "", 0)] * 2,
        ("reused", first, 0.95),
    ]
    assert [lines_of(r.region_instances) for r in rows] == [e["text"].split("\n") for e in events]
    assert [r.new_lines for r in (rows[2], rows[6])] == [[], [19]]

    def outcome(own):
        order = [row.id for row in own.scenes()]
        return [(r.analysis, order.index(r.scene_id), r.new_lines) for r in own.scenes()]

    one_by_one = Stages(store)
    for event in events:
        one_by_one.deliver([event])
    assert outcome(one_by_one) == outcome(stages), "and the other person's scenes served none"
    stages.deliver(events)
    assert stages.scenes() == rows


def test_a_dialog_over_a_known_page_is_news_for_the_summary(stages, browser):
    plain, error = (forms.shot(browser, forms.ARTICLE + more) for more in ("", forms.ERROR))
    frames = [
        forms.event_of(image, n / 2, "Tides") for n, image in enumerate((plain, error, plain))
    ]
    stages.deliver([focus(0, 2, "firefox", "Tides"), *frames])
    rows = stages.scenes()
    assert [row.inferred_ui_state for row in rows] == ["page", "error dialog", "page"]
    assert rows[2].analysis == "reused" != rows[1].analysis
    with_vectors = [[r.ui_type for r in row.region_instances if r.vector] for row in rows]
    assert "dialog" in with_vectors[1] and with_vectors[2] == []
    assert "On screen: error dialog" in stages.rows("2min")[0].context


def test_suggested_actions_are_the_planners_cards(stages):
    stages.deliver([chat(1, "明天下午两点在新主楼B座512开组会", base=recent_hour())])
    cards = stages.pipeline.inbox.cards(stages.user)
    suggested = stages.scenes()[0].suggested_actions
    assert [(s.action, s.dedup_key) for s in suggested] == [(c.type, c.dedup_key) for c in cards]
    assert cards and {s.target_instance_id for s in suggested} == {"t1"}


def test_odd_frames_do_not_stop_the_stream(stages):
    huge = [[-(10**6), 0, 10**6, 10**6]]
    odd = [
        screen(0, "", size=[1, 1], grid="AAAA"),
        screen(1, "\n" * 100_000, boxes=huge),
        screen(
            2,
            "'\\\0x" * 9000,
            "a'\\b",
            boxes=huge,
            shapes=[{"type": "dialog", "box": huge[0], "confidence": 1}],
        ),
        screen(3, "x", "a'\\b"),
    ]
    for event in odd:
        stages.deliver([event])
    assert [lines_of(r.region_instances) for r in stages.scenes()] == [
        e["text"].split("\n") for e in odd
    ]


def test_forgetting_takes_a_models_words_from_the_frames_that_took_them_over(stages):
    said = page(0) | {
        "type": "interpreted",
        "made": at(2).isoformat(),
        "model": "m",
        "intent": "zebra",
    }
    stages.deliver([page(0), page(1), said])
    stages.deliver([page(60 * 24 * 9)])
    assert [row.inferred_user_intent for row in stages.scenes()] == ["zebra"] * 3
    span = {"start": at(0).isoformat(), "end": at(0.5).isoformat(), "at": LATER.isoformat()}
    stages.deliver([{"type": "forget", **span}])
    assert [(row.deleted, row.inferred_user_intent) for row in stages.scenes()] == [
        *((True, ""), (False, "write code"), (False, "write code"))
    ]


@pytest.mark.parametrize("text", ["Brushes and layers", ""])
def test_a_known_screen_is_found_on_a_later_day_and_after_its_first_frame_is_forgotten(
    stages, store, text
):
    looks = {"size": [800, 600], "grid": base64.b64encode(bytes(range(240))).decode()}
    picture = {"type": "picture", "box": [0, 0, 99, 99], "confidence": 0.6}
    looks["shapes"] = [picture | {"look": base64.b64encode(bytes(range(36))).decode()}]
    for minute in 0, 240, 1440, 1441:
        stages.deliver([screen(minute, text, **looks)])
    first, *later = stages.scenes()
    assert {row.analysis for row in later} == {"reused"}

    def found():
        scope = Scope(store, stages.user, SearchRequest(), "UTC")
        frames = by_frame(scope, first.global_vector, 9)
        regions = by_region(scope, first.region_instances[-1].vector, 9)
        return [{lead.hit.at for lead in leads} for leads in (frames, regions)]

    assert found() == [{at(0), at(1440)}] * 2
    span = {"start": at(0).isoformat(), "end": at(1).isoformat(), "at": LATER.isoformat()}
    stages.deliver([{"type": "forget", **span}])
    assert found() == [{at(240), at(1440)}] * 2


def test_the_model_is_shown_a_screen_once(deskstream, model):
    base = recent_hour()

    def look(request):
        said = {"image": 1, "ui_state": "a zebra sketch", "intent": "draw"}
        said |= {"regions": [{"id": "t1", "class_name": "toolbar", "description": "brushes"}]}
        said |= {"suggested_action": "Design review tomorrow at 3pm"}
        reply = valid_reply(request)
        return completion(reply | {"images": [said]} if "images" in reply else reply)

    def visit(minute):
        seen = screen(minute, "Brushes", "Figma", "Logo", base=base, size=[800, 600])
        seen |= {"boxes": [[0, 0, 80, 30]], "grid": base64.b64encode(bytes(range(240))).decode()}
        work = [focus(minute, minute + 1, "Figma", "Logo", base=base)]
        work.append(focus(minute + 1, minute + 2, title=f"{minute}.py", base=base))
        deskstream.ingest([*work, seen, seen | {"type": "frame", "jpeg": "AAAA"}])

    model.serve(deskstream)
    model.script = look
    visit(0)
    visit(20)

    first, second = (r for r in model.requests if "<focus_timeline>" in prompt_of(r))
    assert "image_url" in json.dumps(first) and "t1 text_block 0,0,10,5" in prompt_of(first)
    assert "image_url" not in json.dumps(second) and "a zebra sketch" in prompt_of(second)
    columns = "analysis, method, inferred_ui_state, region_instances.class_name[1]"
    rows = deskstream.sql(f"SELECT [{columns}] AS row FROM scenes ORDER BY timestamp")
    assert [r["row"] for r in rows] == [
        [a, "model", "a zebra sketch", "toolbar"] for a in ("fresh", "reused")
    ]
    cards = "SELECT requires_confirmation, status FROM actions WHERE source.type = 'scene'"
    assert deskstream.sql(cards) == [{"requires_confirmation": True, "status": "open"}]

    assert "stored_scenes" in holders_of("zebra", deskstream.home)
    deskstream.run("forget", "--from", base.isoformat(), "--to", at(2, base).isoformat(), "--yes")
    assert holders_of("zebra", deskstream.home) <= {"prompt-logs"}
    assert deskstream.sql(cards) == []
