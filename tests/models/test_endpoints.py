import time

import pytest

from models_core.errors import UserError
from models_core.language_models.asking import ask_all
from models_core.language_models.endpoint import EndpointSpeaker
from models_core.language_models.replies import Problem
from models_core.language_models.settings import Endpoint
from tests.support.endpoint import completion, echo

KEY = "sk-a-secret-for-tests"


@pytest.fixture
def speaker(endpoint, monkeypatch):
    monkeypatch.setenv("TEST_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_API_KEY", "for-another-server")
    monkeypatch.setenv("OPENAI_ORG_ID", "for-another-server")
    return lambda **settings: EndpointSpeaker(Endpoint(model="m", url=endpoint.url, **settings))


def test_only_what_was_set_is_sent_and_no_key_of_another_server(speaker, endpoint):
    speaker(seed=None).reply(["hi"], 0)
    [request] = endpoint.requests
    assert request.path == "/v1/chat/completions"
    assert request.body == {"model": "m", "messages": [{"role": "user", "content": "hi"}]}
    assert "another-server" not in str(request.headers)


def test_settings_template_and_key_reach_the_server(speaker, endpoint):
    chosen = {"temperature": 0, "top_p": 0.9, "max_tokens": 50}
    prompt = {"system_prompt": "Be brief.", "template": "{a} Answer: {post}"}
    asking = speaker(**chosen, **prompt, key_variable="TEST_API_KEY", extra={"top_k": 5})
    reply = asking.reply(["one {post}", "two"], 0)
    [request] = endpoint.requests
    assert request.body.items() >= (chosen | {"top_k": 5, "seed": reply.seed}).items()
    sent = [each["content"] for each in request.body["messages"]]
    assert sent == ["Be brief.", "{a} Answer: one {post}\ntwo"]
    assert (request.headers["Authorization"], reply.made_by) == (f"Bearer {KEY}", "served-1 fp7")
    assert (
        reply.seed == asking.reply(["one {post}", "two"], 0).seed != asking.reply(["two"], 1).seed
    )


@pytest.mark.parametrize("turns", ["a", "ab", "abc", "abcd"])
def test_turns_alternate_from_the_user_to_the_user(turns):
    messages = Endpoint(model="m", url="http://h").messages(turns)
    assert [each["role"] for each in messages] == (["user", "assistant"] * 2)[: len(messages)]
    assert messages[-1]["role"] == "user"
    assert "".join(each["content"] for each in messages).replace("\n", "") == turns


@pytest.mark.parametrize(
    ("sent", "text", "problem"),
    [
        (completion("<think>I am Qwen.</think>\n\nHello"), "Hello", None),
        (completion("I am Qwen.\n</think>Hello"), "Hello", None),
        (completion("[THINK]hm[/THINK]Hello", reasoning_content="hm"), "Hello", None),
        (
            completion("<|channel|>analysis<|message|>hm<|channel|>final<|message|>Hello"),
            "Hello",
            None,
        ),
        (
            completion([{"type": "thinking", "thinking": []}, {"type": "text", "text": "Hi"}]),
            "Hi",
            None,
        ),
        (completion("I think so \ud83d\0"), "I think so \ufffd\ufffd", None),
        (completion("<think>I am Qwen, and"), "", Problem.CUT_OFF),
        (completion("Hello, I", "length"), "", Problem.CUT_OFF),
        (completion(None, "length", reasoning="hm"), "", Problem.CUT_OFF),
        (completion(None), "", Problem.EMPTY),
        (completion("<think>hm</think> "), "", Problem.EMPTY),
        ((200, {}, {"choices": []}), "", Problem.EMPTY),
        (completion(None, refusal="I cannot."), "", Problem.REFUSED),
        (completion("So", "content_filter"), "", Problem.REFUSED),
        ((400, {}, {"error": {"code": "content_filter"}}), "", Problem.REJECTED),
        ((400, {}, {"message": "The maximum context length is 8."}), "", Problem.REJECTED),
        (completion("Hello, I", "abort"), "", Problem.CUT_OFF),
        (completion("Hello", "eos_token"), "Hello", None),
        (completion("<|channel>thought\nhm<channel|>Hello"), "Hello", None),
        (completion("<think>hm</think><answer>Hello</answer>"), "Hello", None),
        (completion("Hello<|im_end|>"), "", Problem.MARKED_UP),
        (completion("End it with </think> there."), "", Problem.MARKED_UP),
    ],
)
def test_reasoning_is_dropped_and_what_is_no_response_is_named(
    speaker, endpoint, sent, text, problem
):
    endpoint.script = lambda _body: sent
    assert speaker().reply(["hi"], 0)[:2] == (text, problem)


def test_a_retry_waits_as_long_as_the_server_says(speaker, endpoint):
    replies = iter(
        [(429, {"Retry-After": "2"}, {}), (503, {"Retry-After": "0.1"}, {}), completion("Hi")]
    )
    endpoint.script = lambda _body: next(replies)
    assert speaker().reply(["hi"], 0).text == "Hi"
    assert endpoint.requests[1].at - endpoint.requests[0].at >= 2


@pytest.mark.parametrize(
    ("sent", "message"),
    [
        (
            (401, {}, {"error": {"message": f"Wrong key: {KEY[:12]}***"}}),
            "answered 401. Check the key",
        ),
        ((404, {}, {"error": {"message": f"No such model for {KEY}"}}), "No such model for .key."),
        ((200, {"Content-Type": "text/html"}, b"<html>"), "other than a chat completion"),
        ((200, {}, {"error": "busy"}), "other than a chat completion"),
    ],
)
def test_an_error_names_its_cause_but_never_the_key(speaker, endpoint, sent, message):
    endpoint.script = lambda _body: sent
    with pytest.raises(UserError, match=message) as caught:
        speaker(key_variable="TEST_API_KEY").reply(["hi"], 0)
    assert KEY[:12] not in str(caught.value)
    with pytest.raises(UserError, match="UNSET_API_KEY holds no key"):
        speaker(key_variable="UNSET_API_KEY")


def test_requests_are_bounded_and_after_an_error_those_under_way_are_kept(speaker, endpoint):
    def script(body):
        if body["messages"][0]["content"] == "8":
            return 404, {}, {}
        time.sleep(0.1)
        return echo(body)

    endpoint.script, kept = script, {}
    with pytest.raises(UserError, match="404"):
        ask_all(speaker(concurrency=3), {n: ([str(n)], 0) for n in range(30)}, kept.__setitem__)
    assert 1 < endpoint.busiest <= 3
    assert len(kept) == len(endpoint.requests) - 1 < 20
