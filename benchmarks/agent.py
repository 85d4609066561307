"""The paced agent: `python -m benchmarks.agent PORT`.

It writes HTTP by hand, from bytes encoded once, to pace hundreds of streams on a shared core.
POST /invocations speaks the events protocol and POST /ag-ui speaks AG-UI, text only.
"""

import asyncio
import json
import re
import sys
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

import uvloop

from benchmarks.script import Event, Script, answer

ALIVE = b"HTTP/1.1 200 OK\r\ncontent-length: 0\r\n\r\n"
HEAD = b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n"
END = b"0\r\n\r\n"
MESSAGE = {"messageId": "answer"}


@dataclass(frozen=True)
class Stream:
    script: Script
    opening: bytes
    tokens: list[bytes]
    closing: bytes


def chunk(event: Event) -> bytes:
    data = f"data: {json.dumps(event)}\n\n".encode()
    return b"%x\r\n%b\r\n" % (len(data), data)


@cache
def as_events(script: Script) -> Stream:
    tokens = [chunk({"type": "chunk", "content": token}) for token in answer(script.tokens)]
    return Stream(script, b"", tokens, b"".join(map(chunk, script.components())))


@cache
def ag_ui_tokens(count: int) -> list[bytes]:
    return [chunk({"type": "TEXT_MESSAGE_CONTENT", "delta": t} | MESSAGE) for t in answer(count)]


def as_ag_ui(request: dict[str, Any]) -> Stream:
    said = [message for message in request["messages"] if message["role"] == "user"]
    script = Script.parse(said[-1]["content"])
    run = {"threadId": request["threadId"], "runId": request["runId"]}
    start = {"type": "TEXT_MESSAGE_START", "role": "assistant"} | MESSAGE
    opening = chunk({"type": "RUN_STARTED"} | run) + chunk(start)
    closing = chunk({"type": "TEXT_MESSAGE_END"} | MESSAGE) + chunk({"type": "RUN_FINISHED"} | run)
    return Stream(script, opening, ag_ui_tokens(script.tokens), closing)


async def play(stream: Stream, writer: asyncio.StreamWriter) -> None:
    if not stream.script.rate:  # in one piece, so that no wait for a frame hides what it costs
        writer.write(b"".join([HEAD, stream.opening, *stream.tokens, stream.closing, END]))
        return
    clock = asyncio.get_running_loop().time
    began = clock()
    writer.write(HEAD + stream.opening)
    for number, token in enumerate(stream.tokens):
        if (wait := began + stream.script.due(number) - clock()) > 0:
            await asyncio.sleep(wait)
        if writer.is_closing():
            return
        writer.write(token)
    writer.write(stream.closing + END)


async def respond(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    head = await reader.readuntil(b"\r\n\r\n")
    length = re.search(rb"(?i)content-length: *(\d+)", head)
    body = await reader.readexactly(int(length[1]) if length else 0)
    if head.startswith(b"GET "):
        writer.write(ALIVE)
    elif head.startswith(b"POST /ag-ui "):
        await play(as_ag_ui(json.loads(body)), writer)
    else:
        await play(as_events(Script.parse(json.loads(body)["prompt"])), writer)


async def connection(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with suppress(asyncio.IncompleteReadError, ConnectionError):
        while True:
            await respond(reader, writer)
    writer.close()


async def serve(port: int) -> None:
    server = await asyncio.start_server(connection, "127.0.0.1", port, backlog=2048)
    await server.serve_forever()


if __name__ == "__main__":
    uvloop.run(serve(int(sys.argv[1])))
