from ag_ui_langgraph import LangGraphAgent, add_langgraph_fastapi_endpoint
from langgraph.graph import END, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.types import Command, interrupt


class State(MessagesState):
    tools: list  # Frontdesk's components


def add_agent(app, model, bank, checkpointer):
    def pay(amount: str) -> str:
        """Pay an amount out."""
        return bank.pay(amount) if interrupt("Pay this out?") else "Not approved."

    async def think(state: State) -> Command:
        bound = model.bind_tools([bank.balance, pay, *state["tools"]], parallel_tool_calls=False)
        reply = await bound.ainvoke(state["messages"])
        ours = any(call["name"] in ("balance", "pay") for call in reply.tool_calls)
        return Command(update={"messages": [reply]}, goto="act" if ours else END)

    graph = StateGraph(State).add_node(think).add_node("act", ToolNode([bank.balance, pay]))
    graph = graph.set_entry_point("think").add_edge("act", "think").compile(checkpointer)
    add_langgraph_fastapi_endpoint(app, LangGraphAgent(name="bank", graph=graph))
