"""What goes to a model and what comes back, apart from the client, which is slow to import."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

import xxhash

from deskstream.schemas.events import Call
from deskstream.schemas.fields import Outcome, utc_now

SCHEMA_AND_REPLY_TOKENS = 250
IMAGE_TOKENS = 85


def estimate_tokens(text: str) -> int:
    """About 3.5 bytes make a token, in English markup and in Chinese alike."""
    return round(len(text.encode(errors="replace")) / 3.5)


def model_server() -> str:
    """Tells one OPENAI_BASE_URL from another without showing it. Empty if it is not set."""
    url = os.environ.get("OPENAI_BASE_URL", "").rstrip("/")
    return url and xxhash.xxh3_64_hexdigest(url.encode())


class Subject(NamedTuple):
    """Whose call it is, and what it is about."""

    user: str
    purpose: str
    at: datetime
    timezone: str


class Question(NamedTuple):
    system: str
    prompt: str
    shorter: str
    """Sent instead if the prompt does not fit the model's context."""
    into: type
    images: Sequence[bytes] = ()

    def tokens(self) -> int:
        """An estimate for the whole call."""
        words = estimate_tokens(self.system + self.prompt)
        return words + SCHEMA_AND_REPLY_TOKENS + IMAGE_TOKENS * len(self.images)


@dataclass
class Answer:
    outcome: Outcome
    detail: str = ""
    reply: dict[str, Any] | None = None
    text: str = ""
    prompt_tokens: int = 0
    completion_tokens: int = 0
    retry_after: int = 0
    saw_images: bool = False

    def as_call(self, about: Subject, model: str, replay: str = "") -> Call:
        return Call(
            user=about.user,
            at=utc_now(),
            purpose=about.purpose,
            model=model,
            outcome=self.outcome,
            prompt_tokens=self.prompt_tokens,
            completion_tokens=self.completion_tokens,
            detail=self.detail,
            replay=replay,
        )
