"""Signs a session's three tokens, with the claims that Keycloak gives them."""

import time
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from joserfc import jwt
from joserfc.errors import JoseError
from joserfc.jwk import RSAKey

from demo.signin.store import Session
from demo.users import USERS


@dataclass(frozen=True)
class Tokens:
    issuer: str
    client_id: str
    audience: str
    lifetime: int
    key: RSAKey

    def issue(self, session: Session, nonce: str | None = None) -> dict[str, Any]:
        """Return the token endpoint's answer. Only the first ID token has a nonce."""
        now = int(time.time())
        common = {
            "iss": self.issuer,
            "sub": session.user_id,
            "sid": session.id,
            "azp": self.client_id,
            "iat": now,
        }
        identity = common | _profile(session) | {"exp": now + self.lifetime}
        access = identity | {"typ": "Bearer", "aud": self.audience, "scope": session.scope}
        id_token = identity | {"typ": "ID", "aud": self.client_id}
        refresh = common | {"typ": "Refresh", "aud": self.issuer, "exp": session.ends_at}
        return {
            "token_type": "Bearer",
            "access_token": self._sign(access),
            "expires_in": self.lifetime,
            "id_token": self._sign(id_token | ({"nonce": nonce} if nonce else {})),
            "refresh_token": self._sign(refresh | {"jti": session.refresh_id}),
            "refresh_expires_in": session.ends_at - now,
            "scope": session.scope,
        }

    def read_refresh_token(self, token: str) -> dict[str, Any] | None:
        """Return the claims of a refresh token that we signed, whether or not it is spent."""
        try:
            claims = jwt.decode(token, self.key, algorithms=["RS256"]).claims
        except (JoseError, ValueError):
            return None
        return claims if claims["typ"] == "Refresh" else None

    def _sign(self, claims: dict[str, Any]) -> str:
        header = {"alg": "RS256", "kid": self.key.kid}
        return jwt.encode(header, {"jti": str(uuid4())} | claims, self.key)


def _profile(session: Session) -> dict[str, Any]:
    user = next(user for user in USERS if user.id == session.user_id)
    return {
        "name": user.name,
        "given_name": user.first_name,
        "family_name": user.last_name,
        "preferred_username": user.username,
        "email": user.email,
        "auth_time": session.auth_time,
    }
