from uuid import uuid4

import pytest

from tests.agent.ag_ui.wire import FINISHED, STARTED, event
from tests.support.agent import CUT, Hold, ScriptedAgent, Status, choices, chunk, offer


@pytest.fixture
def agent():
    with ScriptedAgent() as agent:
        yield agent


@pytest.fixture
def check(agent, command):
    def run(*script, options=(), settings=()):
        agent.reset()
        agent.on("Hi", *script)
        return command("check-agent", agent.url, "--prompt", "Hi", *options, settings=settings)

    return run


def test_a_good_turn_is_shown_as_the_page_would_take_it(check):
    accept = {"label": "Accept", "value": "yes", "binding": True}

    result = check(chunk("Here "), chunk("it is.\x1b[2J"), offer(), choices(accept, "No"))

    assert result.returncode == 0
    for seen in (
        "Text, in 2 chunks",
        r"> Here it is.\x1b[2J",
        "Monthly payment: $867.57",
        "Chart: ",
        "> Accept (sends 'yes'; binding)",
        "The question 'Pick a term' is open.",
        "The agent kept the contract.",
    ):
        assert seen in result.stdout


def test_declining_is_no_breach(check):
    result = check({"type": "blocked", "message": "Not that."})

    assert result.returncode == 0 and "> Not that." in result.stdout


@pytest.mark.parametrize(
    ("script", "told"),
    [
        ([offer(principal="lots"), choices("Yes")], "simulation_snapshot.principal"),
        ([b"data: {oops\n\n", choices("Yes")], "'Pick a term' is disabled"),
        ([chunk("Hi"), {"type": "chunck"}], "BREACH: skipped an event of unknown type 'chunck'"),
        ([chunk("Half"), CUT], "ended as interrupted"),
        ([chunk(" ")], "nothing to show"),
        ([Status(401)], "--token"),
        ([Status(500, "boom")], "answered 500"),
        ([chunk("Hm"), Hold()], "FRONTDESK_TURN_SECONDS"),
    ],
)
def test_a_breach_or_a_bad_ending_is_named_and_fails(check, script, told):
    result = check(*script, settings={"FRONTDESK_TURN_SECONDS": 1})

    assert result.returncode == 1
    assert told in result.stdout and "kept the contract" not in result.stdout


def test_the_token_is_sent_however_it_is_given_and_never_printed(check, agent, tmp_path):
    (file := tmp_path / "token").write_text("Bearer s3cret\r\n", "utf-8-sig")

    for way in (
        {"options": ["--token", "s3cret"]},
        {"options": ["--token-file", file]},
        {"settings": {"FRONTDESK_AGENT_TOKEN": "s3cret"}},
    ):
        result = check(Status(500, "s3cret is not welcome"), **way)
        assert [call.token for call in agent.calls] == ["s3cret"]
        assert "[token] is not welcome" in result.stdout


def test_a_conversation_can_be_continued(check, agent):
    check(chunk("Hello"), options=["--conversation", id := uuid4(), "--customer-name", "Bob"])

    assert agent.calls[0].body == {
        "prompt": "Hi",
        "customer_name": "Bob",
        "conversation_id": str(id),
    }


def test_a_run_of_only_steps_is_empty(agent, command):
    steps = [event(kind, stepName="think") for kind in ("STEP_STARTED", "STEP_FINISHED")]
    agent.on(None, STARTED, *steps, FINISHED)

    result = command("check-agent", agent.url, "--prompt", "Hi", "--protocol", "ag-ui")

    assert result.returncode == 1 and "nothing to show" in result.stdout
