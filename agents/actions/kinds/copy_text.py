"""A code or a number, put on the clipboard."""

from deskstream.agents.actions.kinds.kind import Kind
from deskstream.infra.desktop import copy_to_clipboard
from deskstream.schemas.actions import COPY

KIND = Kind(
    type=COPY,
    required=("text",),
    label={"en": "Copy", "zh": "复制"},
    preconditions=("clipboard",),
    run=lambda job: copy_to_clipboard(job.slot("text")),
    fallback="SHOW_TEXT",
    fall_back=lambda job: f"Copy it yourself: {job.slot('text')}",
)
