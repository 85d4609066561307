"""A whole deployment for a test: `frontdesk serve`, PostgreSQL, an identity server and an agent."""

import ssl
import subprocess
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from demo import signin
from tests.support.agent import ScriptedAgent
from tests.support.postgres import Postgres
from tests.support.processes import FRONTDESK, Process, in_a_thread
from tests.support.programs import reserved_port

ROOMY = {"FRONTDESK_TURNS_PER_MINUTE": 100_000, "FRONTDESK_TURNS_AT_ONCE": 1000}


@dataclass
class Site:
    url: str
    settings: dict
    agent: ScriptedAgent
    postgres: Postgres
    database_url: str
    folder: Path
    app: Process = None

    @property
    def trust(self):
        return ssl.create_default_context(cafile=self.settings.get("FRONTDESK_CA_FILE"))

    def replica(self, port, **settings):
        """Another `frontdesk serve` on this site's database, not yet started."""
        scheme = self.url.partition(":")[0]
        return Process(
            [FRONTDESK, "serve", "--port", port],
            self.settings | settings,
            probe=f"{scheme}://localhost:{port}/readyz",
            log_file=self.folder / f"app-{port}.log",
        )

    def sql(self, statement):
        psql = [self.postgres.program("psql"), "-XAtq", "-v", "ON_ERROR_STOP=1", self.database_url]
        return subprocess.check_output(psql, input=statement, text=True).strip()

    @contextmanager
    def locking(self, table):
        """Make every write to a table wait."""
        psql = [self.postgres.program("psql"), "-XAtq", self.database_url]
        with subprocess.Popen(
            psql, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        ) as session:
            print(f"begin; lock {table} in share mode; select 1;", file=session.stdin, flush=True)
            session.stdout.readline()
            yield

    def dump(self):
        command = [self.postgres.program("pg_dump"), self.database_url]
        return subprocess.check_output(command, text=True)

    def reset(self):
        """Undo whatever the last test did, so that the next can share this site."""
        self.postgres.start()
        self.app.start()
        self.sql("delete from frontdesk_customers; delete from frontdesk_decisions")
        self.agent.reset()


@contextmanager
def demo_sign_in(folder, app_url, token_lifetime=300):
    """Yield the settings that point the app at a running demo sign-in server."""
    with reserved_port() as port:
        client = {"realm": "frontdesk", "client_id": "frontdesk", "client_secret": "a-secret"}
        app = signin.create_app(
            base_url=f"http://localhost:{port}",
            audience="frontdesk-agent",
            app_url=app_url,
            data_dir=folder / "sign-in",
            token_lifetime=token_lifetime,
            **client,
        )
        with in_a_thread(app, port):
            yield {f"OAUTH_KEYCLOAK_{name.upper()}": value for name, value in client.items()} | {
                "OAUTH_KEYCLOAK_BASE_URL": f"http://localhost:{port}",
                "OAUTH_KEYCLOAK_INTERNAL_URL": f"http://127.0.0.1:{port}",
                "FRONTDESK_PUBLIC_URL": app_url,
                "FRONTDESK_SECRET_KEY": "a test key, long enough to be accepted",
            }


@contextmanager
def running_site(folder, postgres, *, keycloak=None, token_lifetime=300, start=True, **settings):
    """With `keycloak`, the app has the settings that docker-compose.yml gives it."""
    with ExitStack() as stack:
        agent, database_url = stack.enter_context(ScriptedAgent()), postgres.create_database()
        if keycloak:
            port, identity = keycloak.app_port, keycloak.app_environment(database_url)
        else:
            port = stack.enter_context(reserved_port())
            sign_in = demo_sign_in(folder, f"http://localhost:{port}", token_lifetime)
            identity = stack.enter_context(sign_in) | {"FRONTDESK_DATABASE_URL": database_url}
        settings = identity | ROOMY | {"FRONTDESK_AGENT": agent.url} | settings
        site = Site(
            settings["FRONTDESK_PUBLIC_URL"], settings, agent, postgres, database_url, folder
        )
        if start:
            site.app = stack.enter_context(site.replica(port))
        yield site
