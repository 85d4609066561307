"""A real, throwaway PostgreSQL cluster on a loopback port."""

import itertools
import os
import pwd
import shutil
import signal
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

from tenacity import Retrying, retry_if_result, stop_after_delay, wait_fixed

from tests.support.programs import require, reserved_port

HOST = "127.0.0.1"
USER = "postgres"


class Postgres:
    """Use as a context manager. Inside it, `stop()` and `start()` stage an outage."""

    def __init__(self, *, fsync: bool = False) -> None:
        self._programs = require("postgres").resolve().parent
        self._fsync = fsync
        self._numbers = itertools.count(1)
        self._server: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self.port = stack.enter_context(reserved_port())
            # Not under pytest's tmp_path, which only the user who runs the tests may enter.
            self._folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="pg-")))
            self._create_cluster()
            stack.callback(self.stop)
            self.start()
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def start(self) -> None:
        """Start the server, on the same port each time, and wait until it takes connections."""
        if self._server:
            return
        settings = {
            "listen_addresses": HOST,
            "port": self.port,
            "unix_socket_directories": "",
            "max_connections": 200,
            "fsync": "on" if self._fsync else "off",
        }
        options = [f"--{name}={value}" for name, value in settings.items()]
        command = [self.program("postgres"), "-D", "data", *options]
        with (self._folder / "log").open("ab") as log:
            self._server = subprocess.Popen(command, stdout=log, stderr=log, **self._as_owner())
        not_yet = retry_if_result(lambda ready: not ready)
        Retrying(retry=not_yet, wait=wait_fixed(0.05), stop=stop_after_delay(60))(self._is_ready)

    def stop(self) -> None:
        """Stop at once, as a crash would: open connections are cut."""
        if self._server:
            self._server.send_signal(signal.SIGQUIT)
            self._server.wait()
            self._server = None

    def create_database(self) -> str:
        """Create an empty database and return its URL."""
        name = f"test_{next(self._numbers)}"
        subprocess.run([self.program("createdb"), *self._address(), name], check=True)
        return f"postgresql://{USER}@{HOST}:{self.port}/{name}"

    def program(self, name: str) -> Path:
        """Return one of this server's own programs, such as `pg_dump`."""
        return self._programs / name

    def _create_cluster(self) -> None:
        owner = self._as_owner()
        if "user" in owner:
            shutil.chown(self._folder, owner["user"])
        options = ["--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync"]
        command = [self.program("initdb"), "-D", "data", "-U", USER, *options]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, **owner)

    def _as_owner(self) -> dict[str, Any]:
        """Return the subprocess arguments for a server program. PostgreSQL refuses root."""
        if os.geteuid() != 0:
            return {"cwd": self._folder}
        nobody = pwd.getpwnam("nobody")
        ids = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        return {"cwd": self._folder, **ids}

    def _is_ready(self) -> bool:
        if self._server and self._server.poll() is not None:
            raise RuntimeError(f"PostgreSQL stopped:\n{(self._folder / 'log').read_text()}")
        return subprocess.call([self.program("pg_isready"), "--quiet", *self._address()]) == 0

    def _address(self) -> list[str]:
        return ["-h", HOST, "-p", str(self.port), "-U", USER]
