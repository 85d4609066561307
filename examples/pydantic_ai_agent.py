from fastapi import Request, Response
from pydantic_ai import Agent, DeferredToolRequests
from pydantic_ai.ui.ag_ui import AGUIAdapter


def add_agent(app, model, bank):
    agent = Agent(model, tools=[bank.balance], output_type=[str, DeferredToolRequests])

    @agent.tool_plain(requires_approval=True)
    def pay(amount: str) -> str:
        """Pay an amount out."""
        return bank.pay(amount)

    @app.post("/")
    async def run(request: Request) -> Response:
        return await AGUIAdapter.dispatch_request(request, agent=agent)
