"""What outlives a restart: the signing key and the sessions, in one private SQLite file."""

import sqlite3
import time
from contextlib import closing
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

from joserfc.jwk import RSAKey

SESSION_SECONDS = 10 * 60 * 60  # Keycloak's default maximum


@dataclass(frozen=True)
class Session:
    id: str
    user_id: str
    scope: str
    auth_time: int
    refresh_id: str  # names the one refresh token that still works

    @property
    def ends_at(self) -> int:
        return self.auth_time + SESSION_SECONDS


class Store:
    def __init__(self, data_dir: Path) -> None:
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._path = data_dir / "signin.sqlite3"
        self._path.touch(mode=0o600)
        self._run("CREATE TABLE IF NOT EXISTS signing_key (pem BLOB)")
        self._run(
            "CREATE TABLE IF NOT EXISTS sessions (id TEXT PRIMARY KEY,"
            " user_id TEXT, scope TEXT, auth_time INTEGER, refresh_id TEXT)"
        )
        self._run("DELETE FROM sessions WHERE auth_time < ?", time.time() - SESSION_SECONDS)

    def signing_key(self) -> RSAKey:
        if not self._run("SELECT pem FROM signing_key"):
            self._run("INSERT INTO signing_key VALUES (?)", RSAKey.generate_key().as_pem(True))
        (pem,) = self._run("SELECT pem FROM signing_key")
        key = RSAKey.import_key(pem, {"use": "sig", "alg": "RS256"})
        key.ensure_kid()
        return key

    def session(self, session_id: str) -> Session | None:
        row = self._run("SELECT * FROM sessions WHERE id = ?", session_id)
        session = Session(*row) if row else None
        return session if session and time.time() < session.ends_at else None

    def save(self, session: Session) -> None:
        self._run("REPLACE INTO sessions VALUES (?, ?, ?, ?, ?)", *astuple(session))

    def end(self, session_id: str) -> None:
        self._run("DELETE FROM sessions WHERE id = ?", session_id)

    def _run(self, statement: str, *parameters: object) -> Any:
        """Commit one statement and return its first row, if any."""
        with closing(sqlite3.connect(self._path)) as database, database:
            return database.execute(statement, parameters).fetchone()
