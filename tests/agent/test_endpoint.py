"""What is sent, and when it is sent again: only if the agent cannot have acted."""

import pytest

from conversation.errors import RefusedError
from conversation.turn import Pick
from tests.support.agent import CUT, DECISION_HEADER, Hold, Status, chunk
from tests.support.calls import a_turn, call_agent
from tests.support.programs import reserved_port

UNDELIVERED = ("undelivered", "undelivered")


def aws(code, name):
    return Status(code, headers={"x-amzn-ErrorType": f"{name}:http://internal.example/"})


async def test_the_request_is_exactly_the_contracts(agent):
    turn = a_turn("대출 10,000")
    await call_agent(agent.url + "/", turn)
    [call] = agent.calls
    thread = str(turn.thread_id)
    assert call.path == "/invocations"
    assert call.body == {
        "prompt": "대출 10,000",
        "customer_name": "Alice Kim",
        "conversation_id": thread,
    }
    assert call.headers["Authorization"] == "Bearer first-token"
    assert call.headers["Accept"] == "text/event-stream"
    assert call.headers["X-Amzn-Bedrock-AgentCore-Runtime-Session-Id"] == thread
    assert call.headers["Idempotency-Key"] == str(turn.id)
    assert call.headers["traceparent"].startswith(f"00-{turn.id.hex}-")
    assert DECISION_HEADER not in call.headers


async def test_only_a_binding_pick_carries_the_decision_header(agent):
    turn = a_turn(pick=Pick(turn=1, option=0, label="Yes", binding=True))
    await call_agent(agent.url, turn)
    await call_agent(agent.url, a_turn(pick=Pick(turn=1, option=0, label="Yes")))
    assert [call.headers[DECISION_HEADER] for call in agent.calls] == [str(turn.id), None]


@pytest.mark.parametrize("refusal", [Status(429), aws(409, "RetryableConflictException")])
async def test_a_request_to_wait_is_retried_and_then_given_up(agent, refusal):
    agent.on("hello", refusal)
    agent.on("hello", chunk("Hi"))
    agent.on("never", refusal)
    assert (await call_agent(agent.url)).text == "Hi"
    assert (await call_agent(agent.url, a_turn("never"))).ending == UNDELIVERED
    assert agent.prompts == ["hello"] * 2 + ["never"] * 4


@pytest.mark.parametrize(
    "reply",
    [
        *map(Status, (400, 402, 403, 404, 500, 502, 503, 202)),
        aws(409, "ConflictException"),
        aws(424, "RuntimeClientError"),
        Status(307, headers={"Location": "/elsewhere"}),
        Status(200, "<html>Gateway</html>", {"Content-Type": "text/html"}),
    ],
    ids=lambda reply: str(reply.code),
)
async def test_any_other_reply_fails_the_turn_and_is_not_sent_again(agent, reply):
    agent.on("hello", reply)
    result = await call_agent(agent.url)
    assert (result.ending, len(agent.calls)) == (("failed", "failed"), 1)
    assert result.error.notice.message == ""


async def test_an_error_that_quotes_the_prompt_stays_out_of_the_log(agent):
    agent.on("my salary", Status(400, '{"input": "my salary"}'))
    assert "salary" not in (await call_agent(agent.url, a_turn("my salary"))).error.detail


async def test_a_401_is_sent_again_once_with_a_new_token(agent):
    agent.on("hello", Status(401))
    assert (await call_agent(agent.url)).ending == UNDELIVERED
    assert [call.token for call in agent.calls] == ["first-token", "second-token"]


async def test_a_401_after_the_login_has_ended_withdraws_the_turn(agent):
    async def refused():
        raise RefusedError("signed_out")

    agent.on("hello", Status(401))
    assert (await call_agent(agent.url, renew=refused)).error.outcome == "withdrawn"


async def test_no_connection_means_not_delivered():
    with reserved_port() as port:
        assert (await call_agent(f"http://127.0.0.1:{port}")).ending == UNDELIVERED


async def test_a_hang_up_before_any_reply_may_have_acted(agent):
    agent.on("hello", CUT)
    result = await call_agent(agent.url)
    assert (result.ending, len(agent.calls)) == (("interrupted", "interrupted"), 1)


@pytest.mark.parametrize("frame_seconds", [0, 0.2])
@pytest.mark.parametrize("pause", [0.0, 0.05])
async def test_what_arrived_before_a_cut_is_kept(agent, frame_seconds, pause):
    agent.on("hello", chunk("a"), pause, *[chunk("b" * 500)] * 400, b'data: {"type":"ch', CUT)
    result = await call_agent(agent.url, frame_seconds=frame_seconds)
    assert (len(result.text), result.kinds) == (200_001, ["text"])
    assert result.ending == ("interrupted", "interrupted")


async def test_silence_past_the_limit_interrupts_and_names_it(agent):
    agent.on("hello", chunk("a"), Hold())
    result = await call_agent(agent.url, settings={"FRONTDESK_AGENT_SILENCE_SECONDS": "0.5"})
    assert (result.text, result.ending) == ("a", ("interrupted", "silent"))
    assert result.error.notice.limit == "0.5"


async def test_done_ends_the_turn_even_if_the_agent_keeps_the_stream_open(agent):
    agent.on("hello", chunk("a"), {"type": "done"}, Hold())
    assert (await call_agent(agent.url)).ending == "completed"
