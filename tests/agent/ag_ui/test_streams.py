"""The protocol's conformance streams, and recordings of real agents.

AG_UI_STREAMS names a folder that holds them, in `conformance/` and `recorded/`.
"""

import json
import os
from pathlib import Path

import pytest

from agent.ag_ui.decoder import decode
from agent.ag_ui.history import History, wire
from agent.ag_ui.presenter import Presenter
from agent.ag_ui.run import Run
from agent.ag_ui.thread import Thread
from agent.reply import parse_json
from conversation.errors import TurnError

FOLDER = os.environ.get("AG_UI_STREAMS")
pytestmark = pytest.mark.skipif(not FOLDER, reason="AG_UI_STREAMS is not set")
CONFORMANCE = sorted(Path(FOLDER).glob("conformance/*.json")) if FOLDER else []
RECORDED = sorted(Path(FOLDER).glob("recorded/*.sse")) if FOLDER else []
ABSENT = object()
# The streams quote another client's errors. These are our words for the same causes.
CAUSES = {
    "does not match the open stream's role": "does not match its opener's role",
    "does not match the open stream's toolCallName": "does not match its opener's toolCallName",
    "The run has already finished with 'RUN_FINISHED'": "after the run had finished",
    "First TEXT_MESSAGE_CHUNK must have a messageId": "has no messageId",
    "First TOOL_CALL_CHUNK must have a toolCallName": "has no toolCallName",
    "First event must be 'RUN_STARTED'": "before RUN_STARTED",
    "Cannot send 'RUN_STARTED' while a run is still active": "while a run was active",
    "No active reasoning message found": "'m-reasoning-discipline-1', which is not open",
    "expected object, received array": "RUN_FINISHED/outcome",
    "that was not started": "which is not open",
    'reasoning\\"': "should be 'reasoning'",
}


def matches(expected, actual):
    match expected:
        case dict():
            return isinstance(actual, dict) and all(
                matches(value, actual.get(key, ABSENT)) for key, value in expected.items()
            )
        case list():
            return len(expected) == len(actual) and all(map(matches, expected, actual))
        case _:
            return expected == actual and type(expected) is type(actual)


def fold(frames, messages=(), state=None):
    history = History(list(messages), state, lambda _: None)
    run = Run(history, Presenter(Thread(history), show_details=True), lambda _: None)
    try:
        for frame in frames:
            run.take(frame)
    except TurnError as error:
        return history, error
    return history, None


def at(path, value):
    for step in path.split("."):
        value = value[int(step)] if isinstance(value, list) else value.get(step, ABSENT)
    return value


def test_the_folder_has_cases():
    assert CONFORMANCE
    assert RECORDED


@pytest.mark.parametrize("file", CONFORMANCE, ids=lambda file: file.stem)
async def test_conformance(file, agent, thread, replies):
    case = json.loads(file.read_text())
    expect, frames = case["expect"], list(map(json.dumps, case["stream"]))
    replies(case["stream"])

    result = await thread.say("hello")
    history, _ = fold(frames)

    detail = result.error.detail if result.error else ""
    assert ("broke the AG-UI protocol" in detail) == (expect["outcome"] == "failed"), detail
    if theirs := expect.get("errorContains"):
        assert next((CAUSES[words] for words in CAUSES if words in theirs), theirs) in detail
    elif run_error := expect.get("runError"):
        assert ("RUN_ERROR" if run_error is True else run_error) in detail
    else:
        assert detail in ("", "the agent cancelled its run")
    if "warnings" in expect or "noWarnings" in expect:
        assert bool(result.reports) == bool(expect.get("warnings"))
    assert matches(expect.get("request", {}), agent.calls[0].body)
    assert matches(expect.get("messages", history.messages), history.messages)
    assert expect.get("messageCount", len(history.messages)) == len(history.messages)
    assert expect.get("state", history.state) == history.state
    if expect["outcome"] == "completed":
        check_events(expect, frames)


def check_events(expect, frames):
    """RAW events are skipped unread, by design."""
    events = [wire(event) for frame in frames if (event := decode(frame, lambda _: None))]
    types = [event["type"] for event in events]
    assert [kind for kind in expect.get("eventTypes", types) if kind != "RAW"] == types
    assert set(expect.get("eventTypesAbsent", ())).isdisjoint(types)
    for path, value in expect.get("eventPaths", {}).items():
        assert at(path, events) == value
    for path in expect.get("eventAbsentPaths", ()):
        assert at(path, events) is ABSENT


@pytest.mark.parametrize("file", RECORDED, ids=lambda file: file.stem)
def test_recordings(file):
    request, expected = (
        parse_json(file.with_suffix(f".{part}.json").read_text())
        for part in ("request", "expected")
    )
    lines = file.read_text().splitlines()
    frames = [line.removeprefix("data: ") for line in lines if line.startswith("data: ")]

    history, error = fold(frames, request["messages"], request["state"])

    assert (history.messages, history.state) == (expected["messages"], expected["state"])
    assert bool(error) == ('"RUN_ERROR"' in frames[-1])
