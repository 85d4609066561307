"""Running the app under uvicorn: ports first, then the schema, and a drain before the end."""

import asyncio
import errno
import gc
import signal
import socket
from collections.abc import Callable, Coroutine, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

import structlog
import uvicorn
from filelock import FileLock, Timeout
from prometheus_client import start_http_server
from starlette.types import ASGIApp
from uvicorn.loops.auto import auto_loop_factory

from cli.errors import CommandError
from persistence.address import sqlite_file
from persistence.schema import migrate
from settings import Settings
from ui import chainlit_root

# At Python's 700, the collector takes an eighth of a busy server's time, and finds next to nothing.
YOUNG_OBJECTS = 20_000
T = TypeVar("T")
log = structlog.get_logger()


def run(main: Coroutine[Any, Any, T]) -> T:
    with asyncio.Runner(loop_factory=auto_loop_factory()) as runner:
        return runner.run(main)


@contextmanager
def port_faults(host: str, port: int, remedy: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise CommandError(f"Port {port} is in use. Stop what has it, or {remedy}.") from None
        raise CommandError(f"Cannot listen on {host} port {port}: {error.strerror}") from None


def listen(host: str, port: int, remedy: str = "choose another with --port") -> socket.socket:
    with port_faults(host, port, remedy):
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=2048)


@contextmanager
def only_server(database_url: str) -> Iterator[None]:
    with ExitStack() as stack:
        if file := sqlite_file(database_url):
            try:
                stack.enter_context(FileLock(f"{file}.serving", blocking=False))
            except Timeout:
                raise CommandError(
                    f"Another Frontdesk is serving {file}. SQLite cannot tell one process of "
                    "another's turns and sign-outs, so it takes only one. Use PostgreSQL for more."
                ) from None
        yield


class Server(uvicorn.Server):
    """Leaves signals to its caller, who has turns to drain before the sockets may close."""

    def __init__(self, app: ASGIApp, **options: Any) -> None:
        quiet: dict[str, Any] = {"log_config": None, "access_log": False, "server_header": False}
        super().__init__(uvicorn.Config(app, timeout_graceful_shutdown=2, **quiet, **options))

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield


async def until_signalled() -> None:
    loop, signalled = asyncio.get_running_loop(), asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(signalled.set))
    await signalled.wait()
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # a second Ctrl+C does not wait


async def serve(settings: Settings, listener: socket.socket, ready: Callable[[], None]) -> None:
    """Serve until SIGTERM or Ctrl+C."""
    with only_server(settings.database_url):
        if port := settings.metrics_port:
            with port_faults(
                host := listener.getsockname()[0], port, "change FRONTDESK_METRICS_PORT"
            ):
                start_http_server(port, host)
        await migrate(settings.database_url)
        chainlit_root.prepare()
        gc.disable()  # importing makes no garbage, only work for the collector
        from app import frontdesk

        async with frontdesk(settings) as app:
            server = Server(
                app.asgi,
                lifespan="off",
                proxy_headers=False,  # every address that we give out comes from the settings
                ssl_certfile=settings.tls_cert,
                ssl_keyfile=settings.tls_key,
                timeout_keep_alive=75,  # longer than a load balancer's, so that it closes first
                ws_max_size=settings.request_bytes,
                ws_ping_interval=None,  # socket.io has its own
                ws_per_message_deflate=False,
            )
            gc.freeze()  # all that was imported stays; collections need not look at it
            gc.set_threshold(YOUNG_OBJECTS)
            gc.enable()
            serving = asyncio.create_task(server.serve([listener]))
            ready()
            await until_signalled()
            await app.runner.drain()
            server.should_exit = True
            await serving
    log.info("stopped")
