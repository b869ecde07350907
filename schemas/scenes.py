"""The parts of a frame's analysis."""

from datetime import timedelta
from typing import Literal

from msgspec import Struct

GRID = 20, 12
"""The columns and rows in which a frame's edges are counted."""
LOOK = 6, 6
"""The same for a region."""
GRID_CELLS, LOOK_CELLS = GRID[0] * GRID[1], LOOK[0] * LOOK[1]
FRAME_DIMENSIONS, REGION_DIMENSIONS = 384, 128
"""Those cells come first in a vector, and a sketch of the words fills the rest."""
SEEN_ANEW = timedelta(hours=6)
"""After this, a known scene gets its vectors again, so that a search of that day finds it."""

ShapeType = Literal["button", "field", "checkbox", "dialog", "picture"]
Analysis = Literal["fresh", "refreshed", "reused"]


class ImageInstance(Struct, kw_only=True, gc=False):
    """A region of a frame. Its text is always the frame's own."""

    id: str
    """Unique in its frame."""
    source: Literal["OCR", "layout"]
    """Those from OCR hold all of the frame's lines, once each and in order."""
    ui_type: Literal[ShapeType, "label", "text_block"]
    bbox: list[int]
    """Left, top, right and bottom. Empty if the text came with no boxes."""
    ocr_text: str
    confidence: float
    """In `ui_type`. A fixed figure for each rule, not a probability."""
    associated_text_id: str = ""
    class_name: str = ""
    description: str = ""
    """These two are a vision model's."""
    vector: list[int] = []
    """Empty if the known scene has this region already."""


class SuggestedAction(Struct, gc=False):
    """A card that the action planner made of the frame."""

    action: str
    dedup_key: str
    target_instance_id: str
