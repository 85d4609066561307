"""The one place that uses Chainlit's undocumented names. A test pins what it relies on."""

import re
from functools import cache
from pathlib import Path
from typing import Any

import chainlit as cl
from chainlit import oauth_providers, server
from chainlit.auth import get_current_user
from chainlit.config import config
from fastapi import FastAPI
from starlette.types import ExceptionHandler

from auth.gate import current_login
from auth.keycloak import Keycloak
from conversation.errors import RefusedError
from ui.brand import Brand
from ui.data_layer import DataLayer
from ui.language import language_for, strings
from ui.sockets import Sockets
from ui.tab import Services

ASSETS = Path(server.build_dir, "assets")


def bundle() -> dict[str, str]:
    """The addresses of the page's script and style sheet, by their endings, and of its Plotly."""
    page = Path(server.build_dir, "index.html").read_text("utf-8")
    found = {ending: path for path, ending in re.findall(r'"(/assets/[\w-]+\.(js|css))"', page)}
    return found | {"plot": f"/assets/{next(ASSETS.glob('react-plotly-*.js')).name}"}


@cache
def translation(code: str) -> dict[str, Any]:
    """Chainlit's strings in one of our languages, with ours over them. We draw the disclaimer."""
    tree: dict[str, Any] = config.load_translation("en-US" if code == "en" else code)
    for path, text in (strings(code)["chainlit"] | {"chat.watermark": ""}).items():
        *parents, name = path.split(".")
        branch = tree
        for parent in parents:
            branch = branch.setdefault(parent, {})
        branch[name] = text
    return tree


async def signed_in_user() -> cl.PersistedUser:
    login = current_login.get()
    id, since = login.customer_id, login.created_at.isoformat()
    return cl.PersistedUser(id=id, identifier=id, display_name=login.name, createdAt=since)


def chainlit_app(
    services: Services, data: DataLayer, keycloak: Keycloak, brand: Brand, refused: ExceptionHandler
) -> FastAPI:
    """Chainlit's app, with our identity, history and socket handlers in place of its own."""

    async def starters(_: cl.User | None, tag: str | None) -> list[cl.Starter]:
        language = language_for(tag)
        defaults = [{"label": label} for label in language.section("welcome")["starters"]]
        wanted = brand.wording(language.code).get("starters", defaults)
        return [cl.Starter(label=s["label"], message=s.get("message", s["label"])) for s in wanted]

    async def resumable(_: object) -> None:
        """Never called. The page offers to resume threads only if there is such a hook."""

    config.ui.name = brand.name
    cl.set_starters(starters)
    cl.on_chat_resume(resumable)
    cl.data_layer(lambda: data)
    oauth_providers.providers[:] = [keycloak]
    server.app.dependency_overrides[get_current_user] = signed_in_user
    server.app.add_exception_handler(RefusedError, refused)
    server.sio.handlers["/"] = Sockets(services).handlers
    server.sio.eio.transports = ["websocket"]
    return server.app
