"""The whole journey with the sample agent: installed as users install it, and wired as compose."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.processes import Process
from tests.support.programs import reserved_port

ROOT = Path(__file__).parents[2]


def take_out_a_loan_and_restart(chat, server):
    chat.sign_in(path="/")
    chat.ask("I need 10,000 for a car")
    chat.pick("24 months")
    expect(chat.page.get_by_role("region", name="Your offer")).to_contain_text("$450.00")
    chat.pick("Accept the offer")
    chat.confirm()
    expect(chat.page.get_by_role("region", name="Disbursement details")).to_contain_text(
        "$10,000.00"
    )
    chat.wait_until_idle()
    bars = chat.page.locator(".cartesianlayer .bars .point")
    expect(bars).to_have_count(48)
    seen, thread = chat.snapshot(), chat.thread_id

    server.restart()
    chat.page.goto(chat.url)
    chat.open_from_history("I need 10,000 for a car")

    expect(bars).to_have_count(48)
    chat.comes_to_show(seen)
    chat.ask("status")
    expect(chat.page.get_by_role("region", name="Your request")).to_contain_text("Paid out")
    assert chat.thread_id == thread


def demo(command, folder, port, *options):
    (workplace := folder / "workplace").mkdir()
    arguments = ["demo", "--no-browser", "--port", port, "--data-dir", folder / "data", *options]
    probe, log_file = f"http://localhost:{port}/readyz", folder / "demo.log"
    return Process([command, *arguments], {}, probe=probe, log_file=log_file, cwd=workplace)


def uv(*arguments):
    program = shutil.which("uv", path=Path(sys.executable).parent)
    subprocess.run([program, "--quiet", *map(str, arguments)], check=True)


@pytest.mark.timeout(900)  # it may have to download every dependency
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_outside_the_checkout(tmp_path, open_browser, source):
    if source == "wheel":
        uv("build", "--wheel", ROOT, "--out-dir", tmp_path)
    elif not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    package = next(tmp_path.glob("*.whl"), f"git+{ROOT.as_uri()}")
    uv("venv", tmp_path / "env", "--python", sys.executable)
    uv("pip", "install", "--python", tmp_path / "env", "-c", ROOT / "requirements.txt", package)

    with reserved_port() as port, demo(tmp_path / "env/bin/frontdesk", tmp_path, port) as server:
        take_out_a_loan_and_restart(open_browser(f"http://localhost:{port}"), server)

    for words in (f"http://localhost:{port}", "alice / alice", "JWKS URL", "frontdesk-agent"):
        assert words in server.log
    assert list((tmp_path / "workplace").iterdir()) == []


def test_on_keycloak_and_postgresql_with_the_settings_of_compose(
    keycloak_site, keycloak, open_browser, tmp_path
):
    site, settings = keycloak_site, keycloak.app_environment(keycloak_site.database_url)
    agent = Process(
        [sys.executable, "-m", "demo.agent"],
        keycloak.agent_environment(),
        probe=f"http://127.0.0.1:{keycloak.agent_port}/ping",
        log_file=tmp_path / "agent.log",
    )
    site.app.stop()
    with agent, site.replica(keycloak.app_port, **settings) as server:
        assert keycloak.compose.is_healthy("app")
        take_out_a_loan_and_restart(open_browser(site.url), server)
