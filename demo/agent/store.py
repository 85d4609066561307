"""Conversations in SQLite. Each belongs to the customer who began it."""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from threading import Lock
from typing import TypeVar

from pydantic import TypeAdapter

from demo.agent.state import State

STATE = TypeAdapter(State)
T = TypeVar("T")


class NotOwnerError(Exception):
    """The conversation is another customer's."""


class Conversations:
    def __init__(self, data_dir: Path) -> None:
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._path = data_dir / "agent.sqlite3"
        self._path.touch(mode=0o600)
        # SQLite's own lock is what keeps turns apart, but its waiters poll and can starve.
        self._queue = Lock()
        with closing(sqlite3.connect(self._path)) as database:
            database.execute("PRAGMA journal_mode = WAL")
            database.execute(
                "CREATE TABLE IF NOT EXISTS conversations"
                " (id TEXT PRIMARY KEY, owner TEXT NOT NULL, state TEXT NOT NULL)"
            )

    def update(self, key: str, owner: str, step: Callable[[State], tuple[State, T]]) -> T:
        """Read, step and write under one write lock, so no two turns see the same open offer."""
        with self._queue, closing(sqlite3.connect(self._path)) as database, database:
            database.execute("BEGIN IMMEDIATE")
            query = "SELECT owner, state FROM conversations WHERE id = ?"
            began_by, stored = database.execute(query, (key,)).fetchone() or (owner, "{}")
            if began_by != owner:
                raise NotOwnerError
            state, result = step(STATE.validate_json(stored))
            row = (key, owner, STATE.dump_json(state).decode())
            database.execute("REPLACE INTO conversations VALUES (?, ?, ?)", row)
            return result
