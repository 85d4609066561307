"""`frontdesk demo`: the app and its two neighbours in one process, on loopback only."""

import asyncio
import json
import secrets
import socket
import sys
import threading
import webbrowser
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from starlette.types import ASGIApp

import demo
from cli import serving
from cli.errors import CommandError
from demo import agent, signin
from demo.keycloak import AUDIENCE, CLIENT_ID, REALM, KeycloakError, run_for_demo
from demo.users import USERS
from settings import Settings
from telemetry import configure_logging

HOST = "127.0.0.1"
# The demo decides where it is served and who signs people in.
NOT_HONOURED = ("OAUTH_KEYCLOAK_", "FRONTDESK_PUBLIC_URL", "FRONTDESK_TLS_")


class Memory:
    """The ports and secrets that must stay the same for sign-ins to survive a restart."""

    def __init__(self, path: Path) -> None:
        self._path = path
        path.touch(mode=0o600)
        try:
            self._values: dict[str, Any] = json.loads(path.read_text() or "{}")
        except ValueError:
            raise CommandError(f"{path} is damaged. Delete it; history is kept.") from None

    def secret(self, name: str) -> str:
        return str(self._keep(name, self._values.get(name) or secrets.token_hex(32)))

    def listener(self, name: str) -> socket.socket:
        with suppress(OSError, KeyError):
            return socket.create_server((HOST, self._values[name]))
        listener = socket.create_server((HOST, 0))
        self._keep(name, listener.getsockname()[1])
        return listener

    def _keep(self, name: str, value: object) -> object:
        if self._values.get(name) != value:
            self._values[name] = value
            self._path.write_text(json.dumps(self._values, indent=2))
        return value


@dataclass(frozen=True)
class Demo:
    port: int
    folder: Path
    token_lifetime: int
    browser: bool
    keycloak: bool

    def run(self, environment: dict[str, str]) -> None:
        listener = serving.listen(HOST, self.port)
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        memory = Memory(self.folder / "demo.json")
        sign_in_socket, agent_socket = (
            memory.listener("sign_in_port"),
            memory.listener("agent_port"),
        )
        settings = self._settings(
            environment, memory, port_of(sign_in_socket), port_of(agent_socket)
        )
        configure_logging(settings.log_level)
        neighbours: list[tuple[ASGIApp, socket.socket]] = []
        if "FRONTDESK_AGENT" not in environment:
            neighbours.append((self._sample_agent(settings), agent_socket))
        with ExitStack() as stack:
            if self.keycloak:
                self._start_keycloak(stack, settings, sign_in_socket)
            else:
                neighbours.append((self._sign_in_server(settings), sign_in_socket))
            serving.run(self._serve(settings, listener, neighbours))

    def _settings(
        self, environment: dict[str, str], memory: Memory, sign_in_port: int, agent_port: int
    ) -> Settings:
        defaults = {
            "FRONTDESK_AGENT": f"http://{HOST}:{agent_port}",
            "FRONTDESK_DATABASE_URL": f"sqlite:///{self.folder / 'frontdesk.db'}",
            "FRONTDESK_SECRET_KEY": memory.secret("secret_key"),
            "FRONTDESK_BRAND_FILE": str(Path(demo.__path__[0], "brand.toml")),
            "FRONTDESK_GENERATED_VIEWS": "true",
            "FRONTDESK_PUBLIC_URL": f"http://localhost:{self.port}",
            "OAUTH_KEYCLOAK_BASE_URL": f"http://localhost:{sign_in_port}",
            "OAUTH_KEYCLOAK_INTERNAL_URL": f"http://{HOST}:{sign_in_port}",
            "OAUTH_KEYCLOAK_REALM": REALM,
            "OAUTH_KEYCLOAK_CLIENT_ID": CLIENT_ID,
            "OAUTH_KEYCLOAK_CLIENT_SECRET": memory.secret("client_secret"),
        }
        given = {
            name: text for name, text in environment.items() if not name.startswith(NOT_HONOURED)
        }
        return Settings.read(
            {n: v for n, v in defaults.items() if f"{n}_FILE" not in given} | given
        )

    def _sample_agent(self, settings: Settings) -> ASGIApp:
        return agent.create_app(
            issuer=issuer(settings),
            jwks_url=jwks_url(settings),
            audience=AUDIENCE,
            data_dir=self.folder / "agent",
        )

    def _sign_in_server(self, settings: Settings) -> ASGIApp:
        return signin.create_app(
            base_url=settings.keycloak_base_url,
            realm=REALM,
            client_id=CLIENT_ID,
            client_secret=settings.keycloak_client_secret.get_secret_value(),
            audience=AUDIENCE,
            app_url=settings.public_url,
            data_dir=self.folder / "sign-in",
            token_lifetime=self.token_lifetime,
        )

    def _start_keycloak(self, stack: ExitStack, settings: Settings, held: socket.socket) -> None:
        print("Starting Keycloak. The first time, it is downloaded and built.", file=sys.stderr)
        port = port_of(held)
        held.close()
        keycloak = run_for_demo(
            port=port,
            app_url=settings.public_url,
            client_secret=settings.keycloak_client_secret.get_secret_value(),
            token_lifetime=self.token_lifetime,
            data_dir=self.folder / "keycloak",
        )
        try:
            stack.enter_context(keycloak)
        except KeycloakError as error:
            raise CommandError(str(error)) from None

    async def _serve(
        self,
        settings: Settings,
        listener: socket.socket,
        neighbours: list[tuple[ASGIApp, socket.socket]],
    ) -> None:
        servers = [(serving.Server(app), sock) for app, sock in neighbours]
        tasks = [asyncio.create_task(server.serve([sock])) for server, sock in servers]
        try:
            await serving.serve(settings, listener, lambda: self._announce(settings))
        finally:
            for server, _ in servers:
                server.should_exit = True
            await asyncio.gather(*tasks)

    def _announce(self, settings: Settings) -> None:
        users = " or ".join(f"{user.username} / {user.password}" for user in USERS)
        print(
            f"Frontdesk is ready at {settings.public_url}",
            f"Sign in as {users}. Stop with Ctrl+C.\n",
            "For your own agent to check tokens with:",
            f"  issuer    {issuer(settings)}",
            f"  JWKS URL  {jwks_url(settings)}",
            f"  audience  {AUDIENCE}\n",
            f"Data folder: {self.folder}",
            sep="\n",
            flush=True,
        )
        if self.browser:  # in a thread: a terminal browser would not return
            threading.Thread(
                target=webbrowser.open, args=[settings.public_url], daemon=True
            ).start()


def port_of(listener: socket.socket) -> int:
    return int(listener.getsockname()[1])


def issuer(settings: Settings) -> str:
    return f"{settings.keycloak_base_url}/realms/{REALM}"


def jwks_url(settings: Settings) -> str:
    return f"{issuer(settings)}/protocol/openid-connect/certs"
