"""A language model behind the OpenAI API, asked for JSON of a given struct."""

import os
from typing import Any, TypeVar

import msgspec
import openai

TIMEOUT_SECONDS = 120
MAX_REPLY_TOKENS = 4000

T = TypeVar("T")


class ModelFailure(Exception):
    pass


class Model:
    def __init__(self, name: str) -> None:
        self.name = name
        # Local servers want no key, but the client refuses to start without one.
        key = os.environ.get("OPENAI_API_KEY") or "none"
        self._client = openai.AsyncOpenAI(api_key=key, timeout=TIMEOUT_SECONDS)

    async def ask(self, system: str, prompt: str, into: type[T]) -> T:
        try:
            completion = await self._client.chat.completions.create(
                model=self.name,
                messages=[
                    {"role": "system", "content": system},
                    {"role": "user", "content": prompt},
                ],
                response_format={
                    "type": "json_schema",
                    "json_schema": {"name": into.__name__, "strict": True, "schema": _schema(into)},
                },
                max_completion_tokens=MAX_REPLY_TOKENS,
            )
            return msgspec.json.decode(completion.choices[0].message.content or "", type=into)
        except openai.APIStatusError as error:
            raise ModelFailure(f"HTTP {error.status_code}: {error.message[:200]}") from None
        except openai.OpenAIError as error:
            raise ModelFailure(f"{error} ({self._client.base_url.host})") from None
        except (ValueError, AttributeError, LookupError, TypeError) as error:
            # The client does not validate what a server sends, so any shape can arrive.
            raise ModelFailure(f"the reply is not the JSON asked for: {error}"[:200]) from None

    async def close(self) -> None:
        await self._client.close()


def _schema(struct: type) -> dict[str, Any]:
    """With the struct at the root, as the API demands."""
    parts = msgspec.json.schema(struct)["$defs"]
    root: dict[str, Any] = parts.pop(struct.__name__)
    return {**root, "$defs": parts}
