"""Talking to the operator. Results go to standard output, and all else to standard error.

Customers and agents choose their own text, so nothing is printed with its control characters.
"""

import re
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from datetime import UTC, datetime

import typer
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, SpinnerColumn

from cli.errors import CommandError

# Controls, line separators, the marks that reorder a line, and what UTF-8 cannot write.
UNPRINTABLE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
)


def printable(line: object) -> str:
    return UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], str(line))


def show(lines: Iterable[object]) -> None:
    for line in lines:
        print(printable(line))
    sys.stdout.flush()


def tell(*lines: str) -> None:
    for line in lines:
        print(printable(line), file=sys.stderr)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def moment(when: datetime) -> str:
    return f"{when.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"


def confirm() -> None:
    # asyncio's own handler would keep Ctrl+C waiting for the answer.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with redirect_stdout(sys.stderr):  # with err=True, a space would still land among the ids
            typer.confirm("This cannot be undone. Go on?", abort=True)
    except typer.Abort:
        raise CommandError("Nothing was changed. To go on unasked, give --yes.") from None
    finally:
        signal.signal(signal.SIGINT, handler)


@contextmanager
def progress(doing: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """A bar, or with no total a spinner, on a terminal only. Yields what advances it."""
    bar = [*Progress.get_default_columns(), MofNCompleteColumn()]
    with Progress(
        *(bar if total else [SpinnerColumn(), "{task.description}"]),
        console=Console(stderr=True),
        disable=not sys.stderr.isatty(),
        redirect_stdout=sys.stdout.isatty(),  # what is meant for a file must go there
        transient=True,
    ) as display:
        task = display.add_task(doing, total=total)
        yield lambda steps: display.advance(task, steps)
