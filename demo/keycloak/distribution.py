"""Gets Keycloak through Maven, and keeps each finished Quarkus build in the user's cache."""

import hashlib
import logging
import os
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path

from filelock import FileLock

VERSION = "26.7.3"  # docker-compose.yml names the same one
ARTIFACT = f"org.keycloak:keycloak-quarkus-dist:{VERSION}:tar.gz"
BUILD_SETTINGS = ("KC_DB", "KC_HEALTH_ENABLED")  # of those we use, the ones fixed by a build

logger = logging.getLogger(__name__)


class KeycloakError(Exception):
    """Keycloak could not be had or started. The message is written for the person who ran it."""


class DownloadError(KeycloakError):
    pass


def install(home: Path, settings: Mapping[str, str]) -> None:
    """Put a copy of Keycloak in `home`, ready to start with these `KC_` settings."""
    if not (os.environ.get("JAVA_HOME") or shutil.which("java")):
        raise KeycloakError(
            "Keycloak needs Java 17, 21 or 25, and `java` is not on the PATH. "
            "On Debian: apt-get install default-jre-headless"
        )
    fixed = {name: settings[name] for name in BUILD_SETTINGS if name in settings}
    shutil.copytree(_cached_build(fixed), home, dirs_exist_ok=True)


def environment(settings: Mapping[str, str]) -> dict[str, str]:
    """Return our environment with `settings` as the only Keycloak settings in it."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("KC_")}
    # Leaving out Java's optimising compiler shortens the start, and these servers see little load.
    return {"JAVA_OPTS_APPEND": "-XX:TieredStopAtLevel=1", **inherited, **settings}


def _cached_build(settings: Mapping[str, str]) -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "frontdesk"
    cache.mkdir(parents=True, exist_ok=True)
    variant = hashlib.sha256(repr(settings).encode()).hexdigest()[:8]
    build = cache / f"keycloak-{VERSION}-{variant}"
    with FileLock(f"{build}.lock"):
        if not build.exists():
            logger.info("Getting and building Keycloak %s. Later starts skip this.", VERSION)
            # Renamed only when finished, so that an interrupted build is never taken for one.
            with tempfile.TemporaryDirectory(dir=cache) as scratch:
                _build(_download(Path(scratch)), settings).rename(build)
    return build


def _download(folder: Path) -> Path:
    if not shutil.which("mvn"):
        raise DownloadError(
            "Keycloak is downloaded with Maven, and `mvn` is not on the PATH. "
            "On Debian: apt-get install maven"
        )
    copy = ["mvn", "-B", "-q", "dependency:copy", f"-Dartifact={ARTIFACT}"]
    try:
        _run([*copy, f"-DoutputDirectory={folder}"], folder, {})
    except KeycloakError as error:
        raise DownloadError(f"Could not download Keycloak. {error}") from error
    return folder / f"keycloak-quarkus-dist-{VERSION}.tar.gz"


def _build(archive: Path, settings: Mapping[str, str]) -> Path:
    home = archive.parent / f"keycloak-{VERSION}"
    _run(["tar", "-xzf", archive.name], archive.parent, {})
    _run(["bin/kc.sh", "build"], home, settings)
    return home


def _run(command: list[str], folder: Path, settings: Mapping[str, str]) -> None:
    env = environment(settings)
    result = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    if result.returncode:
        output = (result.stdout + result.stderr)[-2000:]
        raise KeycloakError(f"`{' '.join(command)}` failed:\n{output}")
