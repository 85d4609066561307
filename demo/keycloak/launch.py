"""Keycloak for `frontdesk demo --keycloak`: on loopback, over plain HTTP like the app beside it."""

import json
import os
import secrets
import socket
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from string import Template

import httpx

from demo.keycloak.distribution import KeycloakError, install
from demo.keycloak.process import running
from demo.keycloak.realm import ADMIN_USERNAME, REALM, REALM_FILE, RealmAdmin, write_import_files

HOST = "127.0.0.1"


@contextmanager
def run_for_demo(
    *, port: int, app_url: str, client_secret: str, token_lifetime: int, data_dir: Path
) -> Iterator[str]:
    """Yield Keycloak's base URL. Its users, keys and sessions are kept in `data_dir`."""
    _check_free(port)
    data_dir = data_dir.resolve()
    write_import_files(data_dir / "import")
    password = _admin_password(data_dir / "admin-password")
    placeholders = {
        "FRONTDESK_PUBLIC_URL": app_url.rstrip("/"),
        "FRONTDESK_INTERNAL_URL": app_url.rstrip("/"),
        "OAUTH_KEYCLOAK_CLIENT_SECRET": client_secret,
    }
    settings = _settings(port, password) | placeholders
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="keycloak-")))
        install(home, settings)
        (home / "data").symlink_to(data_dir)
        http = httpx.Client(base_url=f"http://{HOST}:{port}", timeout=30, trust_env=False)
        stack.enter_context(http)
        start = [str(home / "bin/kc.sh"), "start", "--optimized", "--import-realm"]
        log = data_dir / "keycloak.log"
        stack.enter_context(running(start, settings, log=log, is_ready=lambda: _has_realm(http)))
        _bring_up_to_date(RealmAdmin(http, password), placeholders, token_lifetime)
        yield settings["KC_HOSTNAME"]


def _settings(port: int, admin_password: str) -> dict[str, str]:
    return {
        "KC_DB": "dev-file",
        "KC_CACHE": "local",  # a clustered cache would listen beyond loopback
        "KC_HOSTNAME": f"http://localhost:{port}",
        "KC_HTTP_ENABLED": "true",
        "KC_HTTP_HOST": HOST,
        "KC_HTTP_PORT": str(port),
        "KC_BOOTSTRAP_ADMIN_USERNAME": ADMIN_USERNAME,
        "KC_BOOTSTRAP_ADMIN_PASSWORD": admin_password,
    }


def _check_free(port: int) -> None:
    try:
        socket.create_server((HOST, port)).close()
    except OSError as error:
        reason = os.strerror(error.errno or 0)
        raise KeycloakError(f"Keycloak cannot listen on port {port}: {reason}.") from error


def _admin_password(path: Path) -> str:
    if not path.exists():
        path.touch(mode=0o600)
        path.write_text(secrets.token_hex(16))
    return path.read_text()


def _has_realm(http: httpx.Client) -> bool:
    try:
        return http.get(f"/realms/{REALM}").is_success
    except httpx.TransportError:
        return False


def _bring_up_to_date(admin: RealmAdmin, placeholders: Mapping[str, str], lifetime: int) -> None:
    """Keycloak imports a realm only once, but the demo's options may differ on each run."""
    realm = json.loads(Template(REALM_FILE.read_text()).safe_substitute(placeholders))
    client = realm["clients"][0]
    changeable = ("secret", "baseUrl", "redirectUris", "attributes")
    try:
        admin.update_client({name: client[name] for name in changeable})
        admin.set_access_token_lifetime(lifetime)
    except httpx.HTTPError as error:
        raise KeycloakError(f"Keycloak's admin could not update the realm: {error}") from error
