"""The SQLite file that holds games and ratings. It has no address, name or cookie of anyone."""

import hashlib
import secrets
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from jointnlg.errors import StorageError

VERSION = 2  # The tables are those of version 1, but a game's state holds more.
FILE = "log.sqlite"
_APPLICATION = 0x4A4E4C47
_SCHEMA = f"""
BEGIN;
CREATE TABLE about (id TEXT NOT NULL);
INSERT INTO about VALUES (lower(hex(randomblob(4))));
CREATE TABLE systems (name TEXT PRIMARY KEY, checksum TEXT NOT NULL, simulated TEXT);
CREATE TABLE people (
    id INTEGER PRIMARY KEY, digest TEXT UNIQUE NOT NULL, scripted INTEGER NOT NULL
);
CREATE TABLE games (
    id INTEGER PRIMARY KEY, person INTEGER NOT NULL, system TEXT NOT NULL, world INTEGER NOT NULL,
    state TEXT NOT NULL, steps INTEGER NOT NULL, touched REAL NOT NULL, outcome TEXT, answers TEXT
);
CREATE INDEX games_by_person ON games (person);
CREATE TABLE actions (
    game INTEGER NOT NULL, step INTEGER NOT NULL, action TEXT NOT NULL, seconds REAL NOT NULL
);
CREATE TABLE instructions (game INTEGER NOT NULL, turn INTEGER NOT NULL, facts TEXT NOT NULL);
CREATE TABLE ratings (
    id INTEGER PRIMARY KEY, person INTEGER NOT NULL, act TEXT NOT NULL, first TEXT NOT NULL,
    second TEXT NOT NULL, first_text TEXT NOT NULL, second_text TEXT NOT NULL, answers TEXT
);
CREATE INDEX ratings_by_person ON ratings (person);
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {VERSION};
COMMIT;
"""


class Log:
    def __init__(self, folder: Path, create: bool = False) -> None:
        self.path, self._lock = folder / FILE, threading.Lock()
        if not (create or self.path.is_file()):
            raise StorageError(f"{folder} has no {FILE}. Give the --log of `play` or `rate`.")
        with self._faults():
            self._db = sqlite3.connect(self.path, isolation_level=None, check_same_thread=False)
            self._db.row_factory = sqlite3.Row
            if create and not self._db.execute("SELECT 1 FROM sqlite_master").fetchone():
                self._db.executescript(_SCHEMA)
            kind, version = (
                self._db.execute(f"PRAGMA {p}").fetchone()[0]
                for p in ("application_id", "user_version")
            )
            if kind != _APPLICATION:
                raise StorageError(f"{self.path} is not a jointnlg log.")
            if version not in range(1, VERSION + 1):
                raise StorageError(
                    f"{self.path} has format version {version}, and this release reads version "
                    f"{VERSION}. Upgrade jointnlg."
                )
            if create:
                self._db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;")
                self._db.execute(f"PRAGMA user_version = {VERSION}")
            self.id: str = self._db.execute("SELECT id FROM about").fetchone()[0]

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            raise StorageError(f"cannot use {self.path}: {error}.") from None

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Run one transaction at a time. When it ends, all that it wrote is on disk, or none is."""
        with self._lock, self._faults(), self._db:
            self._db.execute("BEGIN")
            yield self._db

    def close(self) -> None:
        self._db.close()

    def register(self, name: str, checksum: str) -> bool:
        """Return whether the system is new to the log. Refuse a name that another system has."""
        with self.transaction() as db:
            found = db.execute("SELECT checksum FROM systems WHERE name = ?", [name]).fetchone()
        if found and found[0] != checksum:
            raise StorageError(
                f"{self.path} holds another system called {name!r}. Choose another --log."
            )
        return not found


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def person_of(db: sqlite3.Connection, token: str | None) -> int | None:
    found = db.execute("SELECT id FROM people WHERE digest = ?", [_digest(token or "")]).fetchone()
    return int(found[0]) if found else None


def admit(db: sqlite3.Connection, token: str | None, scripted: bool) -> tuple[int, str]:
    """Return the token's holder and the token, making both if need be. A script stays a script."""
    if token is None or (person := person_of(db, token)) is None:
        token = secrets.token_urlsafe(32)
        person = db.execute("INSERT INTO people VALUES (NULL, ?, 0)", [_digest(token)]).lastrowid
    if scripted:
        db.execute("UPDATE people SET scripted = 1 WHERE id = ?", [person])
    assert person is not None
    return person, token
