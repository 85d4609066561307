"""Probes. Alive: the event loop answers. Ready: a turn could begin."""

import asyncio

from fastapi import APIRouter, Response
from fastapi.responses import PlainTextResponse
from sqlalchemy import select

from conversation.runner import Runner
from persistence.database import Database
from persistence.outages import StoreUnavailableError

PROBE_SECONDS = 2


def health_router(database: Database, runner: Runner) -> APIRouter:
    router = APIRouter()

    @router.get("/healthz")
    async def alive() -> Response:
        return PlainTextResponse("alive")

    # The agent and Keycloak are left out: without them, customers can still read their history.
    @router.get("/readyz")
    async def ready() -> Response:
        if runner.draining:
            return PlainTextResponse("shutting down", 503)
        try:
            await asyncio.wait_for(database.run(select(1)), PROBE_SECONDS)
        except (StoreUnavailableError, TimeoutError):
            return PlainTextResponse("the database is unreachable", 503)
        return PlainTextResponse("ready")

    return router
