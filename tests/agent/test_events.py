"""Every dialect of the wire protocol, whole and split at any byte."""

import asyncio
import json
from decimal import Decimal
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.events.protocol import EventsAgent
from conversation.entries import STORED
from tests.support.agent import choices, chunk, offer
from tests.support.calls import Recording, collect


def sse(*events):
    return "".join(
        f"data: {json.dumps(event, ensure_ascii=False)}\n\n" for event in events
    ).encode()


def strands(text):
    return {"event": {"contentBlockDelta": {"delta": {"text": text}, "contentBlockIndex": 0}}}


def read(*reads, **options):
    return asyncio.run(collect(EventsAgent(Recording(*reads, **options))))


FAILED, BLOCKED = ("failed", "failed"), ("blocked", "blocked")
HI = b'{"type":"chunk","content":"Hi"}'
# The stream, then its text, its kinds of entry and its ending.
STREAMS = {
    "chunks": (sse(chunk("연 7.5"), chunk("% 💶")), "연 7.5% 💶", ["text"]),
    "text after a card": (
        sse(chunk("a"), {"type": "card", "fields": []}, chunk("b")),
        "ab",
        ["text", "card", "text"],
    ),
    "named events": (b'event: chunk\ndata: {"content":"Hi"}\n\nevent: done\n\n', "Hi", ["text"]),
    "strings": (sse("Hel", "lo"), "Hello", ["text"]),
    "events in strings": (
        sse(json.dumps(chunk("Hi")), json.dumps({"type": "new"}), json.dumps(choices("a"))),
        "Hi",
        ["text", "choices"],
    ),
    "strings stay text": (sse("See ", HI.decode()), f"See {HI.decode()}", ["text"]),
    "other JSON is text": (sse('{"type": "loan"}'), '{"type": "loan"}', ["text"]),
    "a chunk is not parsed again": (sse(chunk(HI.decode())), HI.decode(), ["text"]),
    "Strands": (
        sse(
            {"init_event_loop": True},
            strands("Hel"),
            "{'data': 'Hel', 'delta': {'text': 'Hel'}, 'agent': <strands.Agent object>}",
            strands("lo"),
            {"event": {"messageStop": {"stopReason": "end_turn"}}},
            {"message": {"role": "assistant", "content": [{"text": "Hello"}]}},
            "{'result': AgentResult(stop_reason='end_turn')}",
        ),
        "Hello",
        ["text"],
    ),
    "LangGraph": (
        sse(
            {"type": "AIMessageChunk", "content": "Hel"},
            {"type": "AIMessageChunk", "content": [{"type": "reasoning", "text": "hm"}]},
            {"type": "AIMessageChunk", "content": [{"type": "text", "text": "lo"}]},
        ),
        "Hello",
        ["text"],
    ),
    "a repr": (sse(repr({"type": "card", "total": Decimal(1)})), "", ["unreadable"]),
    "a frame in a string": (sse(f"data: {HI.decode()}\n\n"), "", ["unreadable"]),
    "a raised error": (
        sse(chunk("a"), {"error": "KeyError: 'x'", "message": "m"}),
        "a",
        ["text"],
        FAILED,
    ),
    "a named error": (b"event: error\ndata: it broke\n\n", "", [], FAILED),
    "an error with no message": (sse({"type": "error"}), "", [], FAILED),
    "blocked": (sse({"type": "blocked", "message": "No."}), "", [], BLOCKED),
    "done": (sse(chunk("a"), {"type": "done"}, chunk("b")), "a", ["text"]),
    "[DONE]": (sse("a") + b"data: [DONE]\n\n" + sse("b"), "a", ["text"]),
    "noise": (
        b": ping\n\ndata: null\n\ndata:\n\nid: 1\n\nevent: ping\ndata: x\n\n" + sse("a"),
        "a",
        ["text"],
    ),
    "CRLF": (b"data: %b\r\n\r\ndata: %b\r\n\r\n" % (HI, HI), "HiHi", ["text"]),
    "CR": (b"data: %b\r\rdata: %b\r\r" % (HI, HI), "HiHi", ["text"]),
    "BOM": (b"\xef\xbb\xbf" + sse("a"), "a", ["text"]),
    "data over lines": (b'data: {"type":"chunk",\ndata: "content":"Hi"}\n\n', "Hi", ["text"]),
    "a line separator": (sse(chunk("a\u2028b\x85")), "a\u2028b\x85", ["text"]),
    "no last blank line": (b"data: " + HI, "Hi", ["text"]),
    "an unknown type": (sse({"type": "usage"}, {"type": ["odd"]}, chunk("a")), "a", ["text"]),
    "a bad body": (sse({"type": "table", "rows": 1}, chunk("a")), "a", ["unreadable", "text"]),
    "not JSON": (b"data: hello\n\n", "", ["unreadable"]),
    "NaN": (sse(offer(principal=float("nan"))), "", ["unreadable"]),
    "infinity in a cell": (
        sse({"type": "table", "columns": ["a"], "rows": [[1e999]]}),
        "",
        ["unreadable"],
    ),
    "an enormous exponent": (sse(offer(principal="1e999999999")), "", ["unreadable"]),
    "deep nesting": (b"data: " + b"[" * 3000 + b"\n\n", "", ["unreadable"]),
    "NUL and a lone surrogate": (rb'data: "a\u0000b\ud800c"', "a\ufffdb\ufffdc", ["text"]),
}


@pytest.mark.parametrize("name", STREAMS)
def test_a_stream_means_the_same_whole_and_byte_by_byte(name):
    stream, text, kinds, ending = (*STREAMS[name], "completed")[:4]
    for reads in ([stream], [bytes([byte]) for byte in stream]):
        result = read(*reads)
        assert (result.text, result.kinds, result.ending) == (text, kinds, ending)


@settings(max_examples=300)
@given(st.sampled_from(sorted(STREAMS)), st.lists(st.floats(0, 1), max_size=8))
def test_a_stream_means_the_same_wherever_it_is_split(name, shares):
    stream = STREAMS[name][0]
    cuts = [0, *sorted(int(share * len(stream)) for share in shares), len(stream)]
    whole, split = read(stream), read(*(stream[a:b] for a, b in pairwise(cuts)))
    assert (split.entries, split.ending) == (whole.entries, whole.ending)


NAMES = [
    "type",
    "content",
    "prompt",
    "options",
    "label",
    "value",
    "title",
    "fields",
    "columns",
    "rows",
    "figure",
    "data",
    "x",
    "y",
    "error",
]
KINDS = [
    "chunk",
    "choices",
    "card",
    "table",
    "chart",
    "snapshot",
    "error",
    "blocked",
    "AIMessageChunk",
    "bar",
]
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text() | st.sampled_from(KINDS),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(NAMES), inner),
    max_leaves=12,
)


@given(st.sampled_from(KINDS), st.dictionaries(st.sampled_from(NAMES[1:]), ANY_JSON), ANY_JSON)
def test_any_json_is_survived_and_what_is_kept_can_be_stored(kind, body, other):
    stream = "".join(f"data: {json.dumps(e)}\n\n" for e in (other, body | {"type": kind}))
    entries = read(stream.encode()).entries
    assert STORED.validate_json(STORED.dump_json(entries)) == entries


@pytest.mark.parametrize(
    "body", ["Hi", {"result": "Hi"}, {"result": {"content": [{"text": "H"}, {"text": "i"}]}}]
)
def test_a_json_reply_is_one_text_answer(body):
    assert (
        read(json.dumps(body).encode(), media_type="Application/JSON; charset=utf-8").text == "Hi"
    )


def test_figures_keep_every_digit():
    row = b'{"type":"table","columns":["a","b","c"],"rows":[[7.50,12345678901234567890.01,1e3]]}'
    [table] = read(b"data: " + row).entries
    assert table.rows == (("7.50", "12345678901234567890.01", "1000"),)


def test_the_log_names_the_field_and_how_to_fix_the_agent():
    bad = offer() | {"schedule": [{"period": 1, "payment": "secret"}]}
    field, fix = read(sse(bad, repr(chunk("x")))).reports
    assert "schedule.0.payment" in field
    assert "secret" not in field
    assert 'model_dump(mode="json")' in fix


def test_an_errors_detail_is_for_the_log_and_its_message_for_the_customer():
    error = read(sse({"type": "error", "message": "Try later.", "detail": "KeyError"})).error
    assert error.notice.message == "Try later."
    assert "KeyError" in error.detail
    assert read(sse({"error": "KeyError", "message": "KeyError"})).error.notice.message == ""


@pytest.mark.parametrize("reads", [[sse("x" * 2000)], [b"data: " + b"x" * 600] * 1000])
def test_an_event_past_the_limit_ends_the_turn_and_names_it(reads):
    result = read(sse("kept"), *reads, FRONTDESK_EVENT_BYTES="1024")
    assert (result.text, result.ending) == ("kept", ("failed", "event_too_large"))
    assert result.error.notice.limit == "1,024 B"


def test_heartbeats_do_not_add_up_to_a_large_event():
    assert (
        read(*[b": ping\n\n"] * 500, sse("a"), FRONTDESK_EVENT_BYTES="1024").ending == "completed"
    )


def test_a_turn_past_the_limit_keeps_what_came_before():
    result = read(*[sse("x" * 90)] * 100, FRONTDESK_TURN_BYTES="1000")
    assert (len(result.text), result.ending) == (900, ("failed", "turn_too_large"))
