"""Every route that a browser can reach, ours and Chainlit's. What is not listed does not exist."""

from enum import Enum, auto

from starlette.routing import compile_path

SOCKET_PATH = "/ws/socket.io/"


class Access(Enum):
    ASSET = auto()  # anyone; sets its own caching
    PUBLIC = auto()  # anyone
    SERVER = auto()  # another server, which proves itself in the body and sends no Origin
    PAGE = auto()  # a customer; anyone else is sent to sign in
    PRIVATE = auto()  # a customer; anyone else gets 401


ROUTES = {
    "GET /assets/{name}": Access.ASSET,
    "GET /public/{name:path}": Access.ASSET,
    "GET /logo": Access.ASSET,
    "GET /project/translations": Access.PUBLIC,
    "GET /auth/config": Access.PUBLIC,
    "GET /healthz": Access.PUBLIC,
    "GET /readyz": Access.PUBLIC,
    "GET /.well-known/receipt-keys.json": Access.PUBLIC,
    "GET /login": Access.PUBLIC,
    "GET /auth/oauth/keycloak": Access.PUBLIC,
    "GET /auth/oauth/keycloak/callback": Access.PUBLIC,
    "POST /logout": Access.PUBLIC,
    "POST /auth/oauth/keycloak/backchannel-logout": Access.SERVER,
    "GET /": Access.PAGE,
    "GET /thread/{thread_id}": Access.PAGE,
    "GET /thread/{thread_id}/": Access.PAGE,
    "GET /decisions": Access.PAGE,
    "GET /user": Access.PRIVATE,
    "GET /messages/{message_id}": Access.PRIVATE,
    "GET /project/settings": Access.PRIVATE,
    "POST /project/threads": Access.PRIVATE,
    "PUT /project/thread": Access.PRIVATE,
    "DELETE /project/thread": Access.PRIVATE,
    "PUT /feedback": Access.PRIVATE,
    "DELETE /feedback": Access.PRIVATE,
    "GET /thread/{thread_id}/conversation.html": Access.PRIVATE,
    "GET /thread/{thread_id}/conversation.json": Access.PRIVATE,
    "GET /turns/{turn_id}/answer.txt": Access.PRIVATE,
    "GET /turns/{turn_id}/summary.html": Access.PRIVATE,
    "GET /turns/{turn_id}/{place}/figure.json": Access.PRIVATE,
    "GET /turns/{turn_id}/{place}/rows.json": Access.PRIVATE,
    "GET /turns/{turn_id}/{place}/rows.csv": Access.PRIVATE,
    "GET /turns/{turn_id}/{place}/view.json": Access.PRIVATE,
    "GET /sandbox": Access.PRIVATE,
    "GET /decisions/{decision_id}/receipt.html": Access.PRIVATE,
}
RULES = [
    (method, compile_path(path)[0], access)
    for route, access in ROUTES.items()
    for method, path in [route.split()]
]


def access_to(method: str, path: str) -> Access | None:
    rules = (access for m, pattern, access in RULES if m == method and pattern.fullmatch(path))
    return next(rules, None)
