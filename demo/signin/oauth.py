"""The code flow and token refresh, as Authlib's server runs them.

Nothing here awaits, so on the event loop a code or a refresh token is spent exactly once.
"""

import secrets
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any
from uuid import uuid4

from authlib.oauth2 import rfc6749, rfc7636, rfc9207
from authlib.oauth2.rfc6749.requests import BasicOAuth2Payload
from starlette.responses import JSONResponse, Response

from demo.signin.store import Session, Store
from demo.signin.tokens import Tokens

AUTH_METHODS = ["client_secret_basic", "client_secret_post"]
GRANT_TYPES = ["authorization_code", "refresh_token"]
SCOPES = ["openid", "profile", "email"]
CODE_SECONDS = 60


class FormRequest(rfc6749.OAuth2Request):
    def __init__(
        self, method: str, uri: str, headers: Mapping[str, str], fields: Mapping[str, str]
    ) -> None:
        super().__init__(method, uri, headers=headers)
        self.payload = BasicOAuth2Payload(fields)

    @property
    def form(self) -> Mapping[str, str]:
        return self.payload.data


@dataclass(frozen=True)
class Client(rfc6749.ClientMixin):
    id: str
    secret: str
    redirect_uri: str

    def get_client_id(self) -> str:
        return self.id

    def get_default_redirect_uri(self) -> None:
        return None  # OpenID Connect has the client name it

    def get_allowed_scope(self, scope: str | None) -> str:
        return " ".join(SCOPES)

    def check_redirect_uri(self, redirect_uri: str) -> bool:
        return redirect_uri == self.redirect_uri

    def check_client_secret(self, client_secret: str) -> bool:
        return secrets.compare_digest(client_secret.encode(), self.secret.encode())

    def check_endpoint_auth_method(self, method: str, endpoint: str) -> bool:
        return method in AUTH_METHODS

    def check_response_type(self, response_type: str) -> bool:
        return response_type == "code"

    def check_grant_type(self, grant_type: str) -> bool:
        return grant_type in GRANT_TYPES


@dataclass(frozen=True)
class Credential(rfc6749.AuthorizationCodeMixin, rfc6749.TokenMixin):
    """A code or a refresh token: each buys the next tokens of one session."""

    session: Session
    redirect_uri: str | None = None
    nonce: str | None = None
    code_challenge: str | None = None
    code_challenge_method: str = "S256"

    def get_redirect_uri(self) -> str | None:
        return self.redirect_uri

    def get_scope(self) -> str:
        return self.session.scope

    def check_client(self, client: Client) -> bool:
        return True  # there is only one


class CodeGrant(rfc6749.AuthorizationCodeGrant):
    server: "Server"

    def save_authorization_code(self, code: str, request: rfc6749.OAuth2Request) -> None:
        asked = request.payload.data
        session = Session(
            id=str(uuid4()),
            user_id=request.user.id,
            scope=self.resolve_scope(request.scope),
            auth_time=int(time.time()),
            refresh_id="",
        )
        self.server.codes[code] = Credential(
            session, asked["redirect_uri"], asked.get("nonce"), asked["code_challenge"]
        )

    def query_authorization_code(self, code: str, client: Client) -> Credential | None:
        # As in Keycloak, a failed attempt spends the code too.
        found = self.server.codes.pop(code, None)
        return found if found and time.time() < found.session.auth_time + CODE_SECONDS else None

    def delete_authorization_code(self, authorization_code: Credential) -> None:
        """Looking the code up has removed it."""

    def authenticate_user(self, authorization_code: Credential) -> str:
        return authorization_code.session.user_id


class RefreshGrant(rfc6749.RefreshTokenGrant):
    TOKEN_ENDPOINT_AUTH_METHODS = AUTH_METHODS
    server: "Server"

    def authenticate_refresh_token(self, refresh_token: str) -> Credential | None:
        claims = self.server.tokens.read_refresh_token(refresh_token)
        if not claims or not (session := self.server.store.session(claims["sid"])):
            return None
        if claims["jti"] != session.refresh_id:
            # As in Keycloak, a second use also kills the token that the first use was given.
            self.server.store.end(session.id)
            return None
        return Credential(session)

    def authenticate_user(self, refresh_token: Credential) -> str:
        return refresh_token.session.user_id

    def revoke_old_credential(self, refresh_token: Credential) -> None:
        """Issuing the new token has replaced it."""


class RequiredS256(rfc7636.CodeChallenge):
    SUPPORTED_CODE_CHALLENGE_METHOD = ["S256"]  # noqa: RUF012 (Authlib's declaration)

    def is_code_challenge_required(self, request: rfc6749.OAuth2Request) -> bool:
        return True


class IssuerOnCallback(rfc9207.IssuerParameter):
    def __init__(self, issuer: str) -> None:
        self._issuer = issuer

    def get_issuer(self) -> str:
        return self._issuer


class Server(rfc6749.AuthorizationServer[Client, Any, Response]):
    defer_anonymous_errors = False  # Keycloak reports a bad request before it shows the form

    def __init__(self, client: Client, tokens: Tokens, store: Store) -> None:
        super().__init__(SCOPES)
        self.client = client
        self.tokens = tokens
        self.store = store
        self.codes: dict[str, Credential] = {}
        self.register_grant(CodeGrant, [RequiredS256()])
        self.register_grant(RefreshGrant)
        self.register_extension(IssuerOnCallback(tokens.issuer))
        self.register_token_generator("default", self._next_tokens)

    def _next_tokens(self, *, request: FormRequest, **_: object) -> dict[str, Any]:
        credential: Credential = request.authorization_code or request.refresh_token
        session = replace(credential.session, refresh_id=str(uuid4()))
        self.store.save(session)
        return self.tokens.issue(session, credential.nonce)

    def end_session(self, request: FormRequest) -> None:
        self.authenticate_client(request, AUTH_METHODS)
        claims = self.tokens.read_refresh_token(request.form.get("refresh_token", ""))
        if not claims:
            raise rfc6749.InvalidGrantError("Invalid refresh token")
        self.store.end(claims["sid"])

    def query_client(self, client_id: str) -> Client | None:
        return self.client if client_id == self.client.id else None

    def save_token(self, token: dict[str, Any], request: rfc6749.OAuth2Request) -> None:
        """Tokens are signed, not stored."""

    def send_signal(self, name: str, *args: object, **kwargs: object) -> None:
        """Nothing listens."""

    def create_oauth2_request(self, request: FormRequest) -> FormRequest:
        return request

    def handle_response(
        self, status: int | None, body: dict[str, Any] | str | None, headers: list[tuple[str, str]]
    ) -> Response:
        kind = JSONResponse if isinstance(body, dict) else Response
        return kind(body, status or 200, dict(headers))
