"""The real openai client, against a server that fails in each way that real ones do."""

import asyncio
import json
import time

import pytest

from deskstream.infra.breaker import Breaker
from deskstream.infra.model import Model
from deskstream.infra.ports import free_port
from deskstream.infra.questions import Question
from deskstream.schemas.replies import Reply2min, Reply2minImages
from tests.support.model_server import completion, prompt_of, valid_reply

QUESTION = Question("system", "the long prompt", "short", Reply2min, [b"jpeg"])


@pytest.fixture
def ask(model, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", model.url)

    async def answers(times, seconds, question):
        client = Model("model", seconds)
        try:
            return [await client.ask(question) for _ in range(times)]
        finally:
            await client.close()

    def last(times=1, seconds=30, question=QUESTION):
        return asyncio.run(answers(times, seconds, question))[-1]

    return last


def error(status, message, **headers):
    return status, {"error": {"message": message}}, headers


@pytest.mark.parametrize(
    "wrap",
    [
        "```json\n{}\n```".format,
        "Here you are: {} Hope that helps!".format,
        "<think>{{maybe}}</think>{}".format,
        json.dumps,
    ],
)
def test_wrapped_json_is_read(model, ask, wrap):
    model.script = lambda request: completion(wrap(json.dumps(valid_reply(request))))
    assert ask().reply["core_action"] == "model core_action"


@pytest.mark.parametrize(
    ("response", "outcome", "requests"),
    [
        (completion('{"assignments": [], "core_action": "cut o', "length"), "cut_off", 1),
        (completion(None), "invalid", 1),
        (completion("I cannot see a screen."), "invalid", 1),
        (completion({"core_action": "only this"}), "invalid", 1),
        (completion("", "content_filter"), "refused", 1),
        ((200, {"choices": [{"message": {"refusal": "No."}}]}), "refused", 1),
        ((200, {"choices": []}), "unavailable", 1),
        ((200, b"<html>a proxy's page</html>"), "unavailable", 1),
        (error(500, "oops"), "unavailable", 3),
        (error(429, "slow down"), "rate_limited", 3),
        (error(401, "Incorrect API key"), "denied", 1),
        (error(404, "The model `x` does not exist"), "denied", 1),
        (error(400, "temperature is wrong"), "rejected", 1),
        (error(400, "This model's maximum context length is 8 tokens"), "too_long", 2),
    ],
)
def test_each_failure_has_its_outcome_and_a_bounded_cost(model, ask, response, outcome, requests):
    model.script = lambda _: response
    answer = ask()
    assert (answer.outcome, answer.reply, len(model.requests)) == (outcome, None, requests)
    assert answer.detail


def test_retry_after_is_waited_out_or_passed_on(model, ask):
    def script(request):
        times.append(time.monotonic())
        return limited if len(times) == 1 else completion(valid_reply(request))

    times, model.script = [], script
    limited = error(429, "slow down", **{"retry-after": 1, "retry-after-ms": "later"})
    assert ask().outcome == "ok"
    assert times[1] - times[0] >= 1

    model.script = lambda _: error(429, "quota", **{"retry-after": 3600})
    assert ask().retry_after == 3600


def test_a_silent_server_and_an_absent_one(model, ask, monkeypatch):
    model.script = lambda _: time.sleep(1) or completion("late")
    assert ask(seconds=0.1).outcome == "timeout"

    monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{free_port()}/v1")
    assert ask().outcome == "unavailable"


def test_an_overlong_prompt_is_sent_again_shorter(model, ask):
    too_long = error(400, "the request exceeds the available context size")
    model.script = lambda r: completion(valid_reply(r)) if prompt_of(r) == "short" else too_long
    assert ask().outcome == "ok"


def test_a_small_context_gets_a_lower_reply_limit_and_the_whole_prompt(model, ask):
    refusal = error(400, "'max_tokens' is too large. This model's maximum context length is 4096")
    model.script = lambda r: (
        refusal if r["max_completion_tokens"] > 2000 else completion(valid_reply(r))
    )
    assert ask().outcome == "ok"
    assert prompt_of(model.requests[-1]) == QUESTION.prompt

    model.script = lambda _: refusal
    assert (ask().outcome, len(model.requests)) == ("too_long", 2 + 3)


def test_a_strict_schema_has_no_defaults(model, ask):
    assert ask(question=QUESTION._replace(into=Reply2minImages)).outcome == "ok"
    assert '"default"' not in json.dumps(model.requests[0]["response_format"])


@pytest.mark.parametrize("spoilt", ["", "{host}/v1", "http://{host}x/v1", "http://{host}/v1\r"])
def test_a_malformed_address_is_named(model, ask, monkeypatch, spoilt):
    monkeypatch.setenv("OPENAI_BASE_URL", spoilt.format(host=f"127.0.0.1:{model.server_port}"))
    answer = ask()
    assert answer.outcome == "denied" and "OPENAI_BASE_URL" in answer.detail


def test_what_a_server_cannot_take_is_left_out_from_then_on(model, ask):
    def script(request):
        if "max_completion_tokens" in request:
            return error(400, "Unknown parameter: max_completion_tokens")
        if "response_format" in request:
            return error(400, "response_format is not supported")
        if isinstance(request["messages"][1]["content"], list):
            return error(400, "image input is not supported")
        return completion(valid_reply(request))

    model.script = script
    assert ask(times=2).outcome == "ok"
    assert len(model.requests) == 5 + 1


def test_an_hour_of_outage_costs_few_calls():
    breaker, calls = Breaker(), 0
    for second in range(3600):
        for _person in range(20):
            if breaker.admit(second):
                calls += 1
                breaker.failed(second, breaker.tripped)
    assert calls <= 13

    breaker.succeeded()
    breaker.failed(4000, False, retry_after=900)
    assert [breaker.admit(second) for second in (4899, 4900)] == [False, True]
