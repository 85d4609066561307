"""A customer without a browser: the same requests and socket frames that the page sends."""

import html
import json
import re
import time
import uuid
from contextlib import suppress
from urllib.parse import urljoin

import httpx
from websocket import ABNF, WebSocketConnectionClosedException, create_connection


class Customer:
    def __init__(self, site, url=None):
        self.site = site
        self.url = url or site.url
        self.http = httpx.Client(
            base_url=self.url, verify=site.trust, headers={"Origin": site.url}, timeout=30
        )
        self._sockets = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for socket in self._sockets:
            socket.close()
        self.http.close()

    def begin_sign_in(self, **query):
        """Returns the address of the identity server's form."""
        return self.http.get("/auth/oauth/keycloak", params=query).headers["location"]

    def fill_in_form(self, form_url, username="alice", password=None):
        """Returns the callback's path and query."""
        with httpx.Client(verify=self.site.trust, timeout=30) as browser:
            form = browser.get(form_url)
            action = re.search(r'<form[^>]*action="([^"]*)"', form.text)
            target = urljoin(form_url, html.unescape(action[1])) if action else form_url
            fields = {"username": username, "password": password or username}
            cookies = "; ".join(f"{c.name}={c.value}" for c in browser.cookies.jar)
            done = browser.post(target, data=fields, headers={"Cookie": cookies})
        return done.headers["location"].removeprefix(self.site.url)

    def sign_in(self, username="alice", password=None, **query):
        landed = self.http.get(self.fill_in_form(self.begin_sign_in(**query), username, password))
        assert "/login" not in landed.headers["location"], landed.headers["location"]
        return self

    @property
    def cookie(self):
        return "; ".join(f"{cookie.name}={cookie.value}" for cookie in self.http.cookies.jar)

    def tab(self, thread_id="", *, url=None, origin=None):
        self._sockets.append(Socket(self, url or self.url, thread_id, origin or self.site.url))
        return self._sockets[-1]

    def threads(self, search=None):
        query = {"pagination": {"first": 100}, "filter": {"search": search}}
        return self.http.post("/project/threads", json=query).raise_for_status().json()["data"]

    def stored(self, thread_id):
        download = self.http.get(f"/thread/{thread_id}/conversation.json")
        return download.raise_for_status().json()["turns"]


class Socket:
    """One tab. It keeps the steps and elements that Chainlit's page would have.

    It reads only while it waits. The `websockets` package reads in a thread instead, which races
    with writes on a TLS 1.3 socket and now and then loses the handshake.
    """

    def __init__(self, customer, url, thread_id, origin):
        self.steps, self.elements, self.frames, self.told = {}, {}, [], []
        self.state = self.close_code = None
        self._acks = {}
        self.ws = create_connection(
            f"{url.replace('http', 'ws', 1)}/ws/socket.io/?EIO=4&transport=websocket",
            timeout=10,
            cookie=customer.cookie,
            origin=origin,
            sslopt={"context": customer.site.trust} if url.startswith("https") else None,
            http_no_proxy=["*"],
            skip_utf8_validation=True,
        )
        self._receive(10)
        auth = {"clientType": "webapp", "sessionId": str(uuid.uuid4()), "threadId": thread_id}
        self._send("40" + json.dumps(auth))
        if not (reply := self._receive(10)).startswith("40"):
            self.close()
            raise ConnectionRefusedError(reply)
        self.emit("connection_successful")
        self.until(lambda: self.told)

    @property
    def thread_id(self):
        return self.state["id"]

    @property
    def text(self):
        answers = (s for s in self.steps.values() if s["type"] == "assistant_message")
        return "".join(step["output"] for step in answers)

    def props(self, name):
        return [e["props"] for e in self.elements.values() if e["name"] == name]

    def close(self):
        self.ws.close(timeout=0.5)

    def emit(self, *event):
        self._send("42" + json.dumps(event))

    def call(self, *event):
        """Emit, and return what the handler returned."""
        return self.answer_to(self.begin_call(*event))

    def begin_call(self, *event):
        number = len(self._acks) + 1
        self._acks[number] = None
        self._send(f"42{number}{json.dumps(event)}")
        return number

    def answer_to(self, number):
        self.until(lambda: self._acks[number] is not None)
        return next(iter(self._acks[number]), None)

    def send(self, text, **fields):
        """Returns the refusal, if there is one."""
        seen = len(self.told)
        self.call("client_message", message(text, **fields))
        return next((told for told in self.told[seen:] if told["frontdesk"] == "refused"), None)

    def ask(self, text):
        """Send, and wait for the turn to end."""
        number = self.state.get("number", 0) + 1
        refusal = self.send(text)
        assert not refusal, refusal
        return self.wait_for_turn(number)

    def pick(self, turn, option, **more):
        """Returns the reason, if it is refused."""
        return self.call("pick", {"turn": turn, "option": option, **more}).get("reason")

    def wait_for_turn(self, number, seconds=20):
        self.until(
            lambda: self.state.get("number", 0) >= number and not self.state["running"], seconds
        )
        return self

    def wait_until_closed(self, seconds=10):
        with suppress(WebSocketConnectionClosedException, ConnectionError):
            self.until(lambda: False, seconds)

    def until(self, condition, seconds=20):
        deadline = time.monotonic() + seconds
        while not condition():
            self._take(self._receive(deadline - time.monotonic()))

    def _send(self, frame):
        self.ws.settimeout(10)
        self.ws.send(frame)

    def _receive(self, seconds):
        self.ws.settimeout(max(seconds, 0.001))
        frame = self.ws.recv_frame()
        if frame.opcode == ABNF.OPCODE_CLOSE:
            self.close_code = int.from_bytes(frame.data[:2])
            self.ws.shutdown()
            raise WebSocketConnectionClosedException(self.close_code)
        return frame.data.decode()

    def _take(self, frame):
        self.frames.append(frame)
        kind, number, body = re.fullmatch(r"(\d\d?)(\d*)(.*)", frame, re.DOTALL).groups()
        if kind == "2":
            self._send("3")
        elif kind == "43":
            self._acks[int(number)] = json.loads(body)
        elif kind == "42":
            name, data = json.loads(body)
            apply_event(self.steps, self.elements, name, data)
            if name == "window_message":
                self.told.append(data)
                self.state = data if data["frontdesk"] == "thread" else self.state


def message(text, **fields):
    step = {"id": str(uuid.uuid4()), "name": "someone", "type": "user_message", "output": text}
    return {"message": step | fields, "fileReferences": []}


def apply_event(steps, elements, name, data):
    """What Chainlit's page does with each event."""
    match name:
        case "resume_thread":
            steps.clear()
            elements.clear()
            steps.update({step["id"]: step for step in data["steps"]})
            elements.update({element["id"]: element for element in data["elements"]})
        case "new_message" | "stream_start" | "update_message":
            steps[data["id"]] = steps.get(data["id"], {}) | data
        case "stream_token":
            before = "" if data["isSequence"] else steps[data["id"]]["output"]
            steps[data["id"]] = steps[data["id"]] | {"output": before + data["token"]}
        case "delete_message":
            steps.pop(data["id"], None)
        case "element":
            elements[data["id"]] = data
        case "remove_element":
            del elements[data["id"]]
