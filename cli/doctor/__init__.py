"""`frontdesk doctor`: can the app work with these settings? It changes nothing."""

from collections.abc import AsyncIterator, Mapping
from contextlib import suppress

from cli.doctor import agent, database, keycloak
from cli.doctor.findings import Finding, fault, ok
from cli.terminal import counted, progress, show
from settings import AgentSettings, Settings, SettingsError, StoreSettings


async def doctor(environment: Mapping[str, str]) -> bool:
    """Whether nothing failed."""
    faults = 0
    with progress("Checking"):
        async for finding in examine(environment):
            show(finding.lines())
            faults += finding.verdict == "FAIL"
    show(["", f"{counted(faults, 'check')} failed." if faults else "No check failed."])
    return not faults


async def examine(environment: Mapping[str, str]) -> AsyncIterator[Finding]:
    """A fault in the settings hides only the checks that need those settings."""
    checks = []
    with suppress(SettingsError):
        checks.append(database.check(StoreSettings.read(environment)))
    with suppress(SettingsError):
        checks.append(agent.check(AgentSettings.read(environment)))
    try:
        checks.append(keycloak.check(Settings.read(environment)))
    except SettingsError as error:
        fix = "Put these right and run this again: the checks that need them were left out."
        yield fault("Settings", str(error), fix)
    else:
        yield ok("Settings", "complete and valid")
    for check in checks:
        async for finding in check:
            yield finding
