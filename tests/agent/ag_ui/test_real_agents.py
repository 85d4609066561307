import asyncio
from pathlib import Path
from unittest.mock import Mock

import pytest
from ag_ui_langgraph import LangGraphAgent, add_langgraph_fastapi_endpoint
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import interrupt
from pydantic import BaseModel
from pydantic_ai import RunContext
from pydantic_ai.exceptions import ModelRetry, ToolFailed

from conversation.values import Fact
from tests.agent.ag_ui.real_agents import EXAMPLES, LangChainModel, serving
from tests.agent.ag_ui.wire import Conversation

ROOT = Path(__file__).parents[3]
pytestmark = pytest.mark.filterwarnings("ignore:`get_config_jsonschema` is deprecated")
both_forms = pytest.mark.parametrize("outcome", [False, True], ids=["default", "outcome"])


def add_middleware_agent(app, bank):
    def pay(amount: str) -> str:
        """Pay an amount out."""
        return bank.pay(amount)

    middleware = [HumanInTheLoopMiddleware({"pay": True})]
    graph = create_agent(
        LangChainModel(), [pay], middleware=middleware, checkpointer=InMemorySaver()
    )
    add_langgraph_fastapi_endpoint(app, LangGraphAgent(name="bank", graph=graph))


@pytest.fixture(scope="module", params=[*EXAMPLES, "middleware"])
def served(request):
    with serving(EXAMPLES.get(request.param, add_middleware_agent)) as agent:
        yield agent


@pytest.fixture
def real(served):
    url, bank = served
    bank.paid.clear()
    return Conversation(url), bank


@pytest.mark.parametrize("name", ["pydantic_ai_agent.py", "langgraph_agent.py"])
def test_the_docs_quote_each_example_whole(name):
    source = (ROOT / "examples" / name).read_text()
    assert f"```python\n{source}```" in (ROOT / "docs/ag-ui.md").read_text()
    assert len(source.splitlines()) < 30


@pytest.mark.parametrize("served", EXAMPLES, indirect=True)
async def test_text_a_tool_a_chart_and_a_picker(real):
    thread, _ = real
    hello = await thread.say("hello")
    assert (hello.text, hello.reports) == ("You said hello.", [])
    await thread.say("balance")
    assert [e.state for e in thread.yielded if getattr(e, "kind", "") == "tool"] == [
        "streaming",
        "ready",
        "done",
    ]
    chart = await thread.say("chart")
    assert (chart.kinds.count("chart"), chart.text) == (1, "That is settled.")
    assert "choices" in (await thread.say("choose")).kinds
    assert (await thread.pick("24 months")).text == "That is settled."
    await thread.say("choose")
    assert (await thread.say("neither")).text == "You said neither."


async def test_an_approval_shows_its_arguments_and_pays_once(real):
    thread, bank = real
    (ask,) = (await thread.say("pay")).entries[-1].asks
    assert (ask.tool, ask.arguments, ask.inputs) == (
        "pay",
        (Fact(label="amount", value="100.10"),),
        (),
    )
    assert not bank.paid

    approved = await thread.decide(True)

    cards = [
        (e.key, e.state, e.resumed) for e in thread.yielded if getattr(e, "kind", "") == "tool"
    ]
    assert (cards, approved.text) == ([(ask.activity, "done", True)], "That is settled.")
    assert (await thread.say("thanks")).text == "You said thanks."
    assert bank.paid == ["100.10"]


async def test_a_denial_pays_nothing(real):
    thread, bank = real
    await thread.say("pay")
    denied = await thread.decide(False)
    assert (denied.text, bank.paid) == ("That is settled.", [])
    assert [e.state for e in denied.entries if getattr(e, "kind", "") == "tool"] == ["denied"]


@pytest.mark.parametrize(
    ("mishap", "state"),
    [
        (Mock(side_effect=ToolFailed("no funds")), "error"),
        (Mock(side_effect=ModelRetry("no funds")), "error"),
        (Mock(side_effect=OSError("no funds")), "error"),
        (RunContext.cancel, "ready"),  # which an ended turn shows as "No result"
    ],
    ids=["failed", "retried", "raised", "cancelled"],
)
async def test_a_pydantic_ai_tool_that_does_not_succeed_is_not_done(mishap, state):
    def add_agent(app, bank):
        async def balance(context: RunContext) -> None:
            mishap(context)
            await asyncio.sleep(1)

        bank.balance = balance
        EXAMPLES["pydantic-ai"](app, bank)

    with serving(add_agent) as (url, _):
        answer = await Conversation(url).say("balance")
    assert [e.state for e in answer.entries if getattr(e, "kind", "") == "tool"] == [state]


async def test_typing_past_an_approval_pays_nothing_and_is_heard(real):
    thread, bank = real
    await thread.say("pay")
    typed = await thread.say("yes")
    assert typed.text.endswith("You said yes.")
    assert "approval" not in typed.kinds
    assert (await thread.say("hello")).text == "You said hello."
    assert not bank.paid


def graph_of(*gates, outcome):
    """Nodes that run side by side. Each pays if its gate says so, and its reply is not streamed."""

    def add_agent(app, bank):
        def node(gate):
            def act(state):
                if state["messages"][-1].content != "pay":
                    return {"messages": [AIMessage("Heard.")]}
                answer = gate()
                return {"messages": [AIMessage(bank.pay(answer) if answer else "Not paid.")]}

            return act

        graph = StateGraph(MessagesState)
        for number, gate in enumerate(gates):
            graph.add_node(f"gate{number}", node(gate)).add_edge(START, f"gate{number}")
        agent = LangGraphAgent(
            name="gates", graph=graph.compile(InMemorySaver()), emit_interrupt_outcome=outcome
        )
        add_langgraph_fastapi_endpoint(app, agent)

    return serving(add_agent)


class Decision(BaseModel):
    approved: bool


class Terms(Decision):
    months: int


@both_forms
@pytest.mark.parametrize(
    "gate",
    [
        lambda: interrupt({"message": "Pay?"}),
        lambda: interrupt({"message": "Pay?"}).get("approved"),
        lambda: interrupt("Pay?", response_schema=Decision).approved,
        lambda: interrupt("Pay?", response_schema=Decision.model_json_schema())["approved"],
        lambda: interrupt("Pay?", response_schema={"type": "boolean"}) is True,
    ],
    ids=["truthy", "get", "model", "schema", "boolean"],
)
async def test_a_langgraph_node_takes_no_for_no_however_it_reads_the_answer(gate, outcome):
    with graph_of(gate, outcome=outcome) as (url, bank):
        thread = Conversation(url)
        asked = await thread.say("pay")
        assert [ask.message for ask in asked.entries[-1].asks] == ["Pay?"]
        assert (await thread.decide(False)).text == "Not paid."
        await thread.say("pay")
        assert (await thread.say("yes")).text == "Not paid.\n\nHeard."
        assert not bank.paid
        await thread.say("pay")
        assert (await thread.decide(True)).text == "paid"
        assert len(bank.paid) == 1


async def test_a_langgraph_form_that_is_validated_can_be_typed_past():
    with graph_of(lambda: interrupt("Pay?", response_schema=Terms).approved, outcome=False) as (
        url,
        _,
    ):
        thread = Conversation(url)
        await thread.say("pay")
        assert (await thread.say("no")).text == "Not paid.\n\nHeard."


@both_forms
async def test_each_of_several_langgraph_interrupts_gets_its_own_verdict(outcome):
    gates = (lambda: interrupt("A") and "A", lambda: interrupt("B") and "B")
    with graph_of(*gates, outcome=outcome) as (url, bank):
        thread = Conversation(url)
        asks = (await thread.say("pay")).entries[-1].asks
        await thread.decide(*(ask.message == "B" for ask in asks))
        assert (len(asks), bank.paid) == (2, ["B"])


async def test_a_langgraph_node_gets_text_as_it_was_typed():
    with graph_of(
        lambda: interrupt("Code?", response_schema={"type": "string"}), outcome=False
    ) as (url, bank):
        thread = Conversation(url)
        await thread.say("pay")
        await thread.decide(True, value="24")
        assert bank.paid == ["24"]
