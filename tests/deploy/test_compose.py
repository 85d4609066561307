import json
import os
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from cryptography import x509

from demo.keycloak.distribution import VERSION
from demo.keycloak.realm import REALM_FILE
from tests.support.compose import COMPOSE_FILE, IMAGE_FILES, ROOT, SERVICES, Compose, mounts
from tests.support.programs import require

LONG_RUNNING = sorted(SERVICES.keys() - {"prepare"})


@pytest.fixture(scope="module")
def services():
    """The services as compose itself understands them."""
    command = [require("docker-compose"), "-f", COMPOSE_FILE, "config", "--format", "json"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    return json.loads(result.stdout)["services"]


@pytest.fixture
def compose(tmp_path):
    compose = Compose(tmp_path, {"/opt/keycloak/bin/kc.sh": "echo"})
    compose.prepare()
    return compose


def contents(compose):
    files = (path for name in mounts("prepare").values() for path in compose.volume(name).iterdir())
    return {f"{path.parent.name}/{path.name}": path.read_text() for path in files}


def test_only_the_two_sites_are_published_and_only_on_loopback(services):
    ports = {
        (name, port["host_ip"], port["published"], port["target"])
        for name, service in services.items()
        for port in service.get("ports", [])
    }

    assert ports == {("app", "127.0.0.1", "8443", 8443), ("keycloak", "127.0.0.1", "8543", 8443)}
    assert services["keycloak"]["environment"]["KC_HTTPS_PORT"] == "8443"
    assert services["app"]["command"][-2:] == ["--port", "8443"]


@pytest.mark.parametrize("name", LONG_RUNNING)
def test_a_service_mounts_only_its_own_volumes_and_cannot_change_its_secrets(services, name):
    volumes = {v["source"]: v for v in services[name]["volumes"] if v["type"] == "volume"}

    assert volumes.keys() <= {f"{name}-secrets", f"{name}-data", f"{name}-import"}
    assert volumes[f"{name}-secrets"]["read_only"]


def test_health_checks_order_the_start(services):
    for name in LONG_RUNNING:
        waits = {other: on["condition"] for other, on in services[name]["depends_on"].items()}
        assert waits.pop("prepare") == "service_completed_successfully"
        assert set(waits.values()) <= {"service_healthy"}
        assert services[name]["healthcheck"]["test"]
    assert services["app"]["depends_on"].keys() >= {"chainlit-db", "keycloak", "sample-agent"}


def test_compose_runs_the_keycloak_that_the_tests_run():
    assert SERVICES["keycloak"]["image"].endswith(f":{VERSION}")


def test_the_image_is_not_root_and_holds_each_file_that_compose_names():
    lines = [line.split() for line in (ROOT / "Dockerfile").read_text().splitlines() if line]
    copied = {words[2]: words[1] for words in lines if words[0] == "COPY"}
    named = [word for word in COMPOSE_FILE.read_text().split() if word.startswith(IMAGE_FILES)]

    assert [words[1] for words in lines if words[0] == "USER"] == ["10001:10001"]
    assert named
    for path in named:
        [target] = [target for target in copied if path.startswith(target)]
        assert target == f"{IMAGE_FILES}/{copied[target]}"


def test_the_realm_that_an_operator_would_reuse_has_no_users():
    assert "users" not in json.loads(REALM_FILE.read_text())


@pytest.mark.parametrize("name", LONG_RUNNING)
def test_each_secret_that_a_service_names_is_written_for_it(compose, name):
    folder = str(compose.volume(f"{name}-secrets"))
    paths = [Path(value) for value in compose.environment(name).values() if folder in value]

    assert paths
    assert all(len(path.read_text()) >= 32 for path in paths)


def test_a_secret_is_given_only_to_the_services_that_share_it(compose):
    files = contents(compose)

    def holders(file):
        return {name.split("/")[0] for name, text in files.items() if files[file] in text}

    assert holders("app-secrets/secret-key") == {"app-secrets"}
    assert holders("keycloak-secrets/admin-password") == {"keycloak-secrets"}
    assert holders("app-secrets/client-secret") == {"app-secrets", "keycloak-secrets"}
    assert holders("chainlit-db-secrets/password") == {"chainlit-db-secrets", "app-secrets"}
    assert holders("keycloak-db-secrets/password") == {"keycloak-db-secrets", "keycloak-secrets"}
    assert {name for name, text in files.items() if "PRIVATE KEY" in text} == {
        "authority/authority.pem",
        "app-secrets/tls.pem",
        "keycloak-secrets/tls.pem",
    }


def test_the_apps_database_url_matches_its_database(compose):
    files, database = contents(compose), compose.environment("chainlit-db")
    login = f"{database['POSTGRES_USER']}:{files['chainlit-db-secrets/password']}"

    expected = f"postgresql://{login}@chainlit-db:5432/{database['POSTGRES_DB']}"
    assert files["app-secrets/database-url"] == expected


@pytest.mark.parametrize(
    ("name", "caller", "setting"),
    [
        ("app", "keycloak", "FRONTDESK_INTERNAL_URL"),
        ("keycloak", "app", "OAUTH_KEYCLOAK_INTERNAL_URL"),
    ],
)
def test_a_certificate_covers_the_browsers_host_and_the_networks(compose, name, caller, setting):
    pem = (compose.volume(f"{name}-secrets") / "tls.pem").read_bytes()
    extensions = x509.load_pem_x509_certificate(pem).extensions
    hosts = extensions.get_extension_for_class(x509.SubjectAlternativeName).value

    assert hosts.get_values_for_type(x509.DNSName) == ["localhost", name]
    assert urlsplit(compose.environment(caller)[setting]).hostname == name


def test_nothing_that_exists_is_overwritten(compose):
    (compose.volume("app-secrets") / "secret-key").write_text("the operator's own")
    before = contents(compose)

    compose.prepare()

    assert contents(compose) == before


def test_a_lost_copy_of_a_shared_secret_comes_back_the_same(compose):
    before = contents(compose)
    for name in ("client-secret", "database-password", "database-url", "ca.crt"):
        (compose.volume("app-secrets") / name).unlink()

    compose.prepare()

    assert contents(compose) == before


@pytest.mark.parametrize("secret", ["client-secret", "admin-password", "database-password"])
def test_keycloak_refuses_to_start_on_an_empty_or_missing_secret(compose, secret):
    path = compose.volume("keycloak-secrets") / secret
    assert compose.run("keycloak").stdout == "start --import-realm\n"

    for spoil in (lambda: os.truncate(path, 0), lambda: path.write_text(" \n"), path.unlink):
        spoil()
        result = compose.run("keycloak")
        assert (result.returncode, result.stdout) == (1, "")
        assert f"{secret} is missing or empty" in result.stderr
