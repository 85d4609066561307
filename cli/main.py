"""The `frontdesk` command. Each command imports what it needs, so that `--help` is instant."""

import io
import os
import sys
from collections.abc import Coroutine
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any, TypeVar
from uuid import UUID

import typer

from cli.durations import duration
from cli.errors import CommandError

app = typer.Typer(
    help="The signed-in, durable chat frontend for a lender's AI agent.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
Port = Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")]
Customer = Annotated[str, typer.Argument(help="A sub, username or email.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Go on without asking.")]
CHECKS, RECORDS = "Checks", "Customers' records"
T = TypeVar("T")


def run(work: Coroutine[Any, Any, T]) -> T:
    import asyncio

    return asyncio.run(work)


def examples(*commands: str) -> str:
    return "\n\n".join(f"Example: frontdesk {command}" for command in commands)


@app.command(epilog="Example: frontdesk demo --agent http://localhost:8080 --no-browser")
def demo(
    port: Port = 8000,
    data_dir: Annotated[
        Path | None, typer.Option(help="Where history and keys are kept.", file_okay=False)
    ] = None,
    database: Annotated[
        str | None, typer.Option(help="A database URL, in place of SQLite.")
    ] = None,
    agent: Annotated[str | None, typer.Option(help="Your own agent's URL.")] = None,
    protocol: Annotated[str | None, typer.Option(help="What the agent speaks.")] = None,
    token_lifetime: Annotated[int, typer.Option(min=1, help="Of access tokens, in seconds.")] = 300,
    browser: Annotated[bool, typer.Option(help="Open the app in a browser.")] = True,
    keycloak: Annotated[
        bool, typer.Option("--keycloak", help="Sign in with a real Keycloak. Needs Java and Maven.")
    ] = False,
) -> None:
    """Try it: the app, a sample loan agent and a sign-in server, on loopback only."""
    from cli.demo import Demo

    chosen = {
        "FRONTDESK_DATABASE_URL": database,
        "FRONTDESK_AGENT": agent,
        "FRONTDESK_AGENT_PROTOCOL": protocol,
    }
    environment = {name: value for name, value in [*os.environ.items(), *chosen.items()] if value}
    folder = data_dir or Path(typer.get_app_dir("frontdesk"), "demo")
    Demo(port, folder.expanduser().resolve(), token_lifetime, browser, keycloak).run(environment)


@app.command(epilog="Example: frontdesk serve --host 0.0.0.0 --port 8443")
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Port = 8000,
) -> None:
    """Run the app, with the settings in the environment."""
    import structlog

    from cli import serving
    from settings import Settings
    from telemetry import configure_logging

    settings = Settings.read(os.environ)
    configure_logging(settings.log_level)

    def ready() -> None:
        structlog.get_logger().info("serving", url=settings.public_url, host=host, port=port)

    serving.run(serving.serve(settings, serving.listen(host, port), ready))


@app.command(epilog="Example: FRONTDESK_DATABASE_URL=postgresql://app@db/chat frontdesk migrate")
def migrate() -> None:
    """Bring the database's schema to the newest version. `serve` and `demo` do this too."""
    from cli.terminal import progress
    from persistence import schema
    from settings import StoreSettings

    with progress("Migrating"):
        before = run(schema.migrate(StoreSettings.read(os.environ).database_url))
    newest = schema.known_versions()[-1]
    was = "as it was" if before == newest else f"up from {before or 'nothing'}"
    print(f"The schema is at version {newest}, {was}.")


@app.command(rich_help_panel=CHECKS, epilog=examples("doctor"))
def doctor() -> None:
    """Check the settings, the database, the agent and Keycloak, and say how to fix each fault."""
    from cli.doctor import doctor

    raise typer.Exit(0 if run(doctor(os.environ)) else 1)


@app.command(
    rich_help_panel=CHECKS,
    epilog=examples('check-agent http://localhost:8080 --prompt "I need 10,000 for a car"'),
)
def check_agent(
    url: Annotated[str, typer.Argument(help="The agent's URL, or its AgentCore runtime ARN.")],
    prompt: Annotated[str, typer.Option(help="What the customer says.")],
    token: Annotated[
        str | None, typer.Option(envvar="FRONTDESK_AGENT_TOKEN", help="An access token to send.")
    ] = None,
    token_file: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="A file with the token.")
    ] = None,
    conversation: Annotated[UUID | None, typer.Option(help="The id of one to go on with.")] = None,
    customer_name: Annotated[str, typer.Option(help="The name to send.")] = "Alice Kim",
    protocol: Annotated[str | None, typer.Option(help="What the agent speaks.")] = None,
) -> None:
    """Run one turn against an agent. Show what the page would, and any breach of the contract."""
    from cli.check_agent import check_agent, token_from
    from settings import AgentSettings

    chosen = {"FRONTDESK_AGENT": url} | ({"FRONTDESK_AGENT_PROTOCOL": protocol} if protocol else {})
    settings, token = AgentSettings.read(os.environ | chosen), token_from(token, token_file)
    kept = run(check_agent(settings, prompt, token, customer_name, conversation))
    raise typer.Exit(0 if kept else 1)


@app.command(
    rich_help_panel=CHECKS,
    epilog=examples("verify receipt.html", "verify receipt.html --key receipt-keys.json"),
)
def verify(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A saved receipt.")],
    key: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="Public keys, in place of the database's."),
    ] = None,
) -> None:
    """Say whether a receipt is genuine, and show what it records."""
    from cli.verify import verify

    run(verify(file, key))


@app.command(rich_help_panel=RECORDS, epilog=examples("export alice@example.com -o alice.json"))
def export(
    customer: Customer,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A new file, in place of standard output.")
    ] = None,
) -> None:
    """Write out all that is stored of one customer, as JSON."""
    from cli.export import export

    run(export(customer, output and output.expanduser()))


@app.command(rich_help_panel=RECORDS, epilog=examples("erase alice > conversation-ids.txt"))
def erase(
    customer: Customer,
    with_decisions: Annotated[
        bool, typer.Option("--with-decisions", help="Remove their decisions and receipts too.")
    ] = False,
    yes: Yes = False,
) -> None:
    """Remove one customer's conversations, feedback and logins. Lists the conversation ids."""
    from cli import customers

    run(customers.erase(customer, with_decisions=with_decisions, yes=yes))


@app.command(rich_help_panel=RECORDS, epilog=examples("sign-out alice@example.com"))
def sign_out(customer: Customer) -> None:
    """End one customer's logins, on every device, and their Keycloak sessions."""
    from cli import customers

    run(customers.sign_out(customer))


@app.command(
    rich_help_panel=RECORDS,
    epilog=examples("purge --older-than 90d --dry-run", "purge --older-than 12w --yes > ids.txt"),
)
def purge(
    older_than: Annotated[
        timedelta,
        typer.Option(parser=duration, metavar="AGE", help="Since the last turn: 36h, 90d or 12w."),
    ],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list them.")] = False,
    yes: Yes = False,
) -> None:
    """Remove idle conversations, but never decisions. Lists the conversation ids."""
    from cli.purge import purge

    run(purge(older_than, dry_run=dry_run, yes=yes))


@app.command(
    rich_help_panel=RECORDS, epilog=examples("hold alice", "hold --list", "hold --release alice")
)
def hold(
    customer: Annotated[str | None, typer.Argument(help="A sub, username or email.")] = None,
    list_them: Annotated[bool, typer.Option("--list", help="List those who are held.")] = False,
    release: Annotated[
        bool, typer.Option("--release", help="End the hold, and remove what they deleted under it.")
    ] = False,
    yes: Yes = False,
) -> None:
    """Keep all of a customer's records from purge, erase and their own deletes."""
    from cli import customers

    if list_them and customer is None and not release:
        run(customers.list_holds())
    elif list_them or customer is None:
        raise typer.BadParameter("Name a customer, or give --list alone.")
    else:
        run(customers.release(customer, yes=yes) if release else customers.hold(customer))


def explanation(error: Exception) -> str | None:
    """What to tell the operator, if the fault is theirs to put right and not ours."""
    from persistence.outages import StoreUnavailableError
    from persistence.schema import SchemaError
    from settings import SettingsError

    match error:
        case ExceptionGroup(exceptions=[only]):
            return explanation(only)
        case StoreUnavailableError():
            return f"The database (FRONTDESK_DATABASE_URL) cannot be used. {error.detail}"
        case CommandError() | SettingsError() | SchemaError() | OSError():
            return str(error)
        case _:
            return None


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # any name prints, in any locale
    try:
        app()
    except Exception as error:
        if message := explanation(error):
            sys.exit(message)
        raise
