"""A language model behind the OpenAI API, asked for JSON of a given struct.

Servers differ in what they take. What one refuses is left out from then on.
"""

import base64
import os
import re
from typing import Any

import msgspec
import openai

from deskstream.infra.questions import Answer, Question, estimate_tokens
from deskstream.schemas.fields import Outcome

MAX_REPLY_TOKENS = 4000
"""Reasoning models spend most of this before they write."""
SHORT_REPLY_TOKENS = 1000
"""For a server that wants room for the whole limit in a small context, as vLLM does."""
RETRIES = 2

_TOO_LONG = re.compile(r"context.{0,20}(?:length|size|window)|too (?:long|many tokens)", re.I)
_COUNTS_REPLY = re.compile(r"max_(?:completion_)?tokens|in the completion|output tokens")
_NO_IMAGES = re.compile(r"image|multi-?modal|vision|content.{0,40}string", re.I)
_NO_FORMAT = re.compile(r"response_format|json_schema|json_object|structured output", re.I)


class Model:
    def __init__(self, name: str, timeout: float) -> None:
        self.name = name
        self._client = _client(timeout)
        self._format = "json_schema"
        self._images = True
        self._limit_name = "max_completion_tokens"

    async def ask(self, question: Question, *, retry: bool = True) -> Answer:
        """Never raises: the answer's outcome says what went wrong."""
        if not (self._client and self._client.base_url.host):
            fix = "write it as http://host:port/v1, and check any proxy setting"
            return Answer("denied", f"OPENAI_BASE_URL cannot be used; {fix}")
        client = self._client.with_options(max_retries=RETRIES if retry else 0)
        prompt, limit = question.prompt, MAX_REPLY_TOKENS
        while True:
            request = self._request(question, prompt, limit)
            try:
                answer = _read(await client.chat.completions.create(**request), question, prompt)
                answer.saw_images = isinstance(request["messages"][1]["content"], list)
                return answer
            except openai.APITimeoutError:
                # The server may well charge for each attempt.
                spent = question.tokens() * (1 + client.max_retries)
                detail = f"no reply from {client.base_url.host} in time"
                return Answer("timeout", detail, prompt_tokens=spent)
            except openai.APIStatusError as error:
                refusal = error.message if error.status_code in (400, 413, 415, 422, 500) else ""
                if error.status_code == 413 or _TOO_LONG.search(refusal):
                    if limit > SHORT_REPLY_TOKENS and _COUNTS_REPLY.search(refusal):
                        limit = SHORT_REPLY_TOKENS
                    elif prompt != question.shorter:
                        prompt = question.shorter
                    else:
                        return Answer("too_long", _describe(error))
                elif not self._adapt(refusal, request):
                    return _failure(error)
            except openai.OpenAIError:
                return Answer("unavailable", f"cannot reach {client.base_url.host}")
            except (ValueError, AttributeError, LookupError, TypeError):
                # The client does not validate what a server sends, so any shape can arrive.
                return Answer("unavailable", f"{client.base_url} does not speak the OpenAI API")

    async def close(self) -> None:
        if self._client:
            await self._client.close()

    def _request(self, question: Question, prompt: str, limit: int) -> dict[str, Any]:
        schema = _schema(question.into)
        request: dict[str, Any] = {"model": self.name, self._limit_name: limit}
        system = question.system
        if self._format == "json_schema":
            wanted = {"name": question.into.__name__, "strict": True, "schema": schema}
            request["response_format"] = {"type": "json_schema", "json_schema": wanted}
        else:
            system += f"\n\nThe schema: {msgspec.json.encode(schema).decode()}"
            if self._format:
                request["response_format"] = {"type": self._format}
        content: Any = prompt
        if question.images and self._images and prompt == question.prompt:
            content = [{"type": "text", "text": prompt}, *map(_image, question.images)]
        request["messages"] = [
            {"role": "system", "content": system},
            {"role": "user", "content": content},
        ]
        return request

    def _adapt(self, refusal: str, request: dict[str, Any]) -> bool:
        """Gives up the part of the request that the server named. False if it named none."""
        if "max_completion_tokens" in refusal and "max_completion_tokens" in request:
            self._limit_name = "max_tokens"
        elif _NO_FORMAT.search(refusal) and "response_format" in request:
            strict = request["response_format"]["type"] == "json_schema"
            self._format = "json_object" if strict else ""
        elif _NO_IMAGES.search(refusal) and isinstance(request["messages"][1]["content"], list):
            self._images = False
        else:
            return False
        return True


def _client(timeout: float) -> openai.AsyncOpenAI | None:
    # Local servers want no key, but the client refuses to start without one.
    key = os.environ.get("OPENAI_API_KEY") or "none"
    try:
        return openai.AsyncOpenAI(api_key=key, timeout=timeout)
    except Exception:  # its HTTP library's own, for a URL or a proxy that it cannot take
        return None


def _image(jpeg: bytes) -> dict[str, Any]:
    url = f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"
    return {"type": "image_url", "image_url": {"url": url, "detail": "low"}}


def _describe(error: openai.APIStatusError) -> str:
    said = error.body.get("message") if isinstance(error.body, dict) else None
    return f"HTTP {error.status_code}: {said or error.message}"[:300]


def _failure(error: openai.APIStatusError) -> Answer:
    outcomes: dict[int, Outcome] = {400: "rejected", 422: "rejected", 429: "rate_limited"}
    outcome = outcomes.get(error.status_code, "unavailable")
    detail = _describe(error)
    wrong_setting = re.search(r"api.key|model.{0,80}(?:not (?:exist|found)|invalid)", detail, re.I)
    if error.status_code in (401, 402, 403, 404) or (outcome == "rejected" and wrong_setting):
        outcome = "denied"
        detail += " (check the model's name, OPENAI_API_KEY and OPENAI_BASE_URL)"
    wait = error.response.headers.get("retry-after", "")
    return Answer(outcome, detail, retry_after=int(wait) if wait.isdecimal() else 0)


def _read(completion: Any, question: Question, prompt: str) -> Answer:
    choice, usage = completion.choices[0], completion.usage
    text = choice.message.content or ""
    answer = Answer(
        "ok",
        prompt_tokens=_count(usage, "prompt_tokens") or estimate_tokens(question.system + prompt),
        completion_tokens=_count(usage, "completion_tokens") or estimate_tokens(text),
        text=text,
    )
    if getattr(choice.message, "refusal", None) or choice.finish_reason == "content_filter":
        answer.outcome, answer.detail = "refused", "the model declined to answer"
        return answer
    try:
        answer.reply = msgspec.to_builtins(_parse(text, question.into))
    except (msgspec.DecodeError, RecursionError) as error:
        answer.outcome = "cut_off" if choice.finish_reason == "length" else "invalid"
        answer.detail = f"the reply is not the JSON asked for: {error if text else 'it is empty'}"
    return answer


def _count(usage: object, name: str) -> int:
    count = getattr(usage, name, None)
    return count if isinstance(count, int) and 0 < count < 1 << 31 else 0


def _parse(text: str, into: type) -> object:
    """Models wrap JSON in fences, in their reasoning, or in a second layer of quotes."""
    text = text.rpartition("</think>")[2].strip()
    if text.startswith('"'):
        text = msgspec.json.decode(text, type=str)
    fields = msgspec.json.decode(text[max(0, text.find("{")) : text.rfind("}") + 1])
    return msgspec.convert(_cut_to_size(fields, _schema(into)), into, strict=False)


def _cut_to_size(value: Any, schema: dict[str, Any]) -> Any:
    """A server that ignores the schema's bounds still gives a usable reply."""
    if value is None and schema.get("type") == "string":
        return ""
    if isinstance(value, str):
        return value[: schema.get("maxLength")]
    if isinstance(value, list) and "items" in schema:
        return [_cut_to_size(item, schema["items"]) for item in value[: schema.get("maxItems")]]
    if isinstance(value, dict) and (known := schema.get("properties")):
        return {name: _cut_to_size(value[name], known[name]) for name in known if name in value}
    return value


def _schema(struct: type) -> dict[str, Any]:
    """Closed, typed, and with no references or defaults, as the strictest servers demand."""
    whole = msgspec.json.schema(struct)

    def plain(part: dict[str, Any]) -> dict[str, Any]:
        if "$ref" in part:
            found = whole["$defs"][part["$ref"].rpartition("/")[2]]
            fields = {name: plain(field) for name, field in found["properties"].items()}
            closed = {"required": list(fields), "additionalProperties": False}
            return {"type": "object", "properties": fields, **closed}
        part = {key: value for key, value in part.items() if key != "default"}
        if "items" in part:
            return {**part, "items": plain(part["items"])}
        return {"type": "string", **part}

    return plain(whole)
