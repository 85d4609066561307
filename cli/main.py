"""The `frontdesk` command. Each command imports what it needs, so that `--help` is instant."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from cli.errors import CommandError

app = typer.Typer(
    help="The signed-in, durable chat frontend for a lender's AI agent.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
Port = Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")]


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
    import asyncio

    from persistence import schema
    from settings import StoreSettings

    before = asyncio.run(schema.migrate(StoreSettings.read(os.environ).database_url))
    newest = schema.known_versions()[-1]
    was = "as it was" if before == newest else f"up from {before or 'nothing'}"
    print(f"The schema is at version {newest}, {was}.")


def explanation(error: Exception) -> str | None:
    """What to tell the operator, if the fault is theirs to put right and not ours."""
    from persistence.database import StoreUnavailableError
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
    try:
        app()
    except Exception as error:
        if message := explanation(error):
            sys.exit(message)
        raise
