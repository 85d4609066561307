"""`frontdesk purge`: removing idle threads, in batches, beside running servers."""

import asyncio
from datetime import UTC, datetime, timedelta

from cli.database import existing_store
from cli.terminal import confirm, counted, moment, progress, show, tell
from persistence.retention import Retention


async def purge(age: timedelta, *, dry_run: bool, yes: bool) -> None:
    since = datetime.now(UTC) - age
    async with existing_store() as store:
        retention = Retention(store)
        total = await retention.count_idle(since)
        tell(
            f"To remove: {counted(total, 'conversation')} with no turn since {moment(since)}.",
            "Decisions, running turns and held customers are left alone.",
        )
        if dry_run:
            async for batch in retention.idle(since):
                show(row.id for row in batch)
            tell("Nothing was removed: this was a dry run.")
        elif total:
            if not yes:
                confirm()
            async with asyncio.TaskGroup() as background:
                signals = background.create_task(store.signals.run())  # or they would pile up
                await remove(retention, since, total)
                signals.cancel()


async def remove(retention: Retention, since: datetime, total: int) -> None:
    removed = 0
    try:
        with progress("Purging", total) as advance:
            async for batch in retention.idle(since):
                show(gone := await retention.purge(batch, since))
                removed += len(gone)
                advance(len(batch))
    finally:
        tell(f"Removed {counted(removed, 'conversation')}.")
