"""The SQLite file that holds games and ratings. It has no address, name or cookie of anyone.

It uses a rollback journal, so between writes the one file is complete, and it needs no shared
memory, which network disks lack. The first release used a write-ahead log, a second file that ends
in ``-wal``. That is read too, and is folded in when the study goes on.
"""

import hashlib
import re
import secrets
import shutil
import sqlite3
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from jointnlg.core.errors import StorageError
from jointnlg.core.storage import mark_input
from jointnlg.migrations.logs import VERSION, is_current, upgrade

FILE = "log.sqlite"
_APPLICATION = 0x4A4E4C47
_SCHEMA = f"""
BEGIN;
CREATE TABLE about (id TEXT NOT NULL);
INSERT INTO about VALUES (lower(hex(randomblob(4))));
CREATE TABLE systems (name TEXT PRIMARY KEY, checksum TEXT NOT NULL, simulated TEXT, rules TEXT);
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


class System(NamedTuple):
    """How a log knows a system again."""

    checksum: str
    rules: str | None = None  # those that its games are played under; rated sentences have none


class Log:
    """An open log.

    Args:
        folder: The study's folder. To read a log, the file itself will do, under any name.
        create: Open it for a server, which makes it if need be and brings its format up to date.
    """

    def __init__(self, folder: Path, create: bool = False) -> None:
        self.path = folder if folder.is_file() and not create else folder / FILE
        self._lock = threading.RLock()
        if not (create or self.path.is_file()):
            raise StorageError(f"{folder} has no {FILE}. Give the --log of `play` or `rate`.")
        mark_input(self.path)
        with self._faults(), ExitStack() as opened:
            source, write_ahead = self.path, _is_write_ahead(self.path)
            self.lacks_wal = write_ahead and not Path(f"{source}-wal").exists()
            if write_ahead and not create:
                source = _copy_with_wal(source, Path(opened.enter_context(TemporaryDirectory())))
            self._db = sqlite3.connect(source, isolation_level=None, check_same_thread=False)
            opened.callback(self._db.close)
            self._db.row_factory = sqlite3.Row
            if write_ahead:  # Only under this lock is it read without shared memory.
                self._db.execute("PRAGMA locking_mode = EXCLUSIVE")
            self._db.execute("PRAGMA synchronous = EXTRA")
            tables = self._db.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]
            if create and not (tables or source.stat().st_size):
                self._db.executescript(_SCHEMA)
            version = self._format()
            if create:
                self._db.executescript("PRAGMA journal_mode = DELETE; PRAGMA locking_mode = NORMAL")
                Path(f"{source}-shm").unlink(missing_ok=True)
            else:  # A reader leaves the file as it is, and holds up no server.
                self._db = opened.enter_context(closing(_in_memory(self._db)))
            if not is_current(version):
                with self.transaction() as db:
                    upgrade(db, version)
            self.id: str = self._db.execute("SELECT id FROM about").fetchone()[0]
            self._opened = opened.pop_all()

    def _format(self) -> int:
        """Return the version of the file's format, if it is a log that can be read."""
        kind, version = (
            self._db.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("application_id", "user_version")
        )
        if kind != _APPLICATION:
            raise StorageError(f"{self.path} is not a jointnlg log. Name another folder.")
        if version not in range(1, VERSION + 1):
            raise StorageError(
                f"{self.path} has format version {version}, and this release reads version "
                f"{VERSION}. Upgrade jointnlg."
            )
        return int(version)

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            remedy = " Close any other program that has it open." * ("locked" in str(error))
            raise StorageError(f"cannot use {self.path}: {error}.{remedy}") from None

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Run one transaction at a time. When it ends, all that it wrote is on disk, or none is.

        One that is opened inside another can fail alone, and reaches the disk with the outer one.
        """
        with self._lock, self._faults():
            if not self._db.in_transaction:
                with self._db:
                    self._db.execute("BEGIN")
                    yield self._db
                return
            self._db.execute("SAVEPOINT part")
            try:
                yield self._db
            except BaseException:
                if self._db.in_transaction:  # A full disk has already undone all of it.
                    self._db.execute("ROLLBACK TO part")
                raise
            finally:
                if self._db.in_transaction:
                    self._db.execute("RELEASE part")

    def close(self) -> None:
        self._opened.close()

    def systems(self) -> dict[str, System]:
        """Return the systems by name, in the order in which they joined."""
        with self.transaction() as db:
            rows = db.execute("SELECT name, checksum, rules FROM systems ORDER BY rowid")
            return {name: System(checksum, rules) for name, checksum, rules in rows}

    def replace_checksums(self, todays: Mapping[str, str]) -> None:
        """Know systems by today's checksums, which are given for the former ones."""
        with self.transaction() as db:
            rows = [(new, old) for old, new in todays.items()]
            db.executemany("UPDATE systems SET checksum = ? WHERE checksum = ?", rows)

    def is_new(self, name: str, system: System) -> bool:
        """Return whether the system is new to the log. Refuse a name that another system has."""
        if (found := self.systems().get(name)) not in (None, system):
            raise StorageError(
                f"{self.path} holds another system called {name!r}. Choose another --log."
            )
        return found is None

    def screen_id(self, row: int) -> str:
        """Name a game or a pair, so that what a page sends cannot be taken for another one."""
        return f"{self.id}-{row}"


def _is_write_ahead(path: Path) -> bool:
    """Tell from SQLite's header whether the file may have its last writes in a ``-wal`` file."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(20)[18:] == b"\2\2"


def _in_memory(db: sqlite3.Connection) -> sqlite3.Connection:
    copy = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    copy.row_factory = sqlite3.Row
    db.backup(copy)
    return copy


def _copy_with_wal(path: Path, folder: Path) -> Path:
    """Copy a log with its ``-wal``. SQLite writes to both when it reads them."""
    for ending in ("-wal", ""):
        if Path(f"{path}{ending}").exists():
            shutil.copyfile(f"{path}{ending}", folder / f"{FILE}{ending}")
    return folder / FILE


def new_token() -> str:
    """Return a secret for a browser's cookie. The log learns of it only when Start is pressed."""
    return secrets.token_urlsafe(32)


def is_token(text: str | None) -> bool:
    return bool(re.fullmatch(r"[\w-]{43}", text or "", re.ASCII))


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def person_of(db: sqlite3.Connection, token: str | None) -> int | None:
    found = db.execute("SELECT id FROM people WHERE digest = ?", [_digest(token or "")]).fetchone()
    return int(found[0]) if found else None


def admit(db: sqlite3.Connection, token: str | None, scripted: bool) -> tuple[int, str]:
    """Return the token's holder and the token, making both if need be. A script stays a script.

    A browser has its token before it starts, so a start that is sent twice makes one person.
    """
    token = token if token and is_token(token) else new_token()
    if (person := person_of(db, token)) is None:
        person = db.execute("INSERT INTO people VALUES (NULL, ?, 0)", [_digest(token)]).lastrowid
    if scripted:
        db.execute("UPDATE people SET scripted = 1 WHERE id = ? AND NOT scripted", [person])
    assert person is not None
    return person, token
