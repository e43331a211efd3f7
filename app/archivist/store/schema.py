"""The ledger's tables. A released step is never edited: add the next one."""

import sqlite3
from contextlib import closing
from functools import cache

from archivist.base.errors import RefusedError

_VERSION_1 = """
CREATE TABLE batches (
    id TEXT PRIMARY KEY,
    created_at TEXT NOT NULL,
    origin TEXT NOT NULL,
    digest TEXT NOT NULL        -- of the proposed.patch.md that it came from, or was mirrored to
);
CREATE INDEX batches_by_digest ON batches (digest);

CREATE TABLE proposals (
    token TEXT PRIMARY KEY,
    created_at TEXT NOT NULL,
    origin TEXT NOT NULL,
    draft TEXT NOT NULL,        -- JSON
    fingerprint TEXT NOT NULL,  -- equal for proposals that ask for the same thing
    status TEXT NOT NULL DEFAULT 'pending',
    decided_in INTEGER REFERENCES changes
);
CREATE INDEX proposals_by_status ON proposals (status);
CREATE INDEX proposals_by_fingerprint ON proposals (fingerprint);

-- A proposal that is made again while pending belongs to several batches, and is decided once.
CREATE TABLE batch_items (
    batch TEXT NOT NULL REFERENCES batches,
    number INTEGER NOT NULL,
    proposal TEXT NOT NULL REFERENCES proposals,
    PRIMARY KEY (batch, number)
);
CREATE INDEX batch_items_by_proposal ON batch_items (proposal);

CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    state TEXT NOT NULL,        -- prepared, done or abandoned
    at TEXT NOT NULL,
    actor TEXT NOT NULL,
    channel TEXT NOT NULL,
    summary TEXT NOT NULL,
    reason TEXT NOT NULL,
    undoes INTEGER REFERENCES changes,
    undone_by INTEGER REFERENCES changes
);
CREATE INDEX changes_by_state ON changes (state, at);

-- Changes whose writer has not yet cleared its scratch files away.
CREATE TABLE unsettled (change INTEGER PRIMARY KEY REFERENCES changes);

CREATE TABLE verdicts (
    change INTEGER NOT NULL REFERENCES changes,
    proposal TEXT NOT NULL REFERENCES proposals,
    status TEXT NOT NULL,
    text TEXT,
    reason TEXT NOT NULL,
    PRIMARY KEY (change, proposal)
);

CREATE TABLE change_files (
    change INTEGER NOT NULL REFERENCES changes,
    path TEXT NOT NULL,
    before TEXT REFERENCES contents,
    after TEXT REFERENCES contents,
    mode INTEGER,
    folders INTEGER NOT NULL,
    PRIMARY KEY (change, path)
);

-- Pairs of entries that an agent has judged, so that it is not asked again.
CREATE TABLE judged_pairs (
    pair TEXT PRIMARY KEY,      -- a digest of both entries
    verdict TEXT NOT NULL,
    at TEXT NOT NULL,
    origin TEXT NOT NULL
);

CREATE TABLE contents (
    digest TEXT PRIMARY KEY,    -- SHA-256 of the bytes
    data BLOB NOT NULL          -- zlib
);
"""

_VERSION_2 = """
-- Decisions on edits that went around review. A row counts once the change with this id and summary is done.
CREATE TABLE edit_rulings (
    change INTEGER NOT NULL,
    summary TEXT NOT NULL,
    edit TEXT NOT NULL,
    action TEXT NOT NULL,       -- keep, reword or revert
    text TEXT NOT NULL,
    record TEXT NOT NULL,       -- JSON, from which an undo brings the edit back
    PRIMARY KEY (change, edit)
);
CREATE INDEX edit_rulings_by_edit ON edit_rulings (edit)
"""

_VERSION_3 = """
-- The account that sent a batch to a shared server. A batch's origin is only what its sender says.
CREATE TABLE proposers (
    batch TEXT PRIMARY KEY REFERENCES batches,
    account TEXT NOT NULL
)
"""

_VERSION_4 = """
-- No table changes. A draft may now be of the kind RECORDS, which earlier versions would take for damage. Its `bundle`
-- names a row of `contents`: a JSON list of files, whose bytes are rows there too.
SELECT 1
"""

_VERSION_5 = """
-- A repo's worktrees share one ledger. A worktree goes by git's name for it, which is empty for the main one.
ALTER TABLE batches ADD worktree TEXT NOT NULL DEFAULT '';
ALTER TABLE changes ADD worktree TEXT NOT NULL DEFAULT '';

-- What was checked out. Both are NULL where that is not known. The branch is empty for a detached HEAD, and the commit
-- before the first one.
ALTER TABLE changes ADD branch TEXT;
ALTER TABLE changes ADD head TEXT;

-- A change that takes back one item of another: a proposal's token, or an edit's id.
ALTER TABLE changes ADD part_of INTEGER REFERENCES changes;
ALTER TABLE changes ADD part TEXT;

-- When a person said that they had seen a change that was made in chat or through the API.
ALTER TABLE changes ADD seen_at TEXT;

-- The batch whose rewritten list replaced this proposal.
ALTER TABLE proposals ADD superseded_by TEXT;

-- When the row was last altered other than by a decision. Of two copies of a ledger, the later row stands.
ALTER TABLE proposals ADD revised_at TEXT NOT NULL DEFAULT '';

-- The file as the decision left it, from which a kept entry can be restored.
ALTER TABLE edit_rulings ADD file TEXT REFERENCES contents;

-- Batches that were sent to a team server, or wait to be.
CREATE TABLE outbox (
    batch TEXT PRIMARY KEY,
    parcel TEXT NOT NULL,       -- JSON
    revised_at TEXT NOT NULL
);

-- Until now the inbox showed a change from chat for a week, and none from the API. What it did not show stays out.
UPDATE changes SET seen_at = at
WHERE channel = 'api' OR (channel = 'chat' AND at < strftime('%Y-%m-%dT%H:%M:%fZ', 'now', '-7 days'))
"""

_VERSION_6 = """
-- No table changes. A draft may now list others under `also`, or be of the kind SECTION or PLAN, which earlier
-- versions would take for damage.
SELECT 1
"""

MIGRATIONS = (_VERSION_1, _VERSION_2, _VERSION_3, _VERSION_4, _VERSION_5, _VERSION_6)

# The status of a proposal that a team server has taken over. Rejecting it would log a decision that nobody made. So its
# row stays, and leaves its batches, through which every list and decision reaches a proposal.
SENT = "sent"

_OUTSIDE_FAULTS = tuple(
    f"SQLITE_{name}" for name in ("FULL", "IOERR", "READONLY", "CANTOPEN", "BUSY", "LOCKED", "PERM", "NOLFS")
)


def version_of(db: sqlite3.Connection, name: str, migrations: tuple[str, ...] = MIGRATIONS) -> int:
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    if not 0 <= version <= len(migrations):
        raise RefusedError(
            f"{name} has format {version}, and this Archivist reads up to {len(migrations)}. It was left untouched.",
            "Upgrade Archivist.",
        )
    try:
        db.execute("SELECT 1 FROM sqlite_master LIMIT 0")
    except UnicodeDecodeError:  # SQLite's complaint quotes the bad bytes, and Python trips over them.
        raise sqlite3.DatabaseError("malformed database schema") from None
    return version


def migrate(db: sqlite3.Connection, name: str, migrations: tuple[str, ...] = MIGRATIONS) -> None:
    start = version_of(db, name, migrations)
    for version, script in enumerate(migrations[start:], start + 1):
        db.executescript(f"BEGIN IMMEDIATE; {script}; PRAGMA user_version = {version}; COMMIT;")


def is_damage(error: sqlite3.Error) -> bool:
    """Whether the fault is in the file's contents, as opposed to the disk, the permissions or another writer."""
    return not getattr(error, "sqlite_errorname", "").startswith(_OUTSIDE_FAULTS)


def cause_of(error: sqlite3.Error) -> str:
    """SQLite's words, less the stored text that it may quote."""
    return str(error).partition(" with text ")[0][:200]


def is_intact(db: sqlite3.Connection) -> bool:
    """Whether the tables are ours and nothing else. A ledger from a clone could hold triggers, or endless views."""
    return _definitions(db) == _own_definitions()


def _definitions(db: sqlite3.Connection) -> set[str]:
    query = "SELECT sql FROM sqlite_master WHERE sql IS NOT NULL AND sql NOT LIKE 'CREATE TABLE sqlite_stat%'"
    return {row[0] for row in db.execute(query)}


@cache
def _own_definitions() -> set[str]:
    with closing(sqlite3.connect(":memory:")) as db:
        migrate(db, "")
        return _definitions(db)
