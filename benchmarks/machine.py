"""The machine: which core does what, and how to describe it beside the figures."""

import os
import platform
import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

import psutil

from tests.support.programs import require

CORES = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []
CAN_PIN = len(CORES) > 1 and shutil.which("taskset") is not None
SERVER_CORES, LOAD_CORES = CORES[:1], CORES[-1:]
ON_THE_SERVERS_CORE = ["taskset", "-c", str(CORES[0])] if CAN_PIN else []
PACKAGES = ("frontdesk", "chainlit", "uvicorn", "sqlalchemy", "asyncpg")


@contextmanager
def running_on(cores: list[int]) -> Iterator[None]:
    """Pin this thread, and so the threads and processes that it starts."""
    if not CAN_PIN:
        yield
        return
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cores)
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


def cpu_seconds(pid: int) -> float:
    times = psutil.Process(pid).cpu_times()
    return times.user + times.system


def processor() -> str:
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return model[1] if model else platform.processor() or platform.machine()


def version_of(program: str) -> str:
    printed = subprocess.run([require(program), "--version"], capture_output=True, text=True).stdout
    return str(re.findall(r"\d[\d.]+", printed)[0])


def describe() -> list[str]:
    memory = psutil.virtual_memory().total / 2**30
    versions = {"Python": platform.python_version()} | {name: version(name) for name in PACKAGES}
    versions |= {"PostgreSQL": version_of("postgres"), "Chromium": version_of("chromium")}
    return [
        f"Hardware: {processor()}, {len(CORES) or os.cpu_count()} cores, {memory:.0f} GiB, "
        f"{platform.system()} {platform.release()}. "
        f"Load average at the start: {psutil.getloadavg()[0]:.1f}.",
        "Versions: " + ", ".join(f"{name} {number}" for name, number in versions.items()) + ".",
        "The server has one core. The agent, the client and PostgreSQL share another. "
        "Chromium may use all."
        if CAN_PIN
        else "This system cannot pin processes, so all of them share every core.",
    ]
