"""The sign-in server's routes. It sets no cookie, so every sign-in asks for the password."""

from pathlib import Path

from authlib.oauth2 import OAuth2Error
from joserfc.jwk import KeySet
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.templating import Jinja2Templates

from demo.signin.oauth import AUTH_METHODS, GRANT_TYPES, SCOPES, Client, FormRequest, Server
from demo.signin.store import Store
from demo.signin.tokens import Tokens
from demo.users import USERS, User

PROTOCOL = "/protocol/openid-connect"
PAGE_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
    ),
}


def create_app(
    *,
    base_url: str,
    realm: str,
    client_id: str,
    client_secret: str,
    audience: str,
    app_url: str,
    data_dir: Path,
    token_lifetime: int,
) -> Starlette:
    store = Store(data_dir)
    issuer = f"{base_url.rstrip('/')}/realms/{realm}"
    client = Client(client_id, client_secret, f"{app_url.rstrip('/')}/auth/oauth/keycloak/callback")
    tokens = Tokens(issuer, client_id, audience, token_lifetime, store.signing_key())
    endpoints = Endpoints(Server(client, tokens, store))
    routes = [
        Route("/.well-known/openid-configuration", endpoints.discovery),
        Route(f"{PROTOCOL}/auth", endpoints.authorize, methods=["GET", "POST"]),
        Route(f"{PROTOCOL}/token", endpoints.token, methods=["POST"]),
        Route(f"{PROTOCOL}/certs", endpoints.certs),
        Route(f"{PROTOCOL}/logout", endpoints.logout, methods=["POST"]),
    ]
    return Starlette(routes=[Mount(f"/realms/{realm}", routes=routes)])


class Endpoints:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._issuer = server.tokens.issuer
        self._templates = Jinja2Templates(Path(__file__).parent)

    async def discovery(self, request: Request) -> Response:
        return JSONResponse(
            {
                "issuer": self._issuer,
                "authorization_endpoint": f"{self._issuer}{PROTOCOL}/auth",
                "token_endpoint": f"{self._issuer}{PROTOCOL}/token",
                "jwks_uri": f"{self._issuer}{PROTOCOL}/certs",
                "end_session_endpoint": f"{self._issuer}{PROTOCOL}/logout",
                "response_types_supported": ["code"],
                "grant_types_supported": GRANT_TYPES,
                "scopes_supported": SCOPES,
                "subject_types_supported": ["public"],
                "id_token_signing_alg_values_supported": ["RS256"],
                "token_endpoint_auth_methods_supported": AUTH_METHODS,
                "code_challenge_methods_supported": ["S256"],
                "authorization_response_iss_parameter_supported": True,
            }
        )

    async def certs(self, request: Request) -> Response:
        return JSONResponse(KeySet([self._server.tokens.key]).as_dict(private=False))

    async def authorize(self, request: Request) -> Response:
        """Show the form, which posts back to this URL with the same query."""
        asked = FormRequest("GET", self._issuer, request.headers, request.query_params)
        try:
            grant = self._server.get_consent_grant(asked)
        except OAuth2Error as error:
            if error.redirect_uri:
                return self._server.handle_error_response(asked, error)
            return self._page(request, status=400, refusal=error.description or error.error)
        if request.method != "POST":
            return self._page(request)
        form = await _fields(request)
        if user := _find_user(form.get("username", ""), form.get("password", "")):
            return self._server.create_authorization_response(asked, user, grant)
        return self._page(request, wrong_password=True, username=form.get("username", ""))

    async def token(self, request: Request) -> Response:
        return self._server.create_token_response(await self._posted(request))

    async def logout(self, request: Request) -> Response:
        posted = await self._posted(request)
        try:
            self._server.end_session(posted)
        except OAuth2Error as error:
            return self._server.handle_error_response(posted, error)
        return Response(status_code=204)

    async def _posted(self, request: Request) -> FormRequest:
        return FormRequest("POST", self._issuer, request.headers, await _fields(request))

    def _page(self, request: Request, status: int = 200, **context: object) -> Response:
        return self._templates.TemplateResponse(
            request, "form.html", {"users": USERS, **context}, status, PAGE_HEADERS
        )


async def _fields(request: Request) -> dict[str, str]:
    async with request.form(max_files=0) as form:
        return {name: str(value) for name, value in form.items()}


def _find_user(username: str, password: str) -> User | None:
    typed = ("".join(username.split()).casefold(), password)
    return next((user for user in USERS if (user.username, user.password) == typed), None)
