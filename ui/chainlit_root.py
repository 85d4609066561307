"""Importing Chainlit reads `.env` and writes files, so it is first given a folder of its own."""

import atexit
import os
import shutil
import tempfile
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parent.parent
# With any of these set, Chainlit would serve under another path, or start a chat bot or a tracer.
UNWANTED = ("CHAINLIT_", "SLACK_", "TEAMS_", "DISCORD_", "LITERAL_")


@cache
def prepare() -> None:
    """Call this before anything imports Chainlit."""
    folder = Path(tempfile.mkdtemp(prefix="frontdesk-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    (folder / ".chainlit").mkdir()
    shutil.copyfile(ROOT / ".chainlit/config.toml", folder / ".chainlit/config.toml")
    for name in [name for name in os.environ if name.startswith(UNWANTED)]:
        del os.environ[name]
    os.environ["CHAINLIT_APP_ROOT"] = str(folder)
    os.environ["CHAINLIT_ENV_FILE"] = str(folder / "no.env")
    os.environ["CHAINLIT_CUSTOM_AUTH"] = "1"  # the page then expects a login, and shows history
