"""Working copies of a set in tests/fixtures."""

import json
import shutil
import sqlite3
import tarfile
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import pytest

from archivist.base.errors import ArchivistError
from archivist.features.learn.store import store_path
from archivist.review.queue import repo_key
from tests.support import LEDGER

FIXTURES = Path(__file__).parents[1] / "fixtures"


@dataclass(frozen=True)
class Copy:
    source: Path
    scratch: Path
    facts: dict

    @property
    def shop(self):
        return self.scratch / "code/shop"

    @property
    def home(self):
        return self.scratch / "home"

    def ledger_of(self, repo):
        """Where that version kept it."""
        return repo / (".archivist/ledger.sqlite3" if self.source.name == "0.1" else LEDGER)

    def bearer(self, name):
        return {"Authorization": f"Bearer arcv_{self.facts['tokens'][name]}"}


def thaw(name, scratch, remote_url):
    """The home folder names repos by their paths, so those values alone are changed to the copy's."""
    source = FIXTURES / name
    copy = Copy(source, scratch, json.loads((source / "facts.json").read_bytes()))
    with tarfile.open(source / "repos.tar.gz") as archive:
        archive.extractall(scratch, filter="data")
    shutil.copytree(source / "home", copy.home)
    shutil.copy(source / "ledger.sqlite3", copy.ledger_of(copy.shop))
    shutil.copy(source / "archivist.toml", copy.shop)

    was, old_key, key = copy.facts["scratch"], copy.facts["key"], repo_key(copy.shop)
    _replace_in(copy.home / "repos.json", f'"{was}/', f'"{scratch.as_posix()}/')
    for settings in copy.home.glob("clones/*/remote.json"):
        _replace_in(settings, copy.facts["remote"].split("/")[2], remote_url.split("/")[2])
    _repoint_seen(copy.home, f"{was}/code/shop", copy.shop)
    for table, column in (("grants", "repo"), ("tokens", "repos")):
        run_sql(copy.home / "accounts.sqlite3", f"UPDATE {table} SET {column} = replace({column}, ?, ?)", old_key, key)
    return copy


def thaw_desk(name, scratch):
    """The repo and home folder of one person's machine, and what was true of them."""
    source, depot, home = FIXTURES / name, scratch / "desk/depot", scratch / "desk/home"
    facts = json.loads((source / "facts.json").read_bytes())
    with tarfile.open(source / "repos.tar.gz") as archive:
        archive.extractall(scratch, filter="data")
    shutil.copytree(source / "desk/home", home)
    shutil.copy(source / "desk/ledger.sqlite3", depot / LEDGER)
    was = PurePosixPath(facts["scratch"], "desk/depot")
    _repoint_seen(home, str(was), depot)
    (home / f"model/verdicts-{repo_key(was)}.json").rename(home / f"model/verdicts-{repo_key(depot)}.json")
    (learnt,) = (home / "learn").iterdir()
    learnt.rename(store_path(home, depot))
    return depot, home, facts["desk"]


def _repoint_seen(home, was, repo):
    for (table,) in run_sql(home / "seen.sqlite3", "SELECT name FROM sqlite_master WHERE type = 'table'"):
        column = "repo" if table.endswith("_records") else "root"
        query = f"UPDATE {table} SET {column} = ? WHERE {column} = ?"
        run_sql(home / "seen.sqlite3", query, bytes(repo), was.encode())


def _replace_in(path, old, new):
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))


def run_sql(path, statement, *values):
    with closing(sqlite3.connect(path)) as db, db:
        return db.execute(statement, values).fetchall()


def assert_refused_if_newer(path, load):
    newer = json.dumps({**json.loads(path.read_bytes()), "version": 999}).encode()
    path.write_bytes(newer)
    with pytest.raises(ArchivistError, match="newer Archivist"):
        load(path.parent)
    assert path.read_bytes() == newer
