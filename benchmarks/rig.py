"""One PostgreSQL and one paced agent for the run, and a fresh app and database for each measure."""

import secrets
import subprocess
import sys
import tempfile
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar
from unittest.mock import patch

from benchmarks.apps import MOST_CUSTOMERS, Frontdesk, Stock, customer_name
from benchmarks.machine import LOAD_CORES, ON_THE_SERVERS_CORE, running_on
from demo.users import User
from tests.support.postgres import Postgres
from tests.support.processes import FRONTDESK, Process
from tests.support.programs import reserved_port
from tests.support.site import demo_sign_in

HERE = Path(__file__).parent
CHAINLIT = Path(sys.executable).with_name("chainlit")
RAISED_LIMITS = {"FRONTDESK_TURNS_PER_MINUTE": "100000"}
T = TypeVar("T")


@dataclass(frozen=True)
class Rig:
    folder: Path
    postgres: Postgres
    agent: Process
    agent_url: str
    quick: bool

    @property
    def speaking_ag_ui(self) -> dict[str, str]:
        return {"FRONTDESK_AGENT_PROTOCOL": "ag-ui", "FRONTDESK_AGENT": f"{self.agent_url}/ag-ui"}

    def size(self, full: T, quick: T) -> T:
        return quick if self.quick else full

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.folder))

    def new_database(self, kind: str = "PostgreSQL") -> str:
        if kind == "SQLite":
            return f"sqlite:///{self.new_folder() / 'frontdesk.db'}"
        return self.postgres.create_database()

    @asynccontextmanager
    async def frontdesk(
        self, database: str = "PostgreSQL", **more: str
    ) -> AsyncIterator[Frontdesk]:
        async with AsyncExitStack() as stack:
            port, database_url = stack.enter_context(reserved_port()), self.new_database(database)
            url = f"http://127.0.0.1:{port}"
            settings = stack.enter_context(demo_sign_in(self.new_folder(), url)) | RAISED_LIMITS
            settings |= {"FRONTDESK_DATABASE_URL": database_url, "FRONTDESK_AGENT": self.agent_url}
            command = [FRONTDESK, "serve", "--port", port]
            server = stack.enter_context(self._server(command, settings | more, f"{url}/readyz"))
            yield Frontdesk(url, database_url, server, stack)

    @asynccontextmanager
    async def stock(self) -> AsyncIterator[Stock]:
        async with AsyncExitStack() as stack:
            port, database_url = stack.enter_context(reserved_port()), self._stock_database()
            url = f"http://127.0.0.1:{port}"
            settings = {
                "AGENT_URL": f"{self.agent_url}/invocations",
                "DB_URL": database_url.replace("postgresql:", "postgresql+asyncpg:"),
                "CHAINLIT_AUTH_SECRET": secrets.token_hex(32),
            }
            command = [CHAINLIT, "run", HERE / "stock/stock_app.py", "--headless", "--port", port]
            server = stack.enter_context(self._server(command, settings, url))
            yield Stock(url, database_url, server, stack)

    def _stock_database(self) -> str:
        url, schema = self.new_database(), HERE / "stock/schema.sql"
        psql = self.postgres.program("psql")
        subprocess.run([psql, "-Xq", "-v", "ON_ERROR_STOP=1", "-f", schema, url], check=True)
        return url

    @contextmanager
    def _server(
        self, command: Sequence[object], settings: Mapping[str, str], probe: str
    ) -> Iterator[Process]:
        pinned, log = [*ON_THE_SERVERS_CORE, *command], self.new_folder() / "server.log"
        server = Process(pinned, settings, probe=probe, log_file=log)
        try:
            server.start()
            yield server
        finally:
            server.kill()


@contextmanager
def many_users() -> Iterator[None]:
    """The demo's sign-in server runs in this process. Give it a user for every customer."""
    names = map(customer_name, range(MOST_CUSTOMERS))
    users = [User(name, name, name, "Sam", name.title(), f"{name}@example.com") for name in names]
    with patch("demo.signin.web.USERS", users), patch("demo.signin.tokens.USERS", users):
        yield


@contextmanager
def running_rig(*, quick: bool) -> Iterator[Rig]:
    with running_on(LOAD_CORES), many_users(), ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="benchmark-")))
        postgres = stack.enter_context(Postgres(fsync=True))
        port = stack.enter_context(reserved_port())
        url, command = f"http://127.0.0.1:{port}", [sys.executable, "-m", "benchmarks.agent", port]
        agent = Process(command, {}, probe=url, log_file=folder / "agent.log", cwd=HERE.parent)
        yield Rig(folder, postgres, stack.enter_context(agent), url, quick)
