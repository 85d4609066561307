"""Receipts: a printable page that carries its own signed record.

The signature (JWS, ES256) covers the record and the SHA-256 of the rest of the page, so neither
can be changed alone. The key derives from the secret key; only its public half is stored.
"""

import hashlib
import json
import re
from typing import Any

from cryptography.hazmat.primitives.asymmetric import ec
from joserfc import jws
from joserfc.errors import InvalidKeyIdError, JoseError
from joserfc.jwk import ECKey, KeySet
from pydantic import SecretStr

from auth.sealing import derive_key
from conversation.decision import Decision
from ui.dispatch import content_of
from ui.html import Templates
from ui.language import Language

OPENING = '<script type="application/jose" id="signature">'
SIGNATURE = re.compile(rf"(?<={re.escape(OPENING)})[\w.-]*(?=</script>)", re.ASCII)


class ReceiptError(Exception):
    pass


class Registry(jws.JWSRegistry):
    max_payload_length = 64 * 1024 * 1024  # a record holds all that its turn showed


def digest(page: str) -> str:
    """Line endings do not count: mail and Windows change them."""
    text = SIGNATURE.sub("", page, count=1).replace("\r\n", "\n").replace("\r", "\n")
    return hashlib.sha256(text.strip().encode()).hexdigest()


class Receipts:
    def __init__(self, secret: SecretStr, templates: Templates) -> None:
        scalar = int.from_bytes(derive_key(secret, "receipts")) % (ec.SECP256R1.group_order - 1) + 1
        self._key = ECKey.import_key(ec.derive_private_key(scalar, ec.SECP256R1()))
        self._templates = templates
        self._key_id = self._key.thumbprint()

    @property
    def public_key(self) -> dict[str, Any]:
        return {
            **self._key.as_dict(private=False),
            "kid": self._key_id,
            "alg": "ES256",
            "use": "sig",
        }

    def issue(self, decision: Decision, language: Language) -> str:
        views = content_of(decision.shown, language)
        page = self._templates.render("receipt.html", language, decision=decision, views=views)
        payload = {"decision": decision.model_dump(mode="json"), "page_sha256": digest(page)}
        header = {"alg": "ES256", "kid": self._key_id, "typ": "frontdesk-receipt+json"}
        signature = jws.serialize_compact(header, json.dumps(payload), self._key)
        return SIGNATURE.sub(signature, page, count=1)


def verify(page: str, public_keys: list[dict[str, Any]]) -> Decision:
    found = SIGNATURE.search(page)
    if not found:
        raise ReceiptError("it has no signature: it is not a receipt, or was saved in another form")
    try:
        keys = KeySet([ECKey.import_key(key) for key in public_keys])
        signed = jws.deserialize_compact(found[0], keys, registry=Registry(algorithms=["ES256"]))
    except InvalidKeyIdError:
        raise ReceiptError("it was not signed by any of these keys") from None
    except (JoseError, ValueError):
        raise ReceiptError("its signature does not match its record") from None
    payload = json.loads(signed.payload)
    if payload["page_sha256"] != digest(page):
        raise ReceiptError("its readable part was changed after it was signed")
    return Decision.model_validate(payload["decision"])
