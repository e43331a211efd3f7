"""The `.archivist/` folder. It may have come with a clone, so no link in it is followed."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from archivist.base import git
from archivist.base.encoding import decode, read_bytes
from archivist.base.errors import BadInputError, RefusedError, WriteError, remedy_for
from archivist.base.folders import STATE_FOLDER
from archivist.base.private_files import narrow
from archivist.store import disk
from archivist.store.changes import now

STATE_FILE = "state.json"
CLONES_FOLDER = "clones"
CLONE_STATE_FOLDER = ".archivist-state"
CLONE_PROGRESS_FILE = "publishing.json"
_EMPTY_STATE = {"lastSyncedAt": None, "lastAgentsMdHash": None, "lastSummaryFile": None}


def is_clone(root: Path) -> bool:
    """Whether this is a server's own copy of a repo that was added by URL."""
    return root.parent.parent.name == CLONES_FOLDER and os.path.isdir(root.parent / CLONE_STATE_FOLDER)


def state_folder(root: Path) -> Path:
    """A server's clone has its state beside it, out of the reach of its remote and of a re-clone."""
    return root.parent / CLONE_STATE_FOLDER if is_clone(root) else root / STATE_FOLDER


def publishing_stage(root: Path, change_id: int) -> str:
    """Where a server's clone last found the change to stand with its remote. Empty if nothing says."""
    if is_clone(root):
        with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):  # The repo's page tells of damage.
            fates = json.loads((root.parent / CLONE_PROGRESS_FILE).read_bytes())["fates"].values()
            return next((str(fate["stage"]) for fate in reversed(fates) if fate["change"] == change_id), "")
    return ""


def own_path(root: Path, name: str) -> Path:
    folder = state_folder(root)
    for path in (folder, folder / name):
        if os.path.islink(path):
            link = path.relative_to(folder.parent).as_posix()
            raise RefusedError(f"{link} is a symlink, which Archivist does not follow.", "Remove the link.")
    return folder / name


def is_committed(root: Path, name: str) -> bool:
    """Whether one of the folder's files may have come with a clone. If git cannot say, it may have."""
    if is_clone(root) or not git.is_checkout(root):
        return False
    # A submodule is listed by its folder, and some file systems ignore case.
    listed, has_answer = git.attempt(root, "ls-files", "-z", "--", f":(icase){STATE_FOLDER}")
    paths = map(str.casefold, git.split_paths(listed))
    return not has_answer or not {STATE_FOLDER, f"{STATE_FOLDER}/{name}"}.isdisjoint(paths)


def create_folder(root: Path) -> None:
    ignore = own_path(root, ".gitignore")
    try:
        disk.make_ignored_folder(ignore.parent)
    except OSError as error:
        raise WriteError(
            f"{ignore.parent} cannot be set up: {error.strerror}. Nothing was changed.",
            "Check the free space, and that Archivist's user may write there.",
        ) from None
    narrow(ignore.parent, 1)  # The folder too, since agents write their proposals and notes there with any mode.


def read_own(root: Path, name: str) -> bytes | None:
    return read_bytes(own_path(root, name), f"{STATE_FOLDER}/{name}")


def write_own(root: Path, name: str, data: bytes) -> None:
    create_folder(root)
    try:
        disk.replace_file(own_path(root, name), data, disk.OWNER_ONLY)
    except OSError as error:
        raise WriteError(f"{STATE_FOLDER}/{name} cannot be written: {error.strerror}.", remedy_for(error)) from None


def read_state(root: Path) -> dict[str, Any]:
    name = f"{STATE_FOLDER}/{STATE_FILE}"
    text, _ = decode(read_own(root, STATE_FILE) or b"", name)
    try:
        state = json.loads(text.strip() or "{}")
    except (ValueError, RecursionError) as error:
        raise BadInputError(f"{name} is not valid JSON: {error}.", "Correct it, or remove it.") from None
    if not isinstance(state, dict):
        raise BadInputError(f"{name} does not hold a JSON object.", "Correct it, or remove it.")
    return {**_EMPTY_STATE, **state}


def write_state(root: Path, **values: str | None) -> None:
    """Update `state.json`, keeping the keys that other tools put there."""
    write_own(root, STATE_FILE, (json.dumps({**read_state(root), **values}, indent=2) + "\n").encode())


def record_sync(root: Path, instructions: str | None) -> None:
    values: dict[str, str | None] = {"lastSyncedAt": now()}
    if instructions is not None:
        normalised = instructions.replace("\r\n", "\n").replace("\r", "\n")
        values["lastAgentsMdHash"] = hashlib.sha256(normalised.encode()).hexdigest()
    write_state(root, **values)
