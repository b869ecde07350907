"""A reply, drafted and copied. Nothing here can send one."""

from deskstream.agents.actions.kinds.kind import Kind
from deskstream.infra.desktop import copy_to_clipboard
from deskstream.schemas.actions import REPLY

KIND = Kind(
    type=REPLY,
    required=("reply_text",),
    optional=("channel_hint", "copy_also"),
    label={"en": "Draft a reply", "zh": "起草回复"},
    preconditions=("clipboard",),
    run=lambda job: copy_to_clipboard(job.slot("reply_text")),
    fallback="SHOW_TEXT",
    fall_back=lambda job: f"Copy it yourself: {job.slot('reply_text')}",
)
