"""Against AWS's own libraries, on loopback. Nothing here addresses AWS."""

import json
from decimal import Decimal
from urllib.parse import urlsplit

import botocore.session
import pytest
from bedrock_agentcore.runtime import BedrockAgentCoreApp

from agent.address import invocation_url
from agent.endpoint import SESSION_HEADER
from tests.support.agent import choices, chunk
from tests.support.calls import a_turn, call_agent
from tests.support.processes import in_a_thread
from tests.support.programs import reserved_port

RUNTIME = "arn:{}:bedrock-agentcore:{}:123456789012:runtime/loans_agent-AbC123xyz0"
ARN = RUNTIME.format("aws", "eu-west-1")


@pytest.fixture(autouse=True)
def no_aws(monkeypatch):
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "dummy")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "dummy")


def aws_client(region, **options):
    session = botocore.session.get_session()
    return session.create_client("bedrock-agentcore", region_name=region, **options)


@pytest.mark.parametrize(
    ("suffix", "qualifier"), [("", "DEFAULT"), ("/runtime-endpoint/prod", "prod")]
)
async def test_our_request_has_botocores_path_and_session_header(agent, suffix, qualifier):
    turn = a_turn()
    aws_client("eu-west-1", endpoint_url=agent.url).invoke_agent_runtime(
        agentRuntimeArn=ARN,
        qualifier=qualifier,
        runtimeSessionId=str(turn.thread_id),
        payload=b"{}",
    )["response"].read()
    ours = urlsplit(invocation_url(ARN + suffix))
    await call_agent(f"{agent.url}{ours.path}?{ours.query}", turn)

    theirs, mine = agent.calls
    assert mine.path == theirs.path
    assert mine.headers[SESSION_HEADER] == theirs.headers[SESSION_HEADER]


@pytest.mark.parametrize(
    ("partition", "region"),
    [
        ("aws", "ap-northeast-2"),
        ("aws-cn", "cn-north-1"),
        ("aws-us-gov", "us-gov-west-1"),
        ("aws-eusc", "eusc-de-east-1"),
    ],
)
def test_the_host_is_the_one_that_botocore_would_choose(partition, region):
    url = invocation_url(RUNTIME.format(partition, region))
    assert url.startswith(aws_client(region).meta.endpoint_url + "/runtimes/")


async def yields_dicts():
    yield chunk("Hel")
    yield None
    yield chunk("lo")
    yield choices("24 months")


async def yields_strings():
    yield "Hel"
    yield "lo"


async def yields_json():
    yield json.dumps(chunk("Hello"))


async def yields_a_decimal():
    yield {"type": "card", "fields": [{"label": "Total", "value": Decimal("1.50")}]}


async def raises_midway():
    yield "Hel"
    raise KeyError("internal name")


def raises_at_once():
    raise KeyError("internal name")


AGENTS = {
    "dicts": (yields_dicts, "Hello", ["text", "choices"], "completed"),
    "strings": (yields_strings, "Hello", ["text"], "completed"),
    "json": (yields_json, "Hello", ["text"], "completed"),
    "a value": (lambda: {"result": "Hello"}, "Hello", ["text"], "completed"),
    "a decimal": (yields_a_decimal, "", ["unreadable"], "completed"),
    "raises midway": (raises_midway, "Hel", ["text"], ("failed", "failed")),
    "raises at once": (raises_at_once, "", [], ("failed", "failed")),
}


@pytest.fixture(scope="module")
def sdk_agent():
    app = BedrockAgentCoreApp()

    @app.entrypoint
    async def invoke(payload, context):
        if payload["prompt"] == "who":
            return f"{context.session_id} {context.request_headers['Authorization']}"
        return AGENTS[payload["prompt"]][0]()

    with reserved_port() as port, in_a_thread(app, port):
        yield f"http://127.0.0.1:{port}"


@pytest.mark.parametrize("name", AGENTS)
async def test_an_agent_on_the_sdk_is_understood(sdk_agent, name):
    result = await call_agent(sdk_agent, a_turn(name))
    assert (result.text, result.kinds, result.ending) == AGENTS[name][1:]
    if result.error:
        assert "internal name" in result.error.detail
        assert "internal name" not in result.error.notice.model_dump_json()


async def test_the_sdk_sees_the_session_and_the_customers_token(sdk_agent):
    turn = a_turn("who")
    assert (await call_agent(sdk_agent, turn)).text == f"{turn.thread_id} Bearer first-token"
