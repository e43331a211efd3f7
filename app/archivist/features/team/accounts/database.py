"""The accounts file. A released step is never edited: add the next one."""

import hashlib
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from archivist.base.errors import WriteError
from archivist.base.private_files import make_private_folder
from archivist.store.schema import cause_of, is_damage, migrate, version_of

ACCOUNTS_FILE = "accounts.sqlite3"
DAY = 24 * 60 * 60
_AFTER_DAMAGE = (
    "Restore it from a backup. Or move it aside, start the server again and invite people anew: "
    "repos, proposals and History are kept elsewhere."
)

# Times are seconds since 1970. A digest is the SHA-256 of a random secret, which is itself never stored.
_VERSION_1 = """
-- Never renamed or deleted, since ledgers refer to people by name.
CREATE TABLE people (
    name TEXT PRIMARY KEY COLLATE NOCASE,
    email TEXT NOT NULL,
    password TEXT,              -- argon2id, or NULL until an invitation is taken up
    is_admin INTEGER NOT NULL DEFAULT 0,
    is_disabled INTEGER NOT NULL DEFAULT 0,
    created_at INTEGER NOT NULL
);

CREATE TABLE grants (
    person TEXT NOT NULL COLLATE NOCASE REFERENCES people,
    repo TEXT NOT NULL,         -- a repo's key, or * for every repo
    role INTEGER NOT NULL,
    PRIMARY KEY (person, repo)
);

CREATE TABLE identities (
    issuer TEXT NOT NULL,
    subject TEXT NOT NULL,
    person TEXT NOT NULL COLLATE NOCASE REFERENCES people,
    PRIMARY KEY (issuer, subject)
);

CREATE TABLE invitations (
    digest TEXT PRIMARY KEY,
    person TEXT COLLATE NOCASE REFERENCES people,   -- NULL for a link that makes an admin
    recovery TEXT,              -- a digest of the operator's request, if the link answers one
    expires_at INTEGER NOT NULL
);

-- Requests for a way back in that have been used, so that a forgotten setting leaves no door open.
CREATE TABLE recoveries (digest TEXT PRIMARY KEY);

CREATE TABLE sessions (
    digest TEXT PRIMARY KEY,
    person TEXT NOT NULL COLLATE NOCASE REFERENCES people,
    expires_at INTEGER NOT NULL
);

CREATE TABLE tokens (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    digest TEXT NOT NULL UNIQUE,
    person TEXT NOT NULL COLLATE NOCASE REFERENCES people,
    label TEXT NOT NULL,
    ceiling INTEGER NOT NULL,
    repos TEXT,                 -- a JSON list of keys, or NULL for all of the person's
    created_at INTEGER NOT NULL,
    expires_at INTEGER,
    used_at INTEGER
)
"""

_VERSION_2 = """
-- The admin who made a link. NULL for the server's own, and for one that is older than this column.
ALTER TABLE invitations ADD made_by TEXT COLLATE NOCASE REFERENCES people
"""

MIGRATIONS = (_VERSION_1, _VERSION_2)


def now() -> int:
    return int(time.time())


def digest(secret: str) -> str:
    """A fast hash is enough for a secret too random to guess."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


@dataclass(frozen=True)
class Database:
    """Each use has its own connection, so that threads and other processes see a change at once."""

    path: Path

    def prepare(self) -> None:
        try:
            make_private_folder(self.path.parent)
            if not self.path.exists():
                os.close(os.open(self.path, os.O_CREAT | os.O_WRONLY, 0o600))
            with self.reading() as db:
                version_of(db, str(self.path), MIGRATIONS)
                # A restored backup may have lost its mode. SQLite gives the journal the same one.
                if self.path.stat().st_mode & 0o077:
                    self.path.chmod(0o600)
                migrate(db, str(self.path), MIGRATIONS)
                # Better told at the start than at someone's sign-in.
                if db.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
                    raise sqlite3.DatabaseError("it fails SQLite's integrity check")
        except OSError as error:
            raise WriteError(
                f"{self.path} cannot be opened: {error.strerror}.", "Make ARCHIVIST_HOME writable by this user."
            ) from error

    @contextmanager
    def reading(self, patience: float = 15) -> Iterator[sqlite3.Connection]:
        try:
            # With mode=rw, a file that has gone is not made again, empty and readable by all.
            address = f"{self.path.as_uri()}?mode=rw"
            with closing(sqlite3.connect(address, patience, isolation_level=None, uri=True)) as db:
                db.row_factory = sqlite3.Row
                yield db
        except sqlite3.DatabaseError as error:
            remedy = _AFTER_DAMAGE if is_damage(error) else "Check the free space and permissions of ARCHIVIST_HOME."
            raise WriteError(f"The server's {ACCOUNTS_FILE} cannot be used: {cause_of(error)}.", remedy) from error

    @contextmanager
    def writing(self, patience: float = 15) -> Iterator[sqlite3.Connection]:
        """One transaction, which any exception rolls back."""
        with self.reading(patience) as db:
            db.execute("PRAGMA foreign_keys = ON")
            db.execute("BEGIN IMMEDIATE")
            yield db
            db.execute("COMMIT")
