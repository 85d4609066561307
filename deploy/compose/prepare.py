"""Compose's one-shot service: writes the certificates and secrets that are missing.

A file that exists is never changed, so an operator may put their own in its place.
Each service has a volume of its own, and that volume is what keeps a secret from the others.
"""

import os
import secrets
import sys
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import quote, urlsplit

import trustme

from demo.keycloak.realm import write_import_files


def prepare(volumes: Path, settings: Mapping[str, str]) -> None:
    write_secrets(volumes, settings["DATABASE_URL"])
    write_certificates(volumes, settings)
    write_import_files(volumes / "keycloak-import")


def write_secrets(volumes: Path, database_url: str) -> None:
    app, keycloak = volumes / "app-secrets", volumes / "keycloak-secrets"
    secret(app / "secret-key")
    secret(keycloak / "admin-password")
    secret(keycloak / "client-secret", app / "client-secret")
    secret(volumes / "keycloak-db-secrets/password", keycloak / "database-password")
    password = secret(volumes / "chainlit-db-secrets/password", app / "database-password")
    write_once(app / "database-url", database_url.replace("@", f":{quote(password, safe='')}@"))


def write_certificates(volumes: Path, settings: Mapping[str, str]) -> None:
    authority = load_authority(volumes / "authority/authority.pem")
    for service in ("app", "keycloak", "sample-agent"):
        write_once(volumes / f"{service}-secrets/ca.crt", authority.cert_pem.bytes().decode())
    for service in ("app", "keycloak"):
        urls = settings[f"{service.upper()}_URLS"].split()
        certificate = authority.issue_cert(*(str(urlsplit(url).hostname) for url in urls))
        # One file holds the key and the certificate, so that neither can exist without the other.
        pem = certificate.private_key_and_cert_chain_pem.bytes().decode()
        write_once(volumes / f"{service}-secrets/tls.pem", pem)


def load_authority(path: Path) -> trustme.CA:
    new = trustme.CA(organization_name="Frontdesk (local)")
    write_once(path, (new.private_key_pem.bytes() + new.cert_pem.bytes()).decode())
    return trustme.CA.from_pem(path.read_bytes(), path.read_bytes())


def secret(*copies: Path) -> str:
    """Give each of `copies` the same value: the one that any of them has, or else a new one."""
    existing = (path.read_text().strip() for path in copies if path.exists())
    value = next(existing, secrets.token_hex(32))
    for path in copies:
        write_once(path, value)
    return value


def write_once(path: Path, text: str) -> None:
    if path.exists():
        return
    draft = path.with_name(f".{path.name}.draft")
    draft.write_text(text)
    draft.chmod(0o644)  # each image runs as a different user
    draft.rename(path)
    print(f"Wrote {path}")


if __name__ == "__main__":
    prepare(Path(sys.argv[1]), os.environ)
