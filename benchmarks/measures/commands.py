"""What an operator runs, timed as whole processes against the same full database."""

import asyncio
import time
from collections.abc import Mapping

from benchmarks.measures.features import Scene, Timings, decide, offer
from benchmarks.reply import check
from benchmarks.rig import Rig
from benchmarks.script import Script
from benchmarks.timing import progress
from tests.support.processes import frontdesk

PATIENCE_SECONDS = 300


async def seconds_to_run(
    settings: Mapping[str, str], *arguments: object, prints: str = ""
) -> float:
    began = time.monotonic()
    done = await asyncio.to_thread(
        frontdesk, *arguments, settings=settings, timeout=PATIENCE_SECONDS
    )
    seconds, printed = time.monotonic() - began, (done.stdout + done.stderr)[-2000:]
    progress(f"    {arguments[0]}: {seconds:.1f} s")
    check(done.returncode == 0, f"`{arguments[0]}` to succeed: {printed}")
    check(prints in done.stdout + done.stderr, f"`{arguments[0]}` to print {prints!r}: {printed}")
    return seconds


async def commands(rig: Rig, scene: Scene, database: str) -> Timings:
    """In this order, as the last of them remove what the others work on."""
    settings, folder, name = scene.app.process.settings, rig.new_folder(), scene.customer.name
    empty = settings | {"FRONTDESK_DATABASE_URL": rig.new_database(database)}
    answer = Script(scene.sizes.answer_tokens, rate=0)
    own_thread, oldest = str(scene.threads[0].id), str(scene.oldest_thread.id)
    async with scene.customer.tab() as tab:
        (folder / "receipt.html").write_bytes(await decide(tab, await offer(scene, tab)))
    run = seconds_to_run
    return {
        "`migrate`, from nothing": await run(empty, "migrate"),
        "`migrate`, up to date": await run(settings, "migrate"),
        "`doctor`": await run(settings, "doctor"),
        "`check-agent`, the long answer": await run(
            settings, "check-agent", rig.agent_url, "--prompt", answer.prompt, prints="FIN"
        ),
        "`verify`, a receipt with the chart": await run(
            settings, "verify", folder / "receipt.html"
        ),
        "`export`": await run(settings, "export", name, "-o", folder / "out", prints=own_thread),
        "`hold`": await run(settings, "hold", name),
        "`hold --release`": await run(settings, "hold", "--release", name, "--yes"),
        "`purge`, a tenth of all threads": await run(
            settings, "purge", "--older-than", "380d", "--yes", prints=oldest
        ),
        "`sign-out`": await run(settings, "sign-out", name),
        "`erase`": await run(settings, "erase", name, "--yes", prints=own_thread),
    }
