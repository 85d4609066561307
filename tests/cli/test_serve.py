"""Whatever stops a start is said in plain words."""

import socket
import subprocess
import sys
from pathlib import Path

from tests.support.processes import FRONTDESK, Process, environment_with, frontdesk
from tests.support.programs import reserved_port
from tests.test_settings import GOOD

LOCAL = GOOD | {
    "FRONTDESK_AGENT": "http://localhost:1",
    "OAUTH_KEYCLOAK_BASE_URL": "http://localhost:1",
}


def complaint(*arguments, **settings):
    run = frontdesk(*arguments, settings=settings, timeout=60)
    assert run.returncode == 1
    assert "Traceback" not in run.stderr
    return run.stderr


def test_missing_settings_are_all_named():
    said = complaint("serve")
    assert all(name in said for name in GOOD)


def test_a_port_in_use_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is in use" in complaint("serve", "--port", port, **LOCAL)
        assert f"Port {port} is in use" in complaint("demo", "--port", port, "--data-dir", tmp_path)


def test_a_database_that_is_down_is_named_without_its_password():
    with reserved_port() as port, reserved_port() as nothing:
        url = f"postgres://app:hunter2@127.0.0.1:{nothing}/chat"
        said = complaint("serve", "--port", port, **LOCAL | {"FRONTDESK_DATABASE_URL": url})
    assert "FRONTDESK_DATABASE_URL" in said
    assert "hunter2" not in said


def test_sqlite_takes_one_server(tmp_path):
    settings = LOCAL | {"FRONTDESK_DATABASE_URL": f"sqlite:///{tmp_path / 'chat.db'}"}
    with reserved_port() as first, reserved_port() as second:
        command, probe = [FRONTDESK, "serve", "--port", first], f"http://127.0.0.1:{first}/readyz"
        with Process(command, settings, probe=probe, log_file=tmp_path / "log"):
            assert "Use PostgreSQL for more" in complaint("serve", "--port", second, **settings)


def test_chainlit_run_points_to_our_command(tmp_path):
    app = Path(__file__).parents[2] / "app.py"
    command = [sys.executable, "-m", "chainlit", "run", "--headless", app]
    run = subprocess.run(
        command, cwd=tmp_path, env=environment_with({}), capture_output=True, timeout=60
    )
    assert run.returncode == 1
    assert b"Use `frontdesk serve`" in run.stderr
