"""Finds out who is calling, from the customer's access token."""

import logging
import ssl
from pathlib import Path

import httpx
from joserfc import jwt
from joserfc.errors import InvalidKeyIdError, JoseError
from joserfc.jwk import KeySet
from starlette.exceptions import HTTPException

log = logging.getLogger(__name__)


class BearerVerifier:
    def __init__(self, issuer: str, jwks_url: str, audience: str, ca_file: Path | None) -> None:
        self._jwks_url = jwks_url
        self._keys: KeySet | None = None
        self._expected = jwt.JWTClaimsRegistry(
            iss={"essential": True, "value": issuer},
            aud={"essential": True, "value": audience},
            sub={"essential": True},
            exp={"essential": True},
        )
        self._tls = ssl.create_default_context()
        if ca_file:
            self._tls.load_verify_locations(ca_file)

    async def customer(self, authorization: str) -> str:
        """Return the token's subject, or refuse the request."""
        scheme, _, token = authorization.partition(" ")
        if scheme.lower() != "bearer":
            raise _unauthorized("A bearer token is required.")
        try:
            claims = (await self._decode(token.strip())).claims
            self._expected.validate(claims)
        except (JoseError, ValueError) as error:
            log.warning("Refused a token: %r", error)
            raise _unauthorized("The bearer token is not valid.") from error
        return str(claims["sub"])

    async def _decode(self, token: str) -> jwt.Token:
        if self._keys:
            try:
                return jwt.decode(token, self._keys, algorithms=["RS256"])
            except InvalidKeyIdError:
                log.info("A token names an unknown key; the issuer may have rotated its keys")
        self._keys = await self._fetch_keys()
        return jwt.decode(token, self._keys, algorithms=["RS256"])

    async def _fetch_keys(self) -> KeySet:
        try:
            # The issuer is next door, on loopback or in compose: a proxy could not reach it.
            async with httpx.AsyncClient(verify=self._tls, trust_env=False) as http:
                response = await http.get(self._jwks_url)
            return KeySet.import_key_set(response.raise_for_status().json())
        except (httpx.HTTPError, JoseError, KeyError, ValueError) as error:
            # Not a 401: the token may be sound, and a refresh would not help.
            log.error("Could not fetch signing keys from %s: %r", self._jwks_url, error)
            raise HTTPException(503, "The issuer's signing keys cannot be fetched.") from error


def _unauthorized(reason: str) -> HTTPException:
    return HTTPException(401, reason, {"WWW-Authenticate": "Bearer"})
