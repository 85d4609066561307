"""The protocol that the settings name."""

from agent.endpoint import Endpoint
from agent.events.protocol import EventsAgent
from conversation.call import Agent
from settings import AgentSettings


def agent_for(settings: AgentSettings, endpoint: Endpoint) -> Agent:
    match settings.agent_protocol:
        case "events":
            return EventsAgent(endpoint, views=settings.generated_views)
        case "ag-ui":
            # Its models are slow to import, so only those who use them wait.
            from agent.ag_ui.protocol import AgUiAgent

            return AgUiAgent(
                endpoint, show_details=settings.agent_show_details, views=settings.generated_views
            )
