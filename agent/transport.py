"""An httpx transport on aiohttp, whose C parser halves the cost of a stream.

It is ours, and not httpx-aiohttp's, for two rules:
- ConnectError means that no connection was made, and nothing else. A turn is sent again on it.
- The socket is read only when the caller asks, so tokens gather in the kernel between frames.

A response's `all_read` extension says whether its body is used up, so that no frame is waited for.
"""

import ssl
from collections.abc import AsyncIterator
from urllib.request import getproxies, proxy_bypass

import aiohttp
import httpx
from yarl import URL

from settings import is_loopback

CONNECT_SECONDS = 5
# Below uvicorn's 5 s: a request sent as the agent closes an idle connection has an unknown outcome.
KEEPALIVE_SECONDS = 2


class Body(httpx.AsyncByteStream):
    def __init__(self, response: aiohttp.ClientResponse) -> None:
        self._response = response

    async def __aiter__(self) -> AsyncIterator[bytes]:
        try:
            while data := await self._response.content.readany():
                connection = self._response.connection  # None once the whole body has arrived
                if socket := connection and connection.transport:
                    socket.pause_reading()
                yield data
                if socket and not socket.is_closing():
                    socket.resume_reading()
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError) as error:
            raise httpx.ReadError(type(error).__name__) from error

    async def aclose(self) -> None:
        self._response.close()


class Transport(httpx.AsyncBaseTransport):
    def __init__(self, url: str, trust: ssl.SSLContext) -> None:
        address = URL(url)
        direct = is_loopback(address.host) or proxy_bypass(address.host or "")
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, ssl=trust, keepalive_timeout=KEEPALIVE_SECONDS),
            timeout=aiohttp.ClientTimeout(connect=CONNECT_SECONDS),
            cookie_jar=aiohttp.DummyCookieJar(),  # one customer's cookies must not go with another
            auto_decompress=False,
            proxy=None if direct else getproxies().get(address.scheme),
        )

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        try:
            response = await self._session.request(
                request.method,
                URL(str(request.url), encoded=True),
                headers=request.headers.multi_items(),
                data=request.content or None,
                allow_redirects=False,
            )
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError) as error:
            raise httpx.ConnectError(str(error)) from error
        except aiohttp.ClientError as error:
            # Only the name: aiohttp's own text can quote the request's headers.
            raise httpx.ReadError(type(error).__name__) from error
        return httpx.Response(
            response.status,
            headers=response.raw_headers,
            stream=Body(response),
            extensions={"all_read": response.content.at_eof},
        )

    async def aclose(self) -> None:
        await self._session.close()
