"""What an operator runs, timed as whole processes against the same full database."""

import asyncio
from collections.abc import Mapping

from benchmarks.measures.features import Scene, Timings
from benchmarks.reply import check
from benchmarks.timing import seconds_for
from tests.support.processes import frontdesk


async def run(settings: Mapping[str, str], *arguments: object) -> None:
    done = await asyncio.to_thread(frontdesk, *arguments, settings=settings, timeout=300)
    check(done.returncode == 0, f"`{arguments[0]}` to succeed: {done.stdout}{done.stderr}")


async def commands(scene: Scene, empty_database: str) -> Timings:
    settings = scene.app.process.settings
    empty = settings | {"FRONTDESK_DATABASE_URL": empty_database}
    return {
        "`migrate`, from nothing": await seconds_for(run(empty, "migrate")),
        "`migrate`, up to date": await seconds_for(run(settings, "migrate")),
    }
