"""A vision model's look at new scenes. It rides on a 2-minute call, and so costs no call more."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from deskstream.schemas.events import Frame, Interpreted, Shown
from deskstream.schemas.fields import utc_now
from deskstream.schemas.replies import MAX_IMAGES
from deskstream.schemas.results import ImageAnalysisResult
from deskstream.schemas.scenes import ImageInstance

MAX_REGIONS = 6


class Sight(NamedTuple):
    frame: Frame
    timezone: str
    regions: Sequence[ImageInstance] = ()
    size: Sequence[int] = ()

    def outline(self) -> Iterator[str]:
        """Boxes are in hundredths, since the picture is smaller than the window."""
        for region in self.regions:
            edges = (100 * edge // self.size[n % 2] for n, edge in enumerate(region.bbox))
            yield f"{region.id} {region.ui_type} {','.join(map(str, edges))}"


class Sights(NamedTuple):
    new: Sequence[Sight] = ()
    known: Sequence[str] = ()
    """What the model has said before of the other scenes, in place of their pictures."""


def sights_of(
    frames: Sequence[Frame], rows: Sequence[ImageAnalysisResult], timezone: str, again: bool
) -> Sights:
    """With `again`, as in a replay, a frame that was itself shown before is shown once more."""
    analysed = {(row.device, row.timestamp): row for row in rows if not row.deleted}
    new: dict[object, Sight] = {}
    known: dict[str, str] = {}
    for frame in frames:
        if not (row := analysed.get((frame.device, frame.at))):
            new[frame.id] = Sight(frame, timezone)
        elif row.method == "model" and not (again and row.interpreted_at == frame.at):
            known[row.scene_id] = row.inferred_ui_state
        else:
            placed = [r for r in row.region_instances if r.bbox and r.ui_type != "label"]
            placed.sort(key=lambda r: (r.bbox[0] - r.bbox[2]) * (r.bbox[3] - r.bbox[1]))
            regions = placed[:MAX_REGIONS] if row.size else ()
            new.setdefault(row.scene_id, Sight(frame, timezone, regions, row.size))
    chosen = [*new.values()][:: max(1, len(new) - 1)][:MAX_IMAGES]
    return Sights(chosen, [*dict.fromkeys(known.values())][:MAX_IMAGES])


def interpretations(
    sights: Sequence[Sight], replies: Sequence[dict[str, Any]], model: str, shown: Shown | None
) -> Iterator[Interpreted]:
    for number, (frame, timezone, regions, _) in enumerate(sights, 1):
        if reply := next((reply for reply in replies if reply["image"] == number), None):
            yield Interpreted(
                user=frame.user,
                at=frame.at,
                device=frame.device,
                timezone=timezone,
                app=frame.app,
                made=utc_now(),
                model=model,
                ui_state=reply["ui_state"],
                intent=reply["intent"],
                suggestion=reply["suggested_action"],
                regions={
                    said["id"]: (said["class_name"], said["description"])
                    for said in reply["regions"]
                    if any(region.id == said["id"] for region in regions)
                },
                shown=shown,
            )
