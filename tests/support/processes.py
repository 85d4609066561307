"""The product's real commands, as processes that a test can stop, kill and start again."""

import json
import os
import signal
import ssl
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import uvicorn

from tests.support.waiting import until

FRONTDESK = str(Path(sys.executable).with_name("frontdesk"))
OURS = ("FRONTDESK_", "OAUTH_", "CHAINLIT_")


def environment_with(settings):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(OURS)}
    return inherited | {name: str(value) for name, value in settings.items()}


def frontdesk(*arguments, settings=(), **options):
    """Run a command to its end."""
    environment = environment_with(dict(settings))
    command = [FRONTDESK, *map(str, arguments)]
    return subprocess.run(command, env=environment, capture_output=True, text=True, **options)


class Process:
    def __init__(self, command, settings, *, probe, log_file, cwd=None):
        self.settings = dict(settings)
        self._command = [str(part) for part in command]
        self._probe = probe
        self._log_file = log_file
        self._cwd = cwd or log_file.parent
        self._process = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    @property
    def pid(self):
        return self._process.pid

    @property
    def running(self):
        return self._process is not None and self._process.poll() is None

    @property
    def log(self):
        return self._log_file.read_text()

    def logged(self, **wanted):
        lines = [json.loads(line) for line in self.log.splitlines() if line.startswith("{")]
        return [line for line in lines if wanted.items() <= line.items()]

    def start(self, seconds=90):
        if self.running:
            return
        with self._log_file.open("a") as log:
            self._process = subprocess.Popen(
                self._command,
                env=environment_with(self.settings),
                cwd=self._cwd,
                stdout=log,
                stderr=log,
            )
        ca_file = self.settings.get("FRONTDESK_CA_FILE")
        with httpx.Client(verify=ssl.create_default_context(cafile=ca_file)) as http:
            until(lambda: self._answers(http), seconds)

    def terminate(self):
        self._process.send_signal(signal.SIGTERM)

    def wait(self):
        return self._process.wait(60)

    def stop(self):
        self.terminate()
        assert self.wait() == 0, self.log

    def kill(self):
        if self.running:
            self._process.kill()
            self._process.wait()

    def restart(self):
        self.stop()
        self.start()

    @contextmanager
    def frozen(self):
        self._process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self._process.send_signal(signal.SIGCONT)

    def _answers(self, http):
        assert self.running, self.log
        with suppress(httpx.TransportError):
            return http.get(self._probe).is_success


@contextmanager
def in_a_thread(app, port):
    """Serve an ASGI app on loopback."""
    config = uvicorn.Config(
        app,
        port=port,
        log_level="error",
        log_config=None,
        loop="asyncio",
        timeout_graceful_shutdown=1,
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    until(lambda: server.started)
    try:
        yield server
    finally:
        server.should_exit = True
        thread.join()
