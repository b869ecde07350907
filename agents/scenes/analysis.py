"""Analyses one frame, given the known frame that is most like it. No I/O."""

from typing import NamedTuple

import xxhash

from deskstream.agents.scenes.regions import lines_of, overlap, regions_of
from deskstream.agents.scenes.rules import INTENTS, interpretation
from deskstream.agents.scenes.vectors import Vector, direction_of, frame_vector, region_vector
from deskstream.schemas.events import Interpreted, Screen
from deskstream.schemas.fields import HOUR
from deskstream.schemas.results import ImageAnalysisResult
from deskstream.schemas.scenes import GRID_CELLS, SEEN_ANEW, ImageInstance
from deskstream.streams import catalogue
from deskstream.streams.catalogue import app_key, recognise
from deskstream.streams.keyframes import says_little

HIGH = 0.92
MIDDLE = 0.7
MIDDLE_IF_NAMED = 0.3
"""Where the title names one document. A chat's or a terminal's may stand for many."""
SAME_REGION = 0.8
MODEL_HOLDS = HOUR
"""For so long, a model's words pass on to frames that are only similar."""

_UNNAMED = (catalogue.CHAT, catalogue.TERMINAL, catalogue.EMAIL, catalogue.ASSISTANTS, None)


class Frame(NamedTuple):
    screen: Screen
    row: ImageAnalysisResult
    direction: Vector


def frame_of(screen: Screen) -> Frame:
    """With all that comes from the frame itself."""
    key, vector = f"{screen.id:016x}", frame_vector(screen)
    subject = recognise(screen.app, screen.title, screen.url).subject
    document = f"{app_key(screen.app)}\n{subject}\n{screen.url.partition('#')[0]}"
    state, intent = interpretation(screen)
    row = ImageAnalysisResult(
        dedup_key=key,
        user=screen.user,
        id=key,
        timestamp=screen.at,
        timezone=screen.timezone,
        device=screen.device,
        application_name=screen.app,
        window_title=screen.title,
        url=screen.url,
        mouse_position=list(screen.pointer or ()),
        size=list(screen.size or ()),
        original_image_path_or_id=screen.frame_id,
        document=xxhash.xxh3_64_hexdigest(document.encode()),
        scene_id=key,
        global_vector=vector,
        region_instances=regions_of(screen),
        inferred_ui_state=state,
        inferred_user_intent=intent,
    )
    return Frame(screen, row, direction_of(vector))


def analyse(frame: Frame, known: ImageAnalysisResult | None) -> None:
    """`known` is of the same person, app and title."""
    screen, row, _ = frame
    lines, before = screen.text.split("\n"), set(lines_of(known.region_instances) if known else ())
    if known:
        row.retrieval_match_score = score = _similarity(row, known, set(lines), before)
        kind, subject, _ = recognise(screen.app, screen.title, screen.url)
        if score >= (MIDDLE_IF_NAMED if subject and kind not in _UNNAMED else MIDDLE):
            _take_over(row, known, score)
    anew = row.analysis == "fresh" or not known or row.timestamp - known.timestamp > SEEN_ANEW
    if anew:
        before = set()
    row.new_lines = [n for n, line in enumerate(lines) if line not in before and line.strip()]
    for region in row.region_instances:
        old = known and row.analysis != "fresh" and _same_region(region, known)
        if old:
            region.class_name, region.description = old.class_name, old.description
        is_news = anew or (not old and row.analysis != "reused")
        if is_news and region.bbox and region.ui_type != "label":
            region.vector = region_vector(region, screen)
    if row.method != "model":
        for region in row.region_instances:
            region.class_name = region.description = ""


def lay_over(row: ImageAnalysisResult, said: Interpreted) -> None:
    row.method, row.model, row.interpreted_at = "model", said.model, said.at
    row.inferred_ui_state = said.ui_state or row.inferred_ui_state
    row.inferred_user_intent = said.intent or row.inferred_user_intent
    for region in row.region_instances:
        region.class_name, region.description = said.regions.get(region.id, ("", ""))


def _similarity(
    row: ImageAnalysisResult, known: ImageAnalysisResult, lines: set[str], before: set[str]
) -> float:
    both = sum(map(len, lines & before))
    text = 2 * both / (sum(map(len, lines)) + sum(map(len, before)) or 1)
    if not (row.size and known.size):
        return round(text, 3)
    one, other = (direction_of(r.global_vector[:GRID_CELLS]) for r in (row, known))
    layout = max(0.0, float(one @ other))
    if says_little(lines) and says_little(before):
        return round(layout if lines == before else min(layout, HIGH - 0.01), 3)
    return round((layout + text) / 2, 3)


def _take_over(row: ImageAnalysisResult, known: ImageAnalysisResult, score: float) -> None:
    """A dialog that opens or closes changes few pixels, and all that the screen means."""
    same_controls = _controls(row) == _controls(known)
    row.analysis = "reused" if score >= HIGH and same_controls else "refreshed"
    row.scene_id, row.retrieved_from_id = known.scene_id, known.id
    recent = row.timestamp - known.interpreted_at < MODEL_HOLDS
    unchanged = same_controls or (row.inferred_ui_state not in INTENTS and not _has_dialog(known))
    if known.method == "model" and (row.analysis == "reused" or (recent and unchanged)):
        row.method, row.model, row.interpreted_at = "model", known.model, known.interpreted_at
        row.inferred_ui_state = known.inferred_ui_state
        row.inferred_user_intent = known.inferred_user_intent


def _controls(row: ImageAnalysisResult) -> list[tuple[str, str]]:
    """What is typed into a field does not make it another."""
    controls = (r for r in row.region_instances if r.source == "layout")
    return [(r.ui_type, "" if r.ui_type == "field" else r.ocr_text) for r in controls]


def _has_dialog(row: ImageAnalysisResult) -> bool:
    return any(region.ui_type == "dialog" for region in row.region_instances)


def _same_region(region: ImageInstance, known: ImageAnalysisResult) -> ImageInstance | None:
    """Text is the same wherever it has scrolled to."""
    for old in known.region_instances:
        alike = old.ocr_text == region.ocr_text and old.ui_type == region.ui_type
        if alike and (region.ocr_text or overlap(old.bbox, region.bbox) > SAME_REGION):
            return old
    return None
