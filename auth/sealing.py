"""Encryption under the secret key. Each purpose derives a key of its own."""

import json
from base64 import urlsafe_b64encode
from typing import Any

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from pydantic import SecretStr

from settings import Settings


def derive_key(secret: SecretStr, purpose: str) -> bytes:
    derivation = HKDF(SHA256(), length=32, salt=None, info=f"frontdesk {purpose}".encode())
    return derivation.derive(secret.get_secret_value().encode())


class Seal:
    """Seals with the current key, and opens with the previous one too."""

    def __init__(self, settings: Settings, purpose: str) -> None:
        secrets = filter(None, (settings.secret_key, settings.previous_secret_key))
        self._keys = MultiFernet(
            [Fernet(urlsafe_b64encode(derive_key(s, purpose))) for s in secrets]
        )

    def close(self, value: dict[str, Any]) -> str:
        return self._keys.encrypt(json.dumps(value).encode()).decode()

    def open(self, sealed: str, max_age: int | None = None) -> dict[str, Any] | None:
        try:
            value: dict[str, Any] = json.loads(self._keys.decrypt(sealed.encode(), max_age))
        except InvalidToken:
            return None
        return value
