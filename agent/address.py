"""From what an operator pastes, a URL or an AgentCore runtime ARN, to the URL that we post to."""

import re
from urllib.parse import quote, urlsplit

ARN = re.compile(
    r"(?P<runtime>arn:(?P<partition>aws[a-z-]*):bedrock-agentcore:(?P<region>[a-z0-9-]+):\d{12}"
    r":runtime/[\w-]+)(?:/runtime-endpoint/(?P<endpoint>[\w-]+))?/?",
    re.ASCII,
)
DOMAINS = {
    "aws": "amazonaws.com",
    "aws-us-gov": "amazonaws.com",
    "aws-cn": "amazonaws.com.cn",
    "aws-eusc": "amazonaws.eu",
}


def is_arn(text: str) -> bool:
    return text.lower().startswith("arn:")


def invocation_url(text: str) -> str:
    if is_arn(text):
        return agentcore_url(text)
    url = urlsplit(text)
    path = url.path.rstrip("/").removesuffix("/invocations") + "/invocations"
    return url._replace(path=path, fragment="").geturl()


def agentcore_url(text: str) -> str:
    arn = ARN.fullmatch(text)
    if not arn:
        raise ValueError("must look like arn:aws:bedrock-agentcore:REGION:ACCOUNT:runtime/NAME-ID")
    if arn["partition"] not in DOMAINS:
        raise ValueError(f"names the partition {arn['partition']}; give the runtime's URL instead")
    host = f"bedrock-agentcore.{arn['region']}.{DOMAINS[arn['partition']]}"
    runtime = quote(arn["runtime"], safe="")
    return f"https://{host}/runtimes/{runtime}/invocations?qualifier={arn['endpoint'] or 'DEFAULT'}"
