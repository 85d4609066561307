"""The sample agent's form and explorer, read back by the product's own code."""

import json

import pytest

from agent.events.protocol import EventsAgent
from conversation.a2ui.pressing import press
from conversation.errors import RefusedError
from demo.agent import ag_ui
from tests.agent.ag_ui.wire import Conversation
from tests.demo.test_agent_dialogue import Chat, fields
from tests.support.agent import ScriptedAgent
from tests.support.calls import Recording, collect

TYPED = {"/email": "a@example.com", "/amount": "12000", "/term": ["36"], "/agreed": True}


async def test_the_form_is_checked_and_leads_to_an_offer():
    chat = Chat("Fill in the application form")
    reply = f"data: {json.dumps(chat.reply['a2ui'])}\n\n".encode()
    [form] = (await collect(EventsAgent(Recording(reply)))).entries
    amounts = ({"/amount": "5"}, {"/amount": "12000.555"})
    for wrong in ({"/email": "a"}, *amounts, {"/term": []}, {"/agreed": False}):
        with pytest.raises(RefusedError):
            press(form, 0, "apply@/", TYPED | wrong)
    offer = chat.send(press(form, 0, "apply@/", TYPED).prompt)["simulation_snapshot"]
    assert (float(offer["principal"]), offer["term_months"]) == (12000, 36)


@pytest.mark.parametrize(("extra", "months"), [("$0", 36), ("$50", 31), ("$200", 21)])
def test_the_explorers_question_gets_exact_figures(extra, months):
    chat = Chat("Explore early repayment")
    assert '"principal": 10000.0' in chat.reply["generated_view"]["html"]
    figures = fields(chat.send(f"What if I pay {extra} extra each month?")["card"])
    assert figures["Repaid after"] == f"{months} months"


@pytest.mark.parametrize("prompt", ["Fill in the application form", "Explore early repayment"])
async def test_both_come_over_ag_ui_too(prompt):
    request = ag_ui.RunInput(threadId="t", runId="r", messages=[{"role": "user"}])
    with ScriptedAgent() as agent:
        agent.on(None, *ag_ui.run(request, Chat(prompt).reply.values()))
        result = await Conversation(agent.url, FRONTDESK_GENERATED_VIEWS="true").say(prompt)
    assert (result.entries[-1].state, result.reports) == ("whole", [])


@pytest.mark.parametrize(
    "prompt", ["Fill in the application form", "Explore early repayment", "Pay $50 extra a month"]
)
def test_a_detour_says_how_to_get_back_to_an_open_offer(prompt):
    assert "**status**" not in str(Chat(prompt).reply)
    chat = Chat("10000 over 12 months")
    assert "**status**" in str(chat.send(prompt))
    assert "choices" in chat.send("status")
