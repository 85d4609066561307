from datetime import UTC, datetime

import pytest

from agent.ag_ui.thread import REFUSED, UNKNOWN
from conversation.entries import says_something
from conversation.turn import Outcome
from tests.agent.ag_ui.wire import STARTED, event, paused, run, text, tool_call
from tests.support.agent import CUT, DECISION_HEADER, Status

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


def langgraph(value, **raw):
    return event("CUSTOM", name="on_interrupt", value=value, rawEvent=raw)


async def test_a_blank_form_approved_is_not_a_langgraph_denial(agent, thread, replies):
    schema = {"properties": {"note": {"type": "string"}}}
    replies(run(langgraph("Pay?", id="i", response_schema=schema)), OK)
    await thread.say("pay")
    await thread.decide(True)
    assert agent.calls[-1].body["forwardedProps"] == {"command": {"resume": {"approved": True}}}


async def test_an_interrupt_that_names_no_call_is_about_the_one_waiting(agent, thread, replies):
    replies(asking(toolCallId=None), OK)
    (ask,) = (await thread.say("pay")).entries[-1].asks
    await thread.decide(True)
    assert (ask.tool, len(ask.arguments), results(agent)) == ("pay", 4, [])


@pytest.mark.parametrize(
    "steps",
    [
        run(langgraph({"reason": "Pay 999?"})),
        run(langgraph({"message": {"text": "Pay 999?"}})),
        run(
            *tool_call("c", "pay", {}),
            langgraph(
                {"action_requests": [{"name": "pay", "args": {}, "description": "Pay 999?"}]}
            ),
        ),
        paused(interrupts=[{"id": "i", "reason": "Pay 999?"}]),
    ],
)
async def test_an_approval_shows_all_that_the_interrupt_says(thread, replies, steps):
    replies(steps)
    (ask,) = (await thread.say("pay")).entries[-1].asks
    assert "Pay 999?" in (ask.message, *(fact.value for fact in ask.arguments))


@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        (paused(interrupts=[{"id": "i", "reason": "tool_call"}]), "what is to be approved"),
        (run(langgraph(" ")), "what is to be approved"),
        (run(langgraph("Pay 1?"), langgraph("Pay 999?")), "needs an id"),
        (asking(responseSchema={"type": "string", "pattern": "(?=a)"}), "pattern"),
    ],
)
async def test_a_question_that_cannot_be_fairly_put_fails_the_turn(thread, replies, steps, cause):
    replies(steps)
    result = await thread.say("pay")
    assert "approval" not in result.kinds
    assert cause in result.error.detail


@pytest.mark.parametrize("verdicts", [[False], [False, False], [False, True]])
async def test_only_an_approval_carries_the_decision_header(agent, thread, replies, verdicts):
    interrupts = [{"id": str(n), "reason": "r", "message": "Pay?"} for n in range(len(verdicts))]
    replies(paused(interrupts=interrupts), OK)
    await thread.say("pay")
    await thread.decide(*verdicts)
    assert (DECISION_HEADER in agent.calls[-1].headers) == any(verdicts)


async def test_a_form_keeps_to_open_bounds_patterns_and_defaults(thread, replies):
    members = {
        "amount": {"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 9, "default": 1.5},
        "iban": {"type": "string", "pattern": "^DE", "default": "not one"},
        "notify": {"type": "boolean", "default": True},
        "term": {"oneOf": [{"const": 12, "title": "A year"}], "default": 12},
    }
    replies(asking(responseSchema={"properties": members}))
    amount, iban, *_ = inputs = (await thread.say("pay")).entries[-1].asks[0].inputs
    assert list(filter(amount.accepts, ["-5", "0", "0.01", "9"])) == ["0.01"]
    assert list(filter(iban.accepts, ["DE12", "xDE"])) == ["DE12"]
    assert [field.default for field in inputs] == ["1.5", None, True, "A year"]


async def test_a_langgraph_denial_keeps_to_open_bounds(agent, thread, replies):
    members = {"approved": {"type": "boolean"}, "n": {"type": "integer", "exclusiveMinimum": 0}}
    schema = {"properties": members, "required": ["n"]}
    replies(run(langgraph("Pay?", response_schema=schema)), OK)
    await thread.say("pay")
    await thread.decide(False)
    resume = agent.calls[-1].body["forwardedProps"]["command"]["resume"]
    assert resume == {"approved": False, "n": 1}


async def test_a_verdict_is_answered_by_a_run_that_says_nothing(thread, replies):
    replies(asking(), run())
    await thread.say("pay")
    (entry,) = (await thread.decide(False)).entries
    assert says_something(entry) and entry.resumed
