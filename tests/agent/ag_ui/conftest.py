import pytest

from tests.agent.ag_ui.wire import Conversation


@pytest.fixture
def thread(agent):
    return Conversation(agent.url)


@pytest.fixture
def replies(agent):
    """Script the agent's next runs, in order. The last repeats."""

    def script(*runs):
        agent.reset()
        for steps in runs:
            agent.on(None, *steps)

    return script
