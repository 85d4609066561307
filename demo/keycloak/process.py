"""Runs Keycloak as a child that never outlives us."""

import os
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from demo.keycloak.distribution import KeycloakError, environment

START_SECONDS = 300
STOP_SECONDS = 30

# Our end of the pipe closes however we die, even by SIGKILL; the group then ends itself.
TETHER = 'exec 3<&0; (read _ <&3; kill -TERM 0) & exec "$@" </dev/null 3<&-'


@contextmanager
def running(
    command: Sequence[str], settings: Mapping[str, str], *, log: Path, is_ready: Callable[[], bool]
) -> Iterator[int]:
    """Yield, once Keycloak is ready, the id of the process group of its script and its JVM."""
    with log.open("wb") as output:
        process = subprocess.Popen(
            ["sh", "-c", TETHER, "keycloak", *command],
            env=environment(settings),
            cwd=log.parent,
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    with process:
        try:
            _wait_until(is_ready, process, log)
            yield process.pid
        finally:
            _stop(process)


def _wait_until(is_ready: Callable[[], bool], process: subprocess.Popen[bytes], log: Path) -> None:
    deadline = time.monotonic() + START_SECONDS
    while not is_ready():
        if process.poll() is not None:
            raise _failure("stopped while starting", log)
        if time.monotonic() > deadline:
            raise _failure(f"was not ready after {START_SECONDS} seconds", log)
        time.sleep(0.25)


def _failure(what_happened: str, log: Path) -> KeycloakError:
    ending = "\n".join(log.read_text(errors="replace").splitlines()[-15:])
    return KeycloakError(f"Keycloak {what_happened}. The end of {log}:\n{ending}")


def _stop(process: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGTERM)
        os.killpg(process.pid, signal.SIGCONT)  # a paused server cannot act on the first
        try:
            process.wait(STOP_SECONDS)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
