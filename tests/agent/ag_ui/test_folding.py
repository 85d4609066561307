"""The pure parts, over generated streams."""

import json
from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

from agent.ag_ui.presenter import Presenter
from agent.ag_ui.run import Run
from agent.ag_ui.thread import Thread
from agent.reply import parse_json, write_json
from conversation.errors import TurnError
from conversation.memory import Recollection
from tests.agent.ag_ui.wire import STARTED, event, run, text, tool_call, tool_result
from tests.support.calls import a_turn

DELTAS = st.lists(st.text("abcé👩 ", max_size=3), max_size=4)
NAMES = st.sampled_from("ab")
CALL = {"id": "a", "type": "function", "function": {"name": "pay", "arguments": "{}"}}
MESSAGES = st.sampled_from(
    [
        {"id": "u", "role": "user", "content": "hello"},
        {"id": "a", "role": "assistant", "content": "Hi", "toolCalls": [CALL]},
        {"id": "b", "role": "activity", "activityType": "x", "content": {}},
        {"id": "r", "role": "tool", "toolCallId": "a", "content": "paid"},
    ]
)
ITEMS = st.one_of(
    st.builds(text, NAMES, st.just("x")),
    st.builds(tool_call, NAMES, st.sampled_from(["pay", "show_card"]), st.just({"fields": []})),
    st.builds(lambda name: [tool_result(name, "ok")], NAMES),
    st.builds(lambda name: [event("TEXT_MESSAGE_CHUNK", messageId=name, delta="x")], NAMES),
    st.builds(
        lambda name: [event("ACTIVITY_SNAPSHOT", messageId=name, activityType="x", content={})],
        NAMES,
    ),
    st.builds(
        lambda messages: [event("MESSAGES_SNAPSHOT", messages=messages)],
        st.lists(MESSAGES, unique_by=str),
    ),
)


@st.composite
def interleaved(draw, items):
    queues, events = [list(item) for item in items], []
    while queues := [queue for queue in queues if queue]:
        events.append(queues[draw(st.integers(0, len(queues) - 1))].pop(0))
    return events


def play(events):
    thread = Thread.recalled(Recollection(), print)
    thread.begin_turn(a_turn())
    presenter = Presenter(thread, show_details=True)
    thread.begin_run()
    reading, entries = Run(thread.history, presenter, print), []
    with suppress(TurnError):
        for each in events:
            entries += reading.take(json.dumps(each))
    thread.end_run()
    return thread, "".join(said for said in entries if isinstance(said, str))


@given(st.lists(DELTAS, max_size=4), st.data())
def test_interleaved_messages_are_shown_and_kept_whole(messages, data):
    items = [text(f"m{number}", *deltas) for number, deltas in enumerate(messages)]
    thread, shown = play(run(*data.draw(interleaved(items))))
    whole = sorted(map("".join, messages))
    assert sorted(filter(None, shown.split("\n\n"))) == list(filter(None, whole))
    assert sorted(message["content"] for message in thread.history.messages[1:]) == whole


@given(DELTAS)
def test_chunks_mean_the_same_as_start_content_and_end(deltas):
    chunks = [event("TEXT_MESSAGE_CHUNK", delta=delta) for delta in deltas]
    short, shown = play(run(event("TEXT_MESSAGE_CHUNK", messageId="m"), *chunks))
    long, _ = play(run(*text("m", *deltas)))
    assert (short.history.messages[1:], shown) == (long.history.messages[1:], "".join(deltas))


@given(st.lists(ITEMS, max_size=6), st.data())
def test_wherever_any_stream_is_cut_the_next_run_has_whole_calls_with_results(items, data):
    events = data.draw(interleaved(items))
    thread, _ = play([STARTED, *events[: data.draw(st.integers(0, len(events)))]])

    messages = Thread.recalled(Recollection(thread.memory()), print).begin_run()["messages"]

    answered = {message.get("toolCallId") for message in messages}
    for call in (call for message in messages for call in message.get("toolCalls", ())):
        assert call["id"] in answered
        json.loads(call["function"]["arguments"])


@given(st.from_regex(r"[1-9][0-9]{0,30}(\.[0-9]{1,30})?", fullmatch=True))
def test_a_number_is_written_as_it_was_read(number):
    assert write_json(parse_json(f"[{number}]")) == f"[{number}]"
