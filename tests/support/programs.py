"""Finds the outside programs that the tests run, and gets those that are missing.

Debian's packages are installed only when we are already root; sudo is never used. What cannot
be had skips the test and names the command that installs it. With CI=true that is a failure.
"""

import os
import shutil
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

import pytest
from filelock import FileLock

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "frontdesk"


@dataclass(frozen=True)
class Program:
    commands: tuple[str, ...]
    apt: str = ""
    conda: str = ""
    folders: tuple[str, ...] = ()  # patterns below /, where installers put it off the PATH

    @property
    def conda_prefix(self) -> Path:
        return CACHE / "programs" / self.commands[0]


PROGRAMS = {
    "chromium": Program(
        (
            "chromium-headless-shell",
            "chromium",
            "chromium-browser",
            "google-chrome",
            "Google Chrome",
        ),
        apt="chromium-headless-shell",
        folders=("Applications/Google Chrome.app/Contents/MacOS",),
    ),
    "postgres": Program(
        ("postgres",), apt="postgresql", folders=("usr/lib/postgresql/*/bin", "usr/pgsql-*/bin")
    ),
    "java": Program(("java",), apt="default-jre-headless"),
    "mvn": Program(("mvn",), apt="maven"),
    "nginx": Program(("nginx",), apt="nginx-light", folders=("usr/sbin",)),
    "docker-compose": Program(
        ("docker-compose",), conda="docker-compose", folders=("usr/lib*/docker/cli-plugins",)
    ),
    "helm": Program(("helm",), conda="kubernetes-helm"),
}


def require(name: str) -> Path:
    """Return the path of one of PROGRAMS, installing it first if need be."""
    program = PROGRAMS[name]
    CACHE.mkdir(parents=True, exist_ok=True)
    # Looking waits for the lock too: a package's files appear before it is ready for use.
    with FileLock(CACHE / "programs.lock"):
        trouble = _install(program) if not _find(program) and _may_install(program) else ""
        path = _find(program)
    if not path:
        command = " && ".join(" ".join(step) for step in _install_steps(program))
        unavailable(f"{name} is missing. Install it with: {command}\n{trouble}".strip())
    return path


def unavailable(reason: str) -> NoReturn:
    """Skip the test; in CI, where everything must run, fail it."""
    if os.environ.get("CI", "").lower() == "true":
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


@contextmanager
def reserved_port() -> Iterator[int]:
    """Yield a loopback port that stays ours while the server on it is down.

    Linux hands a bound port to nobody else, yet lets a server with SO_REUSEADDR listen on it.
    """
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        port = holder.getsockname()[1]
        if sys.platform != "linux":
            holder.close()
        yield port


def _find(program: Program) -> Path | None:
    installed = [path for folder in program.folders for path in Path("/").glob(folder)]
    folders = [program.conda_prefix / "bin", *sorted(installed, reverse=True), *os.get_exec_path()]
    search_path = os.pathsep.join(map(str, folders))
    found = (shutil.which(command, path=search_path) for command in program.commands)
    return next((Path(path) for path in found if path), None)


def _may_install(program: Program) -> bool:
    if program.conda:
        return bool(shutil.which("micromamba"))
    return bool(shutil.which("apt-get")) and os.geteuid() == 0


def _install_steps(program: Program) -> list[list[str]]:
    if program.conda:
        create = ["micromamba", "create", "-y", "-p", str(program.conda_prefix)]
        return [[*create, "--override-channels", "-c", "conda-forge", program.conda]]
    install = ["apt-get", "install", "-y", "--no-install-recommends", program.apt]
    return [["apt-get", "update"], install]


def _install(program: Program) -> str:
    """Run the installer, and return its complaint if it has one."""
    environment = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
    for step in _install_steps(program):
        result = subprocess.run(step, env=environment, capture_output=True, text=True)
    return result.stderr[-2000:] if result.returncode else ""
