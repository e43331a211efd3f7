"""Makes a set for tests/fixtures by using the product: `python -m tests.rough.freeze SCRATCH TARGET`.

SCRATCH is an empty folder whose path ends up in the set, so make it a neutral one such as /srv. It needs Gitea.
"""

import json
import os
import shutil
import sys
import tarfile
import time
from pathlib import Path

from tests.rough.freeze import desk, forge, shop
from tests.support import GIT_CONFIG, LEDGER, git, write

PLAIN_FILES = {
    f"code/shop/{LEDGER}": "ledger.sqlite3",
    "code/shop/archivist.toml": "archivist.toml",
    "laptop-home/server.json": "laptop/server.json",
    f"laptop/{LEDGER}": "laptop/ledger.sqlite3",
    f"desk/depot/{LEDGER}": "desk/ledger.sqlite3",
}
HOMES = {"home": "home", "desk/home": "desk/home", "forge/home": "forge/home"}
REPOS = ("code/shop", "code/retired", "site.git", "desk/depot")
NOT_STORED = shutil.ignore_patterns("cache", "site", "app1", "*lock", ".gitignore", "hooks")


def without_owner(member):
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return member


def pack(scratch, target):
    """What a release must open lies in plain sight. The repos are archives, or agents would obey their AGENTS.md."""
    for name, stored in PLAIN_FILES.items():
        (target / stored).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(scratch / name, target / stored)
    for name, stored in HOMES.items():
        shutil.copytree(scratch / name, target / stored, ignore=NOT_STORED)
    with tarfile.open(target / "repos.tar.gz", "w:gz") as archive:
        for name in REPOS:
            git(scratch / name, "repack", "-adq")
            archive.add(scratch / name, name, filter=without_owner)


def main(scratch, target):
    kept = {"PATH": os.environ["PATH"], "LANG": "C.UTF-8", "GIT_CONFIG_NOSYSTEM": "1"}
    os.environ.clear()
    os.environ.update(kept, HOME=str(scratch))
    write(scratch, {".gitconfig": GIT_CONFIG + "[init]\ntemplateDir =\n"})
    facts = {**shop.use(scratch), "desk": desk.use(scratch / "desk"), "forge": forge.use(scratch / "forge")}
    facts |= {"scratch": str(scratch), "time": int(time.time())}
    pack(scratch, target)
    write(target, {"facts.json": json.dumps(facts, indent=1) + "\n"})


main(Path(sys.argv[1]), Path(sys.argv[2]).absolute())
