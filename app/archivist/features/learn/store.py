"""What was read from one repo's chats. It lies in the person's own state folder, and is the only home of a quote.

Nothing in it is needed to keep a lesson from coming twice, which the ledger does. So it may be lost at any time.
"""

import hashlib
import json
import os
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from archivist.base.errors import WriteError, remedy_for
from archivist.base.git_folders import common_folder
from archivist.base.private_files import make_private_folder, private_opener
from archivist.features.learn.quotes import Quote
from archivist.store import database, schema
from archivist.store.changes import now

if TYPE_CHECKING:
    from archivist.features.learn.lessons import Lesson

FOLDER = "learn"
VERSION = 1
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS logs (
    log TEXT PRIMARY KEY,
    reader TEXT NOT NULL,  -- what read it; another reads it again
    summary TEXT NOT NULL  -- JSON
);
CREATE TABLE IF NOT EXISTS lessons (
    text TEXT PRIMARY KEY,   -- as it was proposed
    wordings TEXT NOT NULL,  -- JSON
    quotes TEXT NOT NULL     -- JSON
);
CREATE TABLE IF NOT EXISTS readings (at TEXT NOT NULL);  -- only the last
PRAGMA user_version = {VERSION};
COMMIT;
"""


@dataclass
class Store:
    """Each write stands alone, so a run may be stopped at any point, and two may overlap."""

    db: sqlite3.Connection
    problem: str = ""  # Why it is only a copy in memory, if it is.

    def summary(self, log: str, reader: str) -> Any:
        query = "SELECT summary FROM logs WHERE log = ? AND reader = ?"
        row = self.db.execute(query, (log, reader)).fetchone()
        return row and json.loads(row[0])

    def keep_summary(self, log: str, reader: str, summary: object) -> None:
        with self.db as db:
            db.execute("REPLACE INTO logs VALUES (?, ?, ?)", (log, reader, json.dumps(summary)))

    def keep_only(self, logs: Collection[str]) -> bool:
        """What was read from a log goes when the log does. Returns whether any went."""
        gone = {row[0] for row in self.db.execute("SELECT log FROM logs")}.difference(logs)
        with self.db as db:
            db.executemany("DELETE FROM logs WHERE log = ?", [(log,) for log in gone])
        return bool(gone)

    def note_reading(self) -> None:
        with self.db as db:
            db.execute("REPLACE INTO readings (rowid, at) VALUES (1, ?)", (now(),))

    def runs(self) -> tuple[list[Any], str]:
        """The commands of each log, and when the logs were last read."""
        rows = self.db.execute("SELECT json_extract(summary, '$.runs') FROM logs ORDER BY rowid")
        return [json.loads(row[0]) for row in rows], "".join(
            row[0] for row in self.db.execute("SELECT at FROM readings")
        )

    def wordings(self) -> dict[str, list[str]]:
        return {text: json.loads(each) for text, each in self.db.execute("SELECT text, wordings FROM lessons")}

    def quotes(self, text: str) -> tuple[Quote, ...]:
        row = self.db.execute("SELECT quotes FROM lessons WHERE text = ?", (text,)).fetchone()
        return tuple(Quote(**fields) for fields in json.loads(row[0])) if row else ()

    def keep_lessons(self, lessons: "Iterable[Lesson]") -> None:
        rows = [(one.rule, json.dumps(one.wordings), json.dumps([*map(asdict, one.shown)])) for one in lessons]
        with self.db as db:
            db.executemany("REPLACE INTO lessons VALUES (?, ?, ?)", rows)

    def drop_quotes(self, texts: Iterable[str]) -> None:
        with self.db as db:
            db.executemany("UPDATE lessons SET quotes = '[]' WHERE text = ?", [(text,) for text in texts])


def store_path(state: Path, root: Path) -> Path:
    """One for all of a repo's worktrees."""
    name = hashlib.sha256(os.fsencode(os.path.realpath(common_folder(root) or root))).hexdigest()[:32]
    return state / FOLDER / f"{name}.sqlite3"


@contextmanager
def open_store(state: Path, root: Path) -> Iterator[Store]:
    """To write. Where it cannot be written, a copy in memory serves for this run."""
    path = store_path(state, root)
    try:
        store = Store(_writable(path))
    except (OSError, sqlite3.Error) as error:
        cause = getattr(error, "strerror", None) or error
        store = Store(_prepared(database.in_memory()), f"{path} cannot be written: {cause}.")
        with read_store(state, root) as earlier:
            if earlier:
                earlier.db.backup(store.db)
    try:
        with closing(store.db):
            yield store
    except sqlite3.DatabaseError as error:
        remedy = "Check the free space. `archivist learn --forget` starts it afresh."
        raise WriteError(f"{path} cannot be used: {error}.", remedy) from None


@contextmanager
def read_store(state: Path, root: Path) -> Iterator[Store | None]:
    """None if there is none that can be read. It makes nothing."""
    with ExitStack() as stack:
        store = None
        with suppress(sqlite3.Error):
            db = stack.enter_context(closing(sqlite3.connect(f"{store_path(state, root).as_uri()}?mode=ro", uri=True)))
            store = Store(db) if _version_of(db) == VERSION else None
        yield store


def forget(state: Path, root: Path) -> bool:
    """Whether there was anything to remove."""
    path = store_path(state, root)
    try:
        Path(f"{path}-journal").unlink(missing_ok=True)
        path.unlink()
    except FileNotFoundError:
        return False
    except OSError as error:
        raise WriteError(f"{path} cannot be removed: {error.strerror}.", remedy_for(error)) from None
    return True


def _writable(path: Path) -> sqlite3.Connection:
    make_private_folder(path.parent)
    try:
        return _connect(path)
    except sqlite3.DatabaseError as error:
        if not schema.is_damage(error):
            raise
    path.unlink(missing_ok=True)
    return _connect(path)


def _connect(path: Path) -> sqlite3.Connection:
    # Never one that exists: closing it would drop the locks that SQLite holds for other threads.
    with suppress(FileExistsError):
        os.close(private_opener(str(path), os.O_CREAT | os.O_EXCL))
    with ExitStack() as stack:
        db = stack.enter_context(closing(sqlite3.connect(path, timeout=database.WAIT_SECONDS)))
        if _version_of(db) > VERSION:
            raise OSError("it belongs to a newer Archivist")
        db.execute("PRAGMA secure_delete = ON")
        db.execute("PRAGMA synchronous = OFF")  # A flush for each of thousands of logs would outweigh reading them.
        _prepared(db)
        stack.pop_all()
    return db


def _prepared(db: sqlite3.Connection) -> sqlite3.Connection:
    db.executescript(_SCHEMA)
    return db


def _version_of(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])
