"""The two examples, served with models that follow one script."""

import json
from contextlib import contextmanager
from uuid import uuid4

from fastapi import FastAPI
from langchain_core.language_models import BaseChatModel
from langchain_core.language_models.chat_models import generate_from_stream
from langchain_core.messages import AIMessageChunk
from langchain_core.outputs import ChatGenerationChunk
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.checkpoint.memory import InMemorySaver
from pydantic_ai.models.function import DeltaToolCall, FunctionModel

from examples import langgraph_agent, pydantic_ai_agent
from tests.support.processes import in_a_thread
from tests.support.programs import reserved_port

FIGURE = {"data": [{"type": "bar", "x": ["May", "June"], "y": [120.5, 80]}]}
CALLS = {
    "balance": ("balance", {}),
    "chart": ("show_chart", {"title": "Spending", "figure": FIGURE}),
    "choose": ("show_picker", {"prompt": "Which term?", "options": [{"label": "24 months"}]}),
    "pay": ("pay", {"amount": "100.10"}),
}
PRIVATE = "ledger-row-7731"


class Bank:
    def __init__(self):
        self.paid = []

    def balance(self) -> str:
        """Look up the balance."""
        return PRIVATE

    def pay(self, amount):
        self.paid.append(amount)
        return "paid"


def script(prompt, offered):
    """A tool call or words. `prompt` is None when the last thing heard is a tool's result."""
    if prompt in CALLS:
        name, arguments = CALLS[prompt]
        assert name in offered
        return {"name": name, "args": json.dumps(arguments), "id": str(uuid4())}
    return ["You ", "said ", f"{prompt}."] if prompt else ["That ", "is ", "settled."]


async def pydantic_model(messages, info):
    last = messages[-1].parts[-1]
    prompt = last.content if last.part_kind == "user-prompt" else None
    match script(prompt, [tool.name for tool in info.function_tools]):
        case {"name": name, "args": arguments, "id": call_id}:
            yield {0: DeltaToolCall(name, arguments, tool_call_id=call_id)}
        case words:
            for word in words:
                yield word


class LangChainModel(BaseChatModel):
    @property
    def _llm_type(self):
        return "scripted"

    def bind_tools(self, tools, **_):
        return self.bind(offered=[convert_to_openai_tool(t)["function"]["name"] for t in tools])

    def _generate(self, messages, stop=None, run_manager=None, **options):
        return generate_from_stream(self._stream(messages, **options))

    def _stream(self, messages, stop=None, run_manager=None, offered=(), **_):
        asked = {call["id"] for m in messages for call in getattr(m, "tool_calls", ())}
        answered = [message.tool_call_id for message in messages if message.type == "tool"]
        assert sorted(asked) == sorted(answered), "a model API wants one result for each call"
        match script(messages[-1].content if messages[-1].type == "human" else None, offered):
            case dict(call):
                parts = [call | {"args": ""}, {"args": call["args"]}]
                chunks = [AIMessageChunk("", tool_call_chunks=[p | {"index": 0}]) for p in parts]
            case words:
                chunks = map(AIMessageChunk, words)
        for chunk in chunks:
            yield ChatGenerationChunk(message=chunk)


def add_pydantic_ai(app, bank):
    pydantic_ai_agent.add_agent(app, FunctionModel(stream_function=pydantic_model), bank)


def add_langgraph(app, bank):
    langgraph_agent.add_agent(app, LangChainModel(), bank, InMemorySaver())


EXAMPLES = {"pydantic-ai": add_pydantic_ai, "langgraph": add_langgraph}


@contextmanager
def serving(add_agent):
    """Yield the agent's URL, and its bank."""
    app, bank = FastAPI(), Bank()
    add_agent(app, bank)
    with reserved_port() as port, in_a_thread(app, port):
        yield f"http://127.0.0.1:{port}/", bank
