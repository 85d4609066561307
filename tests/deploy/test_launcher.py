"""The launcher behind `frontdesk demo --keycloak`."""

import os
import socket
import subprocess
import sys

import psutil
import pytest

from demo.keycloak import KeycloakError, run_for_demo
from demo.keycloak.process import running
from demo.users import USERS
from tests.deploy.oidc import Client
from tests.support.compose import ROOT
from tests.support.keycloak import require_keycloak
from tests.support.programs import reserved_port


@pytest.fixture
def options(tmp_path):
    with reserved_port() as port:
        yield {
            "port": port,
            "app_url": "http://localhost:8000",
            "client_secret": "first-secret",
            "token_lifetime": 300,
            "data_dir": tmp_path / "my data",
        }


def client(url, options):
    return Client(url, url, options["app_url"], options["client_secret"])


def started_in(folder):
    children = psutil.Process().children(recursive=True)
    return [child for child in children if child.as_dict(["cwd"])["cwd"] == str(folder)]


@pytest.mark.timeout(600)
def test_a_sign_in_survives_a_restart_with_new_options_and_all_stays_on_loopback(options, tmp_path):
    require_keycloak(tmp_path / "built", {"KC_DB": "dev-file"})
    with run_for_demo(**options) as url:
        tokens = client(url, options).sign_in(USERS[0])
        processes = started_in(options["data_dir"])
        sockets = [s for p in processes for s in p.net_connections() if s.status == "LISTEN"]
        assert {s.laddr.ip.removeprefix("::ffff:") for s in sockets} == {"127.0.0.1"}
    assert started_in(options["data_dir"]) == []

    options |= {"app_url": "http://localhost:8001", "client_secret": "new", "token_lifetime": 40}
    with run_for_demo(**options) as url:
        assert url == f"http://localhost:{options['port']}"
        assert client(url, options).refresh(tokens).json()["expires_in"] in (39, 40)
        assert client(url, options).sign_in(USERS[1])["id_token"]


@pytest.mark.parametrize(("java_home", "advice"), [("", "default-jre"), ("/jdk", "install maven")])
def test_missing_java_or_maven_is_named(options, monkeypatch, tmp_path, java_home, advice):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("JAVA_HOME", java_home)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))

    with pytest.raises(KeycloakError, match=advice), run_for_demo(**options):
        pass


def test_a_port_in_use_is_named(options):
    with (
        socket.create_server(("127.0.0.1", options["port"])),
        pytest.raises(KeycloakError, match=f"port {options['port']}: Address already in use"),
        run_for_demo(**options),
    ):
        pass


def test_a_failed_start_shows_the_end_of_the_log(tmp_path):
    command = ["sh", "-c", "echo 'no space left' >&2; exit 1"]

    with (
        pytest.raises(KeycloakError, match=r"(?s)stopped while starting.*no space left"),
        running(command, {}, log=tmp_path / "log", is_ready=lambda: False),
    ):
        pass


def test_the_server_ends_when_its_launcher_is_killed(tmp_path):
    script = """
import os, pathlib, sys
from demo.keycloak.process import running
with running(["sleep", "60"], {}, log=pathlib.Path(sys.argv[1]), is_ready=lambda: True):
    os.kill(os.getpid(), 9)
"""
    # Opening a named pipe waits for its writer, and reading it waits until the last one is gone.
    log = tmp_path / "log"
    os.mkfifo(log)
    with subprocess.Popen([sys.executable, "-c", script, log], cwd=ROOT) as launcher:
        subprocess.run(["cat", log], timeout=30, check=True)

    assert launcher.returncode == -9
