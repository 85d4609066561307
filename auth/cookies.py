"""Our cookies: out of scripts' reach, and over HTTPS bound to this very host."""

from starlette.requests import HTTPConnection
from starlette.responses import Response

LOGIN = "login"


class Cookies:
    def __init__(self, https: bool) -> None:
        self._https = https
        self._prefix = "__Host-frontdesk-" if https else "frontdesk-"

    def all(self, request: HTTPConnection) -> dict[str, str]:
        ours = (name for name in request.cookies if name.startswith(self._prefix))
        return {name.removeprefix(self._prefix): request.cookies[name] for name in ours}

    def get(self, request: HTTPConnection, name: str) -> str | None:
        return request.cookies.get(self._prefix + name)

    def set(self, response: Response, name: str, value: str, max_age: int | None = None) -> None:
        # Lax, not Strict: the way back from Keycloak, and a link in an email, are cross-site.
        response.set_cookie(
            self._prefix + name, value, max_age, secure=self._https, httponly=True, samesite="lax"
        )

    def delete(self, response: Response, name: str) -> None:
        self.set(response, name, "", max_age=0)
