"""Every feature on both databases, at a usual size and at ten times that."""

from dataclasses import asdict, astuple

from benchmarks.apps import App
from benchmarks.history import past_threads
from benchmarks.measures import features
from benchmarks.measures.commands import commands
from benchmarks.measures.features import Scene, Sizes, Timings
from benchmarks.report import markdown, milliseconds
from benchmarks.rig import Rig
from benchmarks.timing import progress

DATABASES = ("PostgreSQL", "SQLite")
FEATURES = (
    features.sidebar,
    features.answers,
    features.table,
    features.picks,
    features.form,
    features.long_thread,
)
QUICK = Sizes(100, 35, 12, 200, 60, 12, 3)
THREADS_A_STRANGER = 20
AGES = range(400, 0, -40)  # in days: the purge takes the first tenth


async def set_scene(app: App, sizes: Sizes, repeats: int) -> Scene:
    [customer] = await app.customers(1)
    own = past_threads(customer.name, sizes.own_threads, turns=20, days_ago=30)
    long = past_threads(customer.name, repeats, sizes.long_thread_turns)
    strangers = range(max(0, sizes.threads_in_all - len(own)) // THREADS_A_STRANGER)
    others = [
        thread
        for number in strangers
        for thread in past_threads(
            f"stranger{number}", THREADS_A_STRANGER, 2, AGES[number % len(AGES)]
        )
    ]
    await app.seed([*own, *long, *others])
    return Scene(app, customer, sizes, own, long, others[0])


async def time_everything(rig: Rig, database: str, sizes: Sizes) -> Timings:
    progress(f"  {database}, {sizes.threads_in_all:,} threads")
    repeats = rig.size(5, 1)
    async with rig.frontdesk(database, **rig.speaking_ag_ui) as app:
        timings = await features.ag_ui(app, sizes, repeats)
    async with rig.frontdesk(database) as app:
        scene = await set_scene(app, sizes, repeats)
        for feature in FEATURES:
            timings |= await feature(scene)
        return timings | await commands(rig, scene, database)


def growth(name: str, usual: Timings, tenfold: Timings) -> list[str]:
    times = [str(milliseconds(name, timings[name])) for timings in (usual, tenfold)]
    return [*times, f"{tenfold[name] / usual[name]:.1f}x"]


async def wide(rig: Rig) -> str:
    usual = rig.size(Sizes(), QUICK)
    tenfold = Sizes(*(10 * size for size in astuple(usual)))
    runs = [
        (await time_everything(rig, database, usual), await time_everything(rig, database, tenfold))
        for database in DATABASES
    ]
    heading = [cell for database in DATABASES for cell in (database, "at ten times", "Growth")]
    rows = [[name, *(cell for run in runs for cell in growth(name, *run))] for name in runs[0][0]]
    sizes = ", ".join(f"{name.replace('_', ' ')} {size:,}" for name, size in asdict(usual).items())
    return f"{markdown(['Feature', *heading], rows)}\n\nThe usual size: {sizes}."
