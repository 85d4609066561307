import io
import os
import sys
from subprocess import CompletedProcess

import pytest

from cli.main import main
from tests.cli.records import Records
from tests.support.processes import OURS


@pytest.fixture
def command(monkeypatch, capsys):
    """Run `frontdesk` in this process, which spares a second. A traceback fails the test."""
    for name in [name for name in os.environ if name.startswith(OURS)]:
        monkeypatch.delenv(name)
    # Logging is set up for a whole process, and would outlive the captured stream.
    monkeypatch.setattr("cli.database.configure_logging", lambda _: None)

    def run(*arguments, settings=(), typed=""):
        capsys.readouterr()
        with monkeypatch.context() as patch, pytest.raises(SystemExit) as ended:
            for name, value in dict(settings).items():
                patch.setenv(name, str(value))
            patch.setattr(sys, "argv", ["frontdesk", *map(str, arguments)])
            patch.setattr(sys, "stdin", io.StringIO(typed))
            main()
        out, err = capsys.readouterr()
        if isinstance(code := ended.value.code, str):
            code, err = 1, err + code
        return CompletedProcess(arguments, code, out, err)

    return run


@pytest.fixture(params=["sqlite", "postgresql"])
def empty_database(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'frontdesk.db'}"
    return request.getfixturevalue("postgres").create_database()


@pytest.fixture
def records(empty_database, command, monkeypatch):
    """A database that knows Alice and Bob, and that `command` is pointed at."""
    monkeypatch.setenv("FRONTDESK_DATABASE_URL", empty_database)
    return Records(empty_database)
