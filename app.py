"""Builds the ASGI app. Wiring only.

browser -> gate -> our routes, then Chainlit's -> desk -> store and agent -> every open tab
"""

if __name__ != "app":
    raise SystemExit(
        "Frontdesk does not run under `chainlit run`, which would serve it with no sign-in gate."
        "\nUse `frontdesk serve`, or `frontdesk demo` to try it."
    )

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass

from fastapi import FastAPI
from starlette.types import ASGIApp

from agent.choice import agent_for
from agent.endpoint import Endpoint
from auth.cookies import Cookies
from auth.gate import Gate
from auth.keycloak import Keycloak
from auth.logins import Logins
from auth.refresh import Refresher
from auth.routes import SignIn
from auth.sealing import Seal
from conversation.desk import Desk
from conversation.errors import RefusedError
from conversation.runner import Runner
from persistence.store import Store, open_store
from persistence.turns import Limits, Turns
from settings import Settings
from ui.assets import Assets
from ui.chainlit_seam import chainlit_app
from ui.data_layer import DataLayer
from ui.downloads import Downloads
from ui.health import health_router
from ui.html import Templates
from ui.pages import Pages
from ui.receipts import Receipts
from ui.sandbox import Sandbox
from ui.tab import Services


@dataclass(frozen=True)
class Frontdesk:
    asgi: ASGIApp
    runner: Runner


@asynccontextmanager
async def frontdesk(settings: Settings) -> AsyncIterator[Frontdesk]:
    """The app, with its connections open and its background work running."""
    async with (
        open_store(settings) as store,
        aclosing(Keycloak(settings)) as keycloak,
        aclosing(Endpoint(settings)) as endpoint,
        asyncio.TaskGroup() as background,
    ):
        html = Templates(settings.brand)
        limits = Limits(settings.turns_per_minute, settings.turns_at_once, settings.lease_seconds)
        turns = Turns(store.database, limits)
        runner = Runner(settings, store, turns, agent_for(settings, endpoint))
        logins = Logins(settings, store, keycloak)
        services = Services(
            desk=Desk(settings, store.threads, turns, runner),
            runner=runner,
            logins=logins,
            refresher=Refresher(settings.refresh_margin_seconds, logins, store.logins, keycloak),
            receipts=Receipts(settings.secret_key, html),
            assistant=settings.brand.name,
        )
        await store.decisions.remember_key(services.receipts.public_key)
        if store.database.file:
            await turns.end_all_leases()  # SQLite has one server, so no turn has another owner
        chores = (store.signals.run, logins.sweep, runner.keep_checkpoints, runner.reap)
        tasks = [background.create_task(chore()) for chore in chores]
        yield Frontdesk(web(settings, store, services, keycloak, html), runner)
        for task in tasks:
            task.cancel()


def web(
    settings: Settings, store: Store, services: Services, keycloak: Keycloak, html: Templates
) -> ASGIApp:
    data = DataLayer(store.threads, services.desk)
    pages = Pages(settings, store, data, html)
    sign_in = SignIn(keycloak, services.logins, Cookies(settings.https), Seal(settings, "attempts"))
    routes = FastAPI(openapi_url=None)
    routes.add_exception_handler(RefusedError, pages.explain)
    routes.include_router(Assets(settings.brand).router())
    routes.include_router(pages.router())
    routes.include_router(sign_in.router())
    routes.include_router(Downloads(store, html).router())
    routes.include_router(Sandbox(settings, store.threads).router())
    routes.include_router(health_router(store.database, services.runner))
    routes.mount("/", chainlit_app(services, data, keycloak, settings.brand, pages.explain))
    return Gate(routes, settings, services.logins, pages.explain)
