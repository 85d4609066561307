import pytest

from agent import endpoint
from tests.support.agent import ScriptedAgent


@pytest.fixture(autouse=True)
def short_backoff(monkeypatch):
    monkeypatch.setattr(endpoint, "BACKOFF_SECONDS", (0.01, 0.01, 0.01))


@pytest.fixture
def agent():
    with ScriptedAgent() as scripted:
        yield scripted
