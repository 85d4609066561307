from datetime import UTC, datetime

import pytest

from agent.ag_ui.thread import REFUSED, UNKNOWN
from conversation.turn import Outcome
from tests.agent.ag_ui.wire import STARTED, event, paused, run, text, tool_call
from tests.support.agent import CUT, Status

OK = run(*text("m", "OK"))
ARGUMENTS = (
    '{"amount": 12345678901234567890.10, "to": {"iban": "DE1"}, "fees": [1e-7], "memo": null}'
)
FORM = {
    "$defs": {"Term": {"enum": [12, 24]}},
    "properties": {
        "term": {"$ref": "#/$defs/Term"},
        "amount": {"type": "number", "minimum": 1, "title": "How much"},
        "day": {"anyOf": [{"type": "integer"}, {"type": "null"}]},
        "insured": {"type": "boolean"},
        "editedArgs": {"type": "string"},
    },
    "required": ["term"],
}


def asking(**more):
    interrupt = {"id": "i", "reason": "tool_call", "toolCallId": "c"} | more
    return paused(*tool_call("c", "pay", ARGUMENTS), interrupts=[interrupt])


def results(agent):
    return [m["content"] for m in agent.calls[-1].body["messages"] if m["role"] == "tool"]


async def test_an_approval_comes_last_with_every_argument_and_digit(thread, replies):
    replies(asking(expiresAt="2030-01-01T00:00:00Z"))
    card, approval = (await thread.say("pay")).entries
    (ask,) = approval.asks
    assert (card.state, card.arguments, ask.activity) == ("asked", "", card.key)
    assert approval.expires_at == datetime(2030, 1, 1, tzinfo=UTC)
    assert {fact.label: fact.value for fact in ask.arguments} == {
        "amount": "12345678901234567890.10",
        "to.iban": "DE1",
        "fees 1": "0.0000001",
        "memo": "null",
    }


@pytest.mark.parametrize("crashes", [False, True])
@pytest.mark.parametrize(
    ("approved", "told"), [(True, UNKNOWN), (False, REFUSED)], ids=["yes", "no"]
)
async def test_a_verdict_whose_run_is_lost_is_not_sent_again(
    agent, thread, replies, crashes, approved, told
):
    replies(asking(), [STARTED, CUT], OK)
    await thread.say("pay")
    thread.crashes = crashes
    await thread.decide(approved)
    resume = {"interruptId": "i", "status": "resolved", "payload": {"approved": approved}}
    assert (agent.calls[-1].body["resume"], results(agent)) == ([resume], [])

    await thread.say("well?")

    assert ("resume" in agent.calls[-1].body, results(agent)) == (False, [told])


async def test_a_verdict_that_was_not_delivered_can_be_given_again(agent, thread, replies):
    replies(asking(), *[[Status(429)]] * 4, OK)
    await thread.say("pay")
    assert (await thread.decide(True)).error.outcome is Outcome.UNDELIVERED
    assert (await thread.decide(False)).text == "OK"
    assert agent.calls[-1].body["resume"][0]["payload"] == {"approved": False}


async def test_typing_cancels_an_interrupt_even_when_it_has_expired(agent, thread, replies):
    replies(asking(expiresAt="2020-01-01T00:00:00Z"), OK)
    await thread.say("pay")
    await thread.say("Approve")
    body = agent.calls[-1].body
    assert body["resume"] == [{"interruptId": "i", "status": "cancelled"}]
    assert body["messages"][-1]["content"] == "Approve"


async def test_a_schema_becomes_a_form_and_its_values_go_back_typed(agent, thread, replies):
    replies(asking(responseSchema=FORM), OK)
    (ask,) = (await thread.say("pay")).entries[-1].asks
    assert [(field.label, field.kind, field.required) for field in ask.inputs] == [
        ("Term", "choice", True),
        ("How much", "number", False),
        ("Day", "integer", False),
        ("Insured", "boolean", False),
    ]
    assert (ask.inputs[0].options, ask.inputs[1].minimum) == (("12", "24"), 1)

    await thread.decide(True, term="24", amount="+.5", day="3.0", insured=False)

    payload = agent.calls[-1].body["resume"][0]["payload"]
    assert repr(payload) == repr({"term": 24, "amount": 0.5, "day": 3, "insured": False})


@pytest.mark.parametrize(
    ("schema", "denial"),
    [
        (FORM, {"status": "cancelled"}),
        ({"type": "boolean"}, {"status": "resolved", "payload": False}),
    ],
)
async def test_a_denial_never_breaks_the_schema(agent, thread, replies, schema, denial):
    replies(asking(responseSchema=schema), OK)
    await thread.say("pay")
    await thread.decide(False)
    assert agent.calls[-1].body["resume"] == [{"interruptId": "i"} | denial]


async def test_what_no_form_can_ask_fails_the_turn_and_is_then_cancelled(agent, thread, replies):
    replies(
        asking(responseSchema={"properties": {"rows": {"type": "array"}}, "required": ["rows"]}), OK
    )
    assert "cannot ask for 'rows'" in (await thread.say("pay")).error.detail
    await thread.say("hello")
    assert agent.calls[-1].body["resume"][0]["status"] == "cancelled"


async def test_langgraphs_default_interrupt_shows_its_value(agent, thread, replies):
    replies(run(event("CUSTOM", name="on_interrupt", value='{"message": "Pay?", "sum": 1.10}')), OK)
    (ask,) = (await thread.say("pay")).entries[-1].asks
    assert (ask.message, [fact.value for fact in ask.arguments]) == ("Pay?", ["1.10"])
    await thread.decide(True)
    assert agent.calls[-1].body["forwardedProps"] == {"command": {"resume": {"approved": True}}}
