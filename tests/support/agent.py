"""An agent that does what a test scripts, byte by byte, over a real socket."""

import json
import select
import socket
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

CUT = object()  # drop the connection, with no end to the body
DECISION_HEADER = "X-Amzn-Bedrock-AgentCore-Runtime-Custom-Decision-Id"


class Hold(threading.Event):
    """The agent is silent here until the test calls `set()`."""


@dataclass
class Status:
    """As a script's first step: reply with this, instead of an event stream."""

    code: int
    body: str = "{}"
    headers: dict = field(default_factory=dict)


@dataclass
class Call:
    path: str
    headers: object
    body: dict
    hung_up: bool = False
    ended: bool = False

    @property
    def token(self):
        return self.headers["Authorization"].removeprefix("Bearer ")


def chunk(text):
    return {"type": "chunk", "content": text}


def choices(*options, prompt="Pick a term", **more):
    return {"type": "choices", "prompt": prompt, "options": list(options), **more}


def offer(months=12, currency="USD", **more):
    schedule = [
        {
            "period": month,
            "payment": "867.57",
            "principal": f"{800 + month * 40 / months:.2f}",
            "interest": f"{67.57 - month * 40 / months:.2f}",
            "balance": f"{10000 - month * 10000 / months:.2f}",
        }
        for month in range(1, months + 1)
    ]
    summary = {"principal": "10000", "annual_rate": "7.5", "monthly_payment": "867.57"}
    totals = {"currency": currency, "term_months": months, "total_interest": "410.90"}
    return {"type": "simulation_snapshot", **summary, **totals, "schedule": schedule, **more}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        call = Call(self.path, self.headers, body)
        script = self.server.take(call)
        self.close_connection = True
        try:
            self.play(script)
        except OSError:
            call.hung_up = True
        call.ended = True

    def play(self, script):
        if script and script[0] is CUT:
            return
        if script and isinstance(status := script[0], Status):
            body = status.body.encode()
            headers = {"Content-Type": "application/json", "Content-Length": len(body)}
            self.begin(status.code, headers | status.headers)
            self.wfile.write(body)
            return
        self.begin(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        for step in script:
            match step:
                case _ if step is CUT:
                    return
                case Hold():
                    self.hold(step)
                case float():
                    time.sleep(step)
                case bytes():
                    self.wfile.write(b"%x\r\n%b\r\n" % (len(step), step))
                case _:
                    data = f"data: {json.dumps(step)}\n\n".encode()
                    self.wfile.write(b"%x\r\n%b\r\n" % (len(data), data))
        self.wfile.write(b"0\r\n\r\n")

    def begin(self, code, headers):
        self.send_response(code)
        for name, value in (headers | {"Connection": "close"}).items():
            self.send_header(name, value)
        self.end_headers()

    def hold(self, hold):
        deadline = time.monotonic() + 120
        while not hold.wait(0.02):
            closed = select.select([self.connection], [], [], 0)[0]
            if closed or time.monotonic() > deadline:
                raise ConnectionResetError

    def log_message(self, *_):
        pass


class ScriptedAgent(ThreadingHTTPServer):
    """A prompt with no script is echoed."""

    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self._lock = threading.Lock()
        self.reset()
        self._serve()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def reset(self):
        self.calls = []
        self._scripts = {}

    @contextmanager
    def down(self):
        """Refuse connections for a while."""
        self.shutdown()
        self.socket.close()
        yield
        self.socket = socket.create_server(self.server_address, backlog=self.request_queue_size)
        self._serve()

    def _serve(self):
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def on(self, prompt, *steps):
        """Script the reply to a prompt. Several for one prompt play in turn; the last repeats."""
        self._scripts.setdefault(prompt, []).append(steps)

    def take(self, call):
        prompt = call.body.get("prompt")
        with self._lock:
            self.calls.append(call)
            scripts = self._scripts.get(prompt) or [[chunk(f"You said {prompt}.")]]
            return scripts.pop(0) if len(scripts) > 1 else scripts[0]

    @property
    def prompts(self):
        return [call.body["prompt"] for call in self.calls]
