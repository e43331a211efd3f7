"""Keeping Archivist's own state readable by its owner alone. Hooks use this, so it imports little."""

import os
import stat
from contextlib import suppress

# ARCHIVIST_HOME may be a folder that holds other things too, and those are not ours to change.
_OWN_FILES = (
    "accounts.sqlite3",
    "digest.json",
    "digest.lock",
    "error.log",
    "local-token",
    "repos.json",
    "repos.lock",
    "seen.sqlite3",
)
# With how deep a wide file may lie.
_OWN_FOLDERS = {"cache": 2, "clones": 3, "hooks": 1, "learn": 1, "model": 1, "seals": 1, "user": 2}
_TOKEN_FILE = "server.json"  # Once others could read it, its reader refuses it, so that the person learns of that.


def make_private_folder(path: str | os.PathLike[str]) -> None:
    """With any missing folders above it, which `os.makedirs` would leave open."""
    parent = os.path.dirname(path := os.path.abspath(path))
    if parent != path and not os.path.exists(parent):
        make_private_folder(parent)
    os.makedirs(path, mode=0o700, exist_ok=True)


def private_opener(path: str, flags: int) -> int:
    """For `open`."""
    return os.open(path, flags, 0o600)


def close_to_others(home: str | os.PathLike[str]) -> None:
    """Narrow what an earlier release, or a restored backup, left open in the state folder."""
    with suppress(OSError):
        names = os.listdir(home)
        own = [name for name in names if name.startswith(_OWN_FILES) or name in _OWN_FOLDERS]
        for name in own:
            narrow(os.path.join(home, name), _OWN_FOLDERS.get(name, 0))
        if set(names) <= {*own, _TOKEN_FILE}:
            narrow(os.path.realpath(home))


def narrow(path: str | os.PathLike[str], depth: int = 0) -> None:
    """Take away others' access, down to `depth` levels below. No link is followed, and no checkout is entered."""
    with suppress(OSError):
        mode = os.lstat(path).st_mode
        if os.name != "posix" or stat.S_ISLNK(mode):
            return
        if mode & 0o077:
            os.chmod(path, stat.S_IMODE(mode) & ~0o077)
        names = os.listdir(path) if depth and stat.S_ISDIR(mode) else []
        for name in names if ".git" not in names else ():
            narrow(os.path.join(path, name), depth - 1)
