"""Reads docker-compose.yml, so that the tests run its services as plain local processes.

Only addresses and paths are translated. A wrong name, file or script there fails the tests here.
"""

import os
import re
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

ROOT = Path(__file__).parents[2]
COMPOSE_FILE = ROOT / "docker-compose.yml"
SERVICES: dict[str, Any] = yaml.safe_load(COMPOSE_FILE.read_text())["services"]
IMAGE_FILES = "/opt/frontdesk"  # where the Dockerfile copies files of the checkout


def mounts(service: str) -> dict[str, str]:
    """Return each of a service's mount points with the volume or folder that is mounted there."""
    parts = (mount.split(":") for mount in SERVICES[service]["volumes"])
    return {target: source for source, target, *_ in parts}


class Compose:
    """The services, with their volumes under `folder` and with `local` names for compose's."""

    def __init__(self, folder: Path, local: Mapping[str, str] | None = None) -> None:
        self._folder = folder
        self._local = {IMAGE_FILES: str(ROOT), **(local or {})}

    def volume(self, name: str) -> Path:
        if name.startswith("./"):
            return ROOT / name
        path = self._folder / "volumes" / name
        path.mkdir(parents=True, exist_ok=True)
        return path

    def environment(self, service: str) -> dict[str, str]:
        settings = SERVICES[service]["environment"]
        return {name: self._translate(service, value) for name, value in settings.items()}

    def command(self, service: str) -> list[str]:
        words = SERVICES[service].get("entrypoint", []) + SERVICES[service]["command"]
        return self._local_command(service, words)

    def is_healthy(self, service: str) -> bool:
        """Run the service's own health check."""
        _, *words = SERVICES[service]["healthcheck"]["test"]
        return self._run(service, self._local_command(service, words)).returncode == 0

    def run(self, service: str) -> subprocess.CompletedProcess[str]:
        """Run a service to its end."""
        return self._run(service, self.command(service))

    def prepare(self) -> None:
        """Run the one-shot service, which sees each of its volumes as a folder in /volumes."""
        for target, source in mounts("prepare").items():
            assert target == f"/volumes/{source}"
            self.volume(source)
        result = self.run("prepare")
        assert result.returncode == 0, result.stderr

    def _run(self, service: str, command: list[str]) -> subprocess.CompletedProcess[str]:
        environment = os.environ | self.environment(service)
        return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)

    def _local_command(self, service: str, words: list[str]) -> list[str]:
        program, *arguments = (self._translate(service, word) for word in words)
        in_our_environment = Path(sys.executable).with_name(program)
        return [str(in_our_environment) if "build" in SERVICES[service] else program, *arguments]

    def _translate(self, service: str, text: str) -> str:
        names = self._local | {"/volumes": str(self._folder / "volumes")}
        names |= {target: str(self.volume(source)) for target, source in mounts(service).items()}
        longest_first = sorted(names, key=len, reverse=True)
        pattern = "|".join(map(re.escape, longest_first))
        return re.sub(rf"(?<![\w.-])(?:{pattern})(?![\w.-])", lambda found: names[found[0]], text)
