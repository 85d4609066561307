import socket
import ssl
import threading
from contextlib import contextmanager, suppress

import pytest
import trustme

from tests.support.programs import reserved_port
from tests.support.site import running_site


@pytest.fixture(scope="module")
def unstarted(tmp_path_factory, postgres):
    """All that the app needs, before its first start."""
    with running_site(tmp_path_factory.mktemp("doctor"), postgres, start=False) as site:
        yield site


def failures(result):
    found = [line for line in result.stdout.splitlines() if line.startswith("FAIL")]
    assert result.returncode == bool(found)
    assert result.stdout.count("Fix: ") == len(found)
    return "\n".join(found)


def test_a_sound_deployment_passes_and_nothing_is_sent_or_made(unstarted, command):
    result = command("doctor", settings=unstarted.settings)

    assert not failures(result)
    assert "no Frontdesk tables" in result.stdout and "a NOTIFY was heard" in result.stdout
    assert unstarted.agent.calls == []
    assert "frontdesk_" not in unstarted.dump()


def test_bad_settings_hide_only_the_checks_that_need_them(command, tmp_path):
    result = command("doctor", settings={"FRONTDESK_DATABASE_URL": f"sqlite:///{tmp_path}/a.db"})

    assert "Settings" in failures(result)
    assert "FRONTDESK_SECRET_KEY: is required" in result.stdout
    assert "a.db does not exist yet" in result.stdout
    assert not list(tmp_path.iterdir())


def test_every_fault_is_reported_at_once(unstarted, command):
    with reserved_port() as closed:
        wrong = {
            "FRONTDESK_DATABASE_URL": unstarted.database_url + "_missing",
            "FRONTDESK_AGENT": f"http://127.0.0.1:{closed}",
            "OAUTH_KEYCLOAK_INTERNAL_URL": f"http://127.0.0.1:{closed}",
        }
        result = command("doctor", settings=unstarted.settings | wrong)

    assert len(failures(result).splitlines()) == 3
    for fix in ("Create that database", "Check FRONTDESK_AGENT", "Check OAUTH_KEYCLOAK_INTERNAL"):
        assert fix in result.stdout


def test_listening_to_another_database_is_found(unstarted, command, monkeypatch):
    monkeypatch.setattr("cli.doctor.database.CONNECT_SECONDS", 1)
    elsewhere = {"FRONTDESK_DATABASE_LISTEN_URL": unstarted.postgres.create_database()}

    assert "not heard" in failures(command("doctor", settings=unstarted.settings | elsewhere))


@contextmanager
def tls_server(authority):
    """Takes one connection. Yields its port, and the bytes that it was sent."""
    context, received = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH), []
    authority.issue_cert("127.0.0.1").configure_cert(context)

    def take():
        with suppress(OSError), context.wrap_socket(server.accept()[0], server_side=True) as peer:
            received.extend(peer.recv(100))

    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(20)
        (thread := threading.Thread(target=take)).start()
        yield server.getsockname()[1], received
        thread.join()


@pytest.mark.parametrize("trusted", [True, False])
def test_an_agentcore_runtime_gets_a_tls_handshake_and_no_request(command, tmp_path, trusted):
    authority = trustme.CA()
    (authority if trusted else trustme.CA()).cert_pem.write_to_path(tmp_path / "ca.pem")

    with tls_server(authority) as (port, received):
        runtime = f"https://127.0.0.1:{port}/runtimes/loans/invocations?qualifier=DEFAULT"
        settings = {"FRONTDESK_AGENT": runtime, "FRONTDESK_CA_FILE": tmp_path / "ca.pem"}
        result = command("doctor", settings=settings)

    assert ("takes a TLS connection" if trusted else "set FRONTDESK_CA_FILE") in result.stdout
    assert received == []


def test_each_fault_with_the_real_keycloak_is_told_apart(keycloak_site, keycloak, command):
    def failing(**changes):
        unset = {f"{name}_FILE": "" for name in changes}  # the secret comes from a file
        return failures(command("doctor", settings=keycloak_site.settings | unset | changes))

    assert not failing()
    assert "401 unauthorized_client" in failing(OAUTH_KEYCLOAK_CLIENT_SECRET="wrong")
    assert "401 invalid_client" in failing(OAUTH_KEYCLOAK_CLIENT_ID="wrong")
    assert "there is no /realms/wrong" in failing(OAUTH_KEYCLOAK_REALM="wrong")
    assert failing(FRONTDESK_CA_FILE="").count("the certificate of") == 2
    assert "its issuer is" in failing(OAUTH_KEYCLOAK_BASE_URL=keycloak.internal_url)
    assert "Sign-in form" in failing(FRONTDESK_PUBLIC_URL="https://localhost:1")
