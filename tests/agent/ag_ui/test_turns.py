"""Text, cards, memory and our components, against an agent that does as it is scripted."""

import asyncio
import json

import pytest
from ag_ui.core import RunAgentInput

from agent.ag_ui.protocol import MOST_RUNS
from agent.ag_ui.tools import TOOLS
from conversation.turn import Outcome
from tests.agent.ag_ui.wire import (
    FINISHED,
    STARTED,
    Conversation,
    event,
    run,
    text,
    tool_call,
    tool_result,
)
from tests.support.agent import CUT, DECISION_HEADER, Hold, Status, offer

HELLO = run(*text("m", "Hel", "lo."))
CARD = tool_call("c", "show_card", {"fields": [{"label": "Rate", "value": 7.5}]})
PICKER = tool_call("p", "show_picker", {"prompt": "Take it?", "options": ["Accept"]})


def sent(agent, run=-1):
    return [(m["role"], m.get("content")) for m in agent.calls[run].body["messages"]]


def snapshot(*messages):
    members = ("id", "role", "content")
    return event(
        "MESSAGES_SNAPSHOT", messages=[dict(zip(members, m, strict=True)) for m in messages]
    )


async def test_each_run_is_sent_the_history_and_the_state_with_every_digit(agent, thread, replies):
    state = b'data: {"type":"STATE_SNAPSHOT","snapshot":{"owed":12345678901234567890.10}}\n\n'
    patch = event("STATE_DELTA", delta=[{"op": "add", "path": "/note", "value": None}])
    activity = event("ACTIVITY_SNAPSHOT", messageId="a", activityType="search", content={})
    replies(run(state, patch, activity, *text("m", "Hel", "lo.")), HELLO)
    assert (await thread.say("one")).kinds == ["text"]
    await thread.say("two")

    assert sent(agent) == [("user", "one"), ("assistant", "Hello."), ("user", "two")]
    request = RunAgentInput.model_validate(agent.calls[-1].body)
    assert (request.thread_id, request.state) == (
        str(thread.id),
        {"owed": 12345678901234567890.1, "note": None},
    )
    assert '"owed":12345678901234567890.10' in thread.kept.content
    assert '"activityType":"search"' in thread.kept.content


async def test_only_the_assistant_is_shown(thread, replies):
    replies(run(*text("s", "Be nice", role="system"), *text("a", "One"), *text("b", "Two")))
    assert (await thread.say("hi")).text == "One\n\nTwo"


@pytest.mark.parametrize("prefix", ["", "renamed-"])
async def test_a_snapshot_shows_only_what_is_new_and_only_once(thread, replies, prefix):
    replies(run(*text("old", "Old")))
    await thread.say("one")
    before = [("u1", "user", "one"), (f"{prefix}old", "assistant", "Old")]
    now = [
        ("u2", "user", "two"),
        (f"{prefix}a", "assistant", "Streamed"),
        ("b", "assistant", "New"),
    ]
    stale = snapshot(*before, ("lost", "assistant", "From an earlier turn"))
    replies(run(stale, *text("a", "Streamed"), snapshot(*before, *now), snapshot(*before, *now)))
    assert (await thread.say("two")).text == "Streamed\n\nNew"


WORK = run(
    event("STEP_STARTED", stepName="think"),
    event("SUBAGENT_STARTED", subagentRunId="think", name="Researcher"),
    event("REASONING_MESSAGE_CHUNK", messageId="r", delta="secret thought"),
    *tool_call("think", "lookup", {"q": "secret argument"}),
    tool_result("think", "secret result"),
    event("STATE_SNAPSHOT", snapshot="secret state"),
    event("SUBAGENT_ERROR", subagentRunId="think", message="secret error"),
    event("STEP_FINISHED", stepName="think"),
)


async def test_work_is_shown_as_cards_with_no_details(thread, replies):
    replies(WORK)
    result = await thread.say("hi")
    assert [(card.name, card.state) for card in result.entries] == [
        ("think", "done"),
        ("Researcher", "error"),
        ("lookup", "done"),
    ]
    assert len(thread.yielded) == 7
    assert "secret" not in repr(thread.yielded)


async def test_the_operator_can_show_the_details(agent, replies):
    replies(WORK)
    result = await Conversation(agent.url, FRONTDESK_AGENT_SHOW_DETAILS="true").say("hi")
    for detail in ("thought", "argument", "result", "state"):
        assert f"secret {detail}" in repr(result.entries)


async def test_a_tool_fails_when_a_snapshot_says_so(thread, replies):
    call = {"id": "c", "function": {"name": "lookup", "arguments": "{}"}}
    failure = {"id": "r", "role": "tool", "toolCallId": "c", "content": "", "error": "secret"}
    replies(
        run(
            event(
                "MESSAGES_SNAPSHOT",
                messages=[{"id": "m", "role": "assistant", "toolCalls": [call]}, failure],
            )
        )
    )
    (card,) = (await thread.say("hi")).entries
    assert (card.state, card.result) == ("error", "")


@pytest.mark.parametrize(
    ("ending", "outcome", "cause"),
    [
        ([], Outcome.INTERRUPTED, "neither RUN_FINISHED"),
        ([CUT], Outcome.INTERRUPTED, "cut"),
        ([event("RUN_ERROR", message="password=1")], Outcome.FAILED, "password=1"),
        ([FINISHED], Outcome.FAILED, "'a' was open"),
        ([b"data: Hello\n\n"], Outcome.FAILED, "not a JSON object"),
    ],
)
async def test_a_bad_ending_is_visible_and_keeps_what_came(
    agent, thread, replies, ending, outcome, cause
):
    replies(
        [
            STARTED,
            *text("a", "Half")[:2],
            *text("b", "Held"),
            *tool_call("c", "pay", '{"a')[:2],
            *ending,
        ],
        HELLO,
    )
    result = await thread.say("one")
    assert (result.error.outcome, result.error.notice.message, result.text) == (
        outcome,
        "",
        "Half\n\nHeld",
    )
    assert cause in result.error.detail
    await thread.say("two")
    assert sent(agent) == [
        ("user", "one"),
        ("assistant", "Half"),
        ("assistant", "Held"),
        ("user", "two"),
    ]


@pytest.mark.parametrize("after", [CUT, Hold()], ids=["cut", "left open"])
async def test_a_finished_run_is_whole_whatever_its_connection_does(thread, replies, after):
    replies([*HELLO, after])
    assert (await thread.say("hi")).ending == "completed"


async def test_an_error_of_agentcore_is_logged(thread, replies):
    body = 'data: {"type":"RUN_ERROR","code":"ACCESS_DENIED","message":"No"}\n\n'
    replies([Status(403, body, {"Content-Type": "text/event-stream"})])
    error = (await thread.say("hi")).error
    assert (error.outcome, error.notice.message) == (Outcome.FAILED, "")
    assert "ACCESS_DENIED" in error.detail


async def test_a_stopped_turn_is_remembered(agent, thread, replies):
    replies([STARTED, *text("m", "Half")[:2], Hold()], HELLO)
    turn = asyncio.create_task(thread.say("one"))
    while not thread.yielded:  # noqa: ASYNC110
        await asyncio.sleep(0.01)
    turn.cancel()
    await asyncio.wait([turn])
    await thread.say("two")
    assert sent(agent) == [("user", "one"), ("assistant", "Half"), ("user", "two")]


async def test_a_turn_that_was_not_sent_is_not_remembered(thread, replies):
    replies([Status(429)])
    assert (await thread.say("hi")).error.outcome is Outcome.UNDELIVERED
    assert thread.kept.content is None


async def test_a_turn_lost_in_a_crash_is_rebuilt_from_its_transcript(agent, thread, replies):
    replies(HELLO)
    thread.crashes = True
    await thread.say("one")
    await thread.say("two")
    assert sent(agent) == [("user", "one"), ("assistant", "Hello."), ("user", "two")]


def test_the_tools_schemas_are_plain():
    assert not [word for word in ("$ref", "$defs", "anyOf", "pattern") if word in json.dumps(TOOLS)]
    assert all("type" not in tool["parameters"]["properties"] for tool in TOOLS)


async def test_the_model_goes_on_after_drawing_and_can_correct_itself(agent, thread, replies):
    bad = tool_call("b", "show_repayment_schedule", offer(principal="lots"))
    replies(run(*bad), run(*tool_call("g", "show_repayment_schedule", offer())), HELLO)

    result = await thread.pick("Accept", binding=True)

    assert result.kinds == ["simulation_snapshot", "text"]
    assert "principal: " in agent.calls[1].body["messages"][-1]["error"]
    assert sent(agent)[-1] == ("tool", "Shown to the customer.")
    assert [DECISION_HEADER in call.headers for call in agent.calls] == [True, False, False]
    assert len({call.headers["Idempotency-Key"] for call in agent.calls}) == 3


async def test_a_model_that_draws_for_ever_is_stopped(agent, thread, replies):
    replies(run(*CARD))
    assert (await thread.say("hi")).error.outcome is Outcome.FAILED
    assert len(agent.calls) == MOST_RUNS


async def test_the_limit_on_a_turn_covers_all_its_runs(agent, replies):
    replies(run(*CARD))
    result = await Conversation(agent.url, FRONTDESK_TURN_BYTES="1000").say("hi")
    assert (result.error.notice.code, len(agent.calls)) == ("turn_too_large", 3)


async def test_a_later_run_that_is_not_delivered_fails_a_turn_that_was(thread, replies):
    replies(run(*CARD), [Status(429)])
    assert (await thread.say("hi")).error.outcome is Outcome.FAILED
    assert "Shown to the customer" in thread.kept.content


async def test_a_pick_is_the_pickers_result_and_typed_text_is_not(agent, thread, replies):
    replies(run(*PICKER))
    assert ((await thread.say("hi")).kinds, len(agent.calls)) == (["choices"], 1)

    await thread.pick("Accept", binding=True)
    role, result = sent(agent)[-1]
    pick = {"picked": "Accept", "binding": True, "decision_id": str(thread.turn.id)}
    assert (role, json.loads(result)) == ("tool", pick)

    assert (await thread.say("Accept")).kinds == ["choices"]
    assert sent(agent)[-2:] == [
        ("tool", "Shown to the customer, who did not pick an option."),
        ("user", "Accept"),
    ]


async def test_an_id_from_an_earlier_turn_begins_a_new_message(agent, thread, replies):
    start, *rest = tool_call("c", "lookup", {})
    calling = run(start | {"parentMessageId": "m"}, *rest, tool_result("c", "Found"))
    replies(run(*text("m", "First")), run(*text("m", "Second")), calling, HELLO)
    for prompt in "abcd":
        await thread.say(prompt)
    said = [content for _, content in sent(agent)]
    assert said == ["a", "First", "b", "Second", "c", None, "Found", "d"]
    assert len({message["id"] for message in agent.calls[-1].body["messages"]}) == len(said)


async def test_a_number_that_json_does_not_have_is_kept_as_null(agent, thread, replies):
    state = b'data: {"type":"STATE_SNAPSHOT","snapshot":{"a":[NaN,-Infinity,"NaN"]}}\n\n'
    replies(run(state, event("CUSTOM", name="on_interrupt", value='{"rate": NaN}')), HELLO)
    await thread.say("one")
    await thread.say("two")
    assert agent.calls[-1].body["state"] == {"a": [None, None, "NaN"]}


async def test_text_that_a_stop_kept_off_the_page_is_not_remembered(agent, thread, replies):
    step = event("STEP_STARTED", stepName="last")
    replies([STARTED, *text("a", "Half")[:2], *text("b", "Held"), step, Hold()], HELLO)
    turn = asyncio.create_task(thread.say("one"))
    while len(thread.yielded) < 2:  # noqa: ASYNC110
        await asyncio.sleep(0.01)
    turn.cancel()
    await asyncio.wait([turn])
    await thread.say("two")
    assert sent(agent) == [("user", "one"), ("assistant", "Half"), ("user", "two")]
