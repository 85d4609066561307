"""The agent can be reached. It is sent no prompt and no token."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing

import httpx

from agent.transport import Transport
from cli.doctor.findings import WAIT_SECONDS, Finding, certificate_fault, fault, no_answer, ok
from settings import AgentSettings

NEXT = "`frontdesk check-agent` tries a whole turn"


async def check(settings: AgentSettings) -> AsyncIterator[Finding]:
    url = httpx.URL(settings.agent)
    address = f"{url.scheme}://{url.netloc.decode()}"
    on_agentcore = url.scheme == "https" and url.path.startswith("/runtimes/")
    try:
        async with asyncio.timeout(WAIT_SECONDS):
            finding = await (shake_hands if on_agentcore else ping)(settings, url)
    except (OSError, httpx.HTTPError) as error:
        fix = "Check FRONTDESK_AGENT, and that the agent is up and can be reached from here."
        finding = certificate_fault("Agent", address, error) or fault(
            "Agent", no_answer(address, error), fix
        )
    yield finding


async def shake_hands(settings: AgentSettings, url: httpx.URL) -> Finding:
    """AgentCore takes no request but an invocation, which would start a session."""
    _, writer = await asyncio.open_connection(url.host, url.port or 443, ssl=settings.trust())
    writer.transport.abort()
    return ok("Agent", f"{url.host} takes a TLS connection; {NEXT}")


async def ping(settings: AgentSettings, url: httpx.URL) -> Finding:
    """An agent need not have /ping: a 404 shows as well that something is there."""
    request = httpx.Request("GET", url.join("ping"))
    async with (
        aclosing(Transport(settings.agent, settings.trust())) as transport,
        aclosing(await transport.handle_async_request(request)) as response,
    ):
        found = f"{request.url} answers {response.status_code}"
    if response.status_code in (502, 503, 504):
        return fault("Agent", found, "A proxy answers, but the agent behind it does not. Start it.")
    return ok("Agent", f"can be reached ({found}); {NEXT}")
