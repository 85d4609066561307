"""The real Keycloak, started as docker-compose.yml starts it: HTTPS, two hostnames, PostgreSQL.

The browser's hostname is `localhost`. Hostnames inside compose's network become `127.0.0.1`.
"""

import os
import signal
import ssl
import subprocess
import tempfile
import uuid
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import httpx

from demo.keycloak.distribution import DownloadError, install
from demo.keycloak.process import running
from demo.keycloak.realm import RealmAdmin
from tests.support.compose import SERVICES, Compose, mounts
from tests.support.postgres import Postgres
from tests.support.programs import require, reserved_port, unavailable

BACK_CHANNEL_URL = "backchannel.logout.url"
GROUPS_CLAIM = {
    "name": "groups",
    "protocol": "openid-connect",
    "protocolMapper": "oidc-group-membership-mapper",
    "config": {"claim.name": "groups", "access.token.claim": "true", "id.token.claim": "true"},
}


@dataclass(frozen=True)
class Account:
    id: str
    username: str
    password: str


def require_keycloak(home: Path, settings: dict[str, str]) -> None:
    """Install Keycloak in `home`, or skip as for any other missing program."""
    require("java")
    require("mvn")
    try:
        install(home, settings)
    except DownloadError as error:
        unavailable(str(error))


class Keycloak:
    """Use as a context manager. It keeps ports for the app and the agent, but starts neither."""

    def __init__(self, postgres: Postgres) -> None:
        self._postgres = postgres

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self._folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="kc-")))
            self.port, self.app_port, self.agent_port, self._health_port = (
                stack.enter_context(reserved_port()) for _ in range(4)
            )
            self.log_file = self._folder / "keycloak.log"
            self.compose = Compose(self._folder, self._local_names())
            self.compose.prepare()
            self._start(stack)
            self._connect(stack)
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    # What the app and the sample agent need

    @property
    def base_url(self) -> str:
        return self.compose.environment("app")["OAUTH_KEYCLOAK_BASE_URL"]

    @property
    def internal_url(self) -> str:
        return self.compose.environment("app")["OAUTH_KEYCLOAK_INTERNAL_URL"]

    @property
    def app_url(self) -> str:
        return self.compose.environment("app")["FRONTDESK_PUBLIC_URL"]

    @property
    def ca_file(self) -> Path:
        return Path(self.compose.environment("app")["FRONTDESK_CA_FILE"])

    def app_environment(self, database_url: str) -> dict[str, str]:
        url_file = self._folder / f"database-url-{uuid.uuid4()}"
        url_file.write_text(database_url)
        return self.compose.environment("app") | {"FRONTDESK_DATABASE_URL_FILE": str(url_file)}

    def agent_environment(self) -> dict[str, str]:
        return self.compose.environment("sample-agent")

    # What an administrator can do

    def add_user(self, *, email: str | None = None, groups: int = 0) -> Account:
        """Add a customer named Casey Park, whose sessions no other test shares."""
        account = Account(str(uuid.uuid4()), f"casey-{uuid.uuid4().hex[:8]}", "a-password")
        names = [f"{account.username}-group-{number}" for number in range(groups)]
        user = {
            "id": account.id,
            "username": account.username,
            "firstName": "Casey",
            "lastName": "Park",
            "email": email,
            "enabled": True,
            "groups": names,
            "credentials": [{"type": "password", "value": account.password}],
        }
        additions = {"users": [user], "groups": [{"name": n, "path": f"/{n}"} for n in names]}
        self.admin.request("POST", "/partialImport", json={"ifResourceExists": "FAIL", **additions})
        return account

    def sessions(self, user_id: str) -> list[dict[str, Any]]:
        return self.admin.request("GET", f"/users/{user_id}/sessions").json()

    def sign_out(self, user_id: str) -> None:
        """End each of a user's sessions. Keycloak tells the app over the back channel."""
        for session in self.sessions(user_id):
            self.admin.request("DELETE", f"/sessions/{session['id']}")

    def end_sessions_silently(self, user_id: str) -> None:
        """End a user's sessions so that the app finds out only at its next refresh."""
        url = self.admin.client()["attributes"][BACK_CHANNEL_URL]
        self.admin.update_client({"attributes": {BACK_CHANNEL_URL: ""}})
        try:
            self.sign_out(user_id)
        finally:
            self.admin.update_client({"attributes": {BACK_CHANNEL_URL: url}})

    def set_access_token_lifetime(self, seconds: int) -> None:
        self.admin.set_access_token_lifetime(seconds)

    def refresh_count(self, user_id: str) -> int:
        """Count the refreshes that Keycloak has granted to a user."""
        query = {"type": "REFRESH_TOKEN", "user": user_id, "max": 10_000}
        return len(self.admin.request("GET", "/events", params=query).json())

    def pause(self) -> None:
        """Freeze the server: connections open, and nothing answers."""
        os.killpg(self._group, signal.SIGSTOP)

    def resume(self) -> None:
        os.killpg(self._group, signal.SIGCONT)

    def reset(self) -> None:
        """Undo `pause` and `set_access_token_lifetime`, for the next test."""
        self.resume()
        self.set_access_token_lifetime(self._realm_token_lifetime)

    def _local_names(self) -> dict[str, str]:
        return {
            "localhost:8443": f"localhost:{self.app_port}",
            "app:8443": f"127.0.0.1:{self.app_port}",
            "localhost:8543": f"localhost:{self.port}",
            "keycloak:8443": f"127.0.0.1:{self.port}",
            "keycloak-db:5432": f"127.0.0.1:{self._postgres.port}",
            "sample-agent:8080": f"127.0.0.1:{self.agent_port}",
            "0.0.0.0": "127.0.0.1",
            "8080": str(self.agent_port),
            "9000": str(self._health_port),
            "/opt/keycloak": str(self._folder / "home"),
        }

    def _start(self, stack: ExitStack) -> None:
        home = self._folder / "home"
        settings = self.compose.environment("keycloak") | {"KC_HTTPS_PORT": str(self.port)}
        require_keycloak(home, settings)
        for target, source in mounts("keycloak").items():
            if Path(target).is_relative_to("/opt/keycloak"):
                link = home / Path(target).relative_to("/opt/keycloak")
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(self.compose.volume(source))
        self._create_database(stack)
        server = running(
            self.compose.command("keycloak"),
            settings,
            log=self.log_file,
            is_ready=lambda: self.compose.is_healthy("keycloak"),
        )
        self._group = stack.enter_context(server)

    def _create_database(self, stack: ExitStack) -> None:
        names = SERVICES["keycloak-db"]["environment"]
        user, database = names["POSTGRES_USER"], names["POSTGRES_DB"]
        self._sql(f"create user {user}", f"create database {database} owner {user}")
        stack.callback(self._sql, f"drop database {database} with (force)", f"drop user {user}")

    def _sql(self, *statements: str) -> None:
        url = f"postgresql://postgres@127.0.0.1:{self._postgres.port}"
        commands = [f"--command={statement}" for statement in statements]
        subprocess.run([self._postgres.program("psql"), "-Xq", *commands, url], check=True)

    def _connect(self, stack: ExitStack) -> None:
        trust = ssl.create_default_context(cafile=self.ca_file)
        http = httpx.Client(base_url=self.base_url, verify=trust, timeout=60, trust_env=False)
        password = (self.compose.volume("keycloak-secrets") / "admin-password").read_text()
        self.admin = RealmAdmin(stack.enter_context(http), password)
        self._realm_token_lifetime = self.admin.request("GET").json()["accessTokenLifespan"]
        events = {"eventsEnabled": True, "enabledEventTypes": ["REFRESH_TOKEN"]}
        self.admin.request("PUT", json=events)
        # As many banks do; it is what makes the tokens of a user in 200 groups large.
        mappers = f"/clients/{self.admin.client()['id']}/protocol-mappers/models"
        self.admin.request("POST", mappers, json=GROUPS_CLAIM)
