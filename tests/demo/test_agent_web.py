import asyncio
import json
import os
import ssl
import subprocess
import sys
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import httpx
import pytest
import trustme
from joserfc import jwt
from joserfc.jwk import KeySet, RSAKey

from demo.agent import create_app

ISSUER = "https://issuer.example/realms/bank"
DECISION = {"X-Amzn-Bedrock-AgentCore-Runtime-Custom-Decision-Id": "decision"}


class Issuer(HTTPServer):
    """Signs tokens, and serves its keys over HTTPS under a private CA."""

    def __init__(self, ca_file):
        super().__init__(("127.0.0.1", 0), Keys)
        self.key, self.fetches, self.ca_file = RSAKey.generate_key(auto_kid=True), 0, ca_file
        authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.cert_pem.write_to_path(ca_file)
        authority.issue_cert("127.0.0.1").configure_cert(tls)
        self.socket = tls.wrap_socket(self.socket, server_side=True)

    def bearer(self, key=None, **changes):
        claims = {"iss": ISSUER, "aud": ["agent"], "sub": "alice", "exp": int(time.time()) + 600}
        claims = {name: value for name, value in (claims | changes).items() if value}
        token = jwt.encode({"alg": "RS256", "kid": self.key.kid}, claims, key or self.key)
        return {"Authorization": f"Bearer {token}"}


class Keys(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.fetches += 1
        body = json.dumps(KeySet([self.server.key]).as_dict(private=False)).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


@pytest.fixture
def issuer(tmp_path):
    with Issuer(tmp_path / "ca.pem") as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def start(issuer, tmp_path):
    def start(ca_file=issuer.ca_file):
        app = create_app(
            issuer=ISSUER,
            jwks_url=f"https://127.0.0.1:{issuer.server_port}/certs",
            audience="agent",
            data_dir=tmp_path / "agent",
            ca_file=ca_file,
            words_per_second=0,
        )
        return httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://agent")

    return start


async def invoke(agent, prompt, headers):
    body = {"prompt": prompt, "customer_name": "Alice Kim", "conversation_id": "thread"}
    return await agent.post("/invocations", json=body, headers=headers)


def events(response, kind):
    assert response.headers["content-type"].startswith("text/event-stream")
    frames = [json.loads(f.removeprefix("data: ")) for f in response.text.split("\n\n") if f]
    return [event for event in frames if event["type"] == kind]


async def acceptance(agent, headers):
    (picker,) = events(await invoke(agent, "10k over 2 years", headers), "choices")
    return picker["options"][0]["value"]


async def test_text_streams_word_by_word(start, issuer):
    chunks = events(await invoke(start(), "I need 10,000 for a car", issuer.bearer()), "chunk")
    assert [chunk["content"] for chunk in chunks[:3]] == ["I ", "can ", "lend "]


async def test_a_bad_token_is_refused_before_anything_is_done(start, issuer):
    agent = start()
    for headers in (
        {},
        {"Authorization": "Bearer nonsense"},
        issuer.bearer(exp=1),
        issuer.bearer(exp=None),
        issuer.bearer(sub=None),
        issuer.bearer(aud="another"),
        issuer.bearer(iss="https://another.example"),
        issuer.bearer(RSAKey.generate_key()),
    ):
        assert (await invoke(agent, "10k", headers)).status_code == 401
    assert "No request yet" in (await invoke(agent, "status", issuer.bearer())).text


async def test_keys_are_fetched_when_first_needed_and_after_a_rotation(start, issuer):
    agent = start()
    assert (await agent.get("/ping")).json() == {"status": "Healthy"}
    assert issuer.fetches == 0
    for fetches in (1, 2):
        issuer.key = RSAKey.generate_key(auto_kid=True)
        assert (await invoke(agent, "help", issuer.bearer())).status_code == 200
        assert (await invoke(agent, "help", issuer.bearer())).status_code == 200
        assert issuer.fetches == fetches


async def test_an_untrusted_issuer_is_an_outage_and_not_a_bad_token(start, issuer):
    assert (await invoke(start(ca_file=None), "help", issuer.bearer())).status_code == 503


async def test_a_bad_body_names_its_fault(start, issuer):
    response = await start().post("/invocations", json={"prompt": "hi"}, headers=issuer.bearer())
    assert (response.status_code, response.text) == (400, "conversation_id: Field required")


async def test_a_conversation_survives_a_restart_for_its_owner_only(start, issuer):
    accept = await acceptance(start(), issuer.bearer())
    agent = start()
    assert (await invoke(agent, accept, issuer.bearer(sub="bob") | DECISION)).status_code == 403
    assert not events(await invoke(agent, accept, issuer.bearer()), "disbursement_details")
    assert events(await invoke(agent, accept, issuer.bearer() | DECISION), "disbursement_details")


async def test_concurrent_acceptances_pay_out_once(start, issuer):
    agents, headers = [start() for _ in range(4)], issuer.bearer() | DECISION
    for agent in agents:
        accept = await acceptance(agent, issuer.bearer())
    answers = await asyncio.gather(*(invoke(agent, accept, headers) for agent in agents * 4))
    assert sum(len(events(answer, "disbursement_details")) for answer in answers) == 1


def test_the_command_names_every_missing_setting():
    environment = {k: v for k, v in os.environ.items() if not k.startswith("SAMPLE_AGENT_")}
    command = [sys.executable, "-m", "demo.agent"]
    run = subprocess.run(command, env=environment, capture_output=True, text=True)
    names = ("ISSUER", "JWKS_URL", "AUDIENCE", "DATA_DIR")
    assert run.returncode == 1
    assert run.stderr.splitlines() == [f"SAMPLE_AGENT_{name}: Field required" for name in names]


async def test_a_token_expires_while_the_agent_runs(start, issuer, monkeypatch):
    agent, headers, later = start(), issuer.bearer(), time.time() + 700
    assert (await invoke(agent, "help", headers)).status_code == 200
    monkeypatch.setattr(time, "time", lambda: later)
    assert (await invoke(agent, "help", headers)).status_code == 401


async def run_ag_ui(agent, headers, said, **more):
    body = {"threadId": "thread", "runId": "run", "messages": [said], **more}
    return await agent.post("/", json=body, headers=headers)


def tools_called(response):
    return [call["toolCallName"] for call in events(response, "TOOL_CALL_CHUNK")]


async def test_over_ag_ui_an_approved_offer_is_paid_once(start, issuer):
    agent, said = start(), {"role": "user", "content": "10k over 2 years"}
    offered = await run_ag_ui(agent, issuer.bearer(), said)
    assert tools_called(offered) == ["show_repayment_schedule", "Payout"]
    (interrupt,) = events(offered, "RUN_FINISHED")[0]["outcome"]["interrupts"]
    resume = [{"interruptId": interrupt["id"], "status": "resolved", "payload": {"approved": True}}]

    results = []
    for headers in (issuer.bearer(), issuer.bearer() | DECISION, issuer.bearer() | DECISION):
        response = await run_ag_ui(agent, headers, said, resume=resume)
        results += [result["content"] for result in events(response, "TOOL_CALL_RESULT")]

    assert results == ["Not paid", "Paid", "Not paid"]


async def test_over_ag_ui_a_drawing_needs_no_reply_and_a_pick_does(start, issuer):
    agent, headers = start(), issuer.bearer()
    asked = await run_ag_ui(agent, headers, {"role": "user", "content": "I need 10,000"})
    drawn = await run_ag_ui(agent, headers, {"role": "tool", "content": "Shown to the customer."})
    pick = await run_ag_ui(agent, headers, {"role": "tool", "content": '{"picked": "24 months"}'})
    assert tools_called(asked) == ["show_picker"]
    assert tools_called(drawn) == events(drawn, "TEXT_MESSAGE_CHUNK") == []
    assert tools_called(pick) == ["show_repayment_schedule", "Payout"]
