"""Making commits from bytes, with no work tree, index or hook involved."""

import os
import posixpath
import re
import shutil
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from archivist.base import git
from archivist.base.errors import OutdatedError
from archivist.base.folders import STATE_FOLDER
from archivist.features.team.remotes.outbox import TRAILER, Outgoing
from archivist.features.team.remotes.records import Remote
from archivist.features.team.remotes.replay import replay
from archivist.review.patches import PATCH_FILE
from archivist.store.folder import CLONE_STATE_FOLDER

COMMITTER = "Archivist <archivist@archivist.invalid>"
NO_FILE = "000000"
_PLAIN_FILE, _FOLDER = "100644", "040000"
_SCRATCH_REF = "refs/archivist/scratch"

# These outrank the remote's own attributes, so that each file on disk is its blob, byte for byte.
_ATTRIBUTES = b"* -text -eol -filter -ident -working-tree-encoding\n"


@dataclass(frozen=True)
class Pointer:
    """A tree's entry for an object that git already has."""

    mode: str
    id: str

    @property
    def is_file(self) -> bool:
        return self.mode.startswith("100")


class Chain:
    """Commits on top of `parent`. However many there are, one git process writes them."""

    def __init__(self, root: Path, parent: str, paths: Iterable[str] = ()) -> None:
        """`paths` are the files that will be read."""
        self._root, self._parent = root, parent
        self._stream: list[bytes] = []
        wanted = set(paths)
        blobs = git.read_blobs(root, [parent], wanted)
        self._modes = _modes(root, parent) if wanted else {}
        self._data: dict[str, bytes | None] = {path: blobs.get((parent, path)) for path in wanted}

    def read(self, path: str) -> bytes | None:
        is_blocked = self._modes.get(path, _PLAIN_FILE)[:3] != "100"
        folder = path
        while folder := posixpath.dirname(folder):
            is_blocked = is_blocked or self._modes.get(folder, _FOLDER) != _FOLDER
        if is_blocked:
            raise OutdatedError(f"A link, a folder or a submodule is in the way of {path} on the remote.")
        return self._data[path]

    def plan(self, outgoing: Outgoing) -> dict[str, bytes | None]:
        """The files that the change alters here. It applies to all of them, or this raises."""
        planned = {}
        for file in outgoing.files:
            current = self.read(file.path)
            drafts = [draft for draft in outgoing.drafts if draft.path == file.path]
            if (data := replay(file, current, drafts, is_partial=outgoing.is_partial)) != current:
                planned[file.path] = data
        return planned

    def try_out(self, outgoing: Outgoing) -> bool:
        """Add the change if it fits and alters something, for a chain that is not pushed."""
        with suppress(OutdatedError):
            if files := self.plan(outgoing):
                self.add(files, "Show a change\n")
                return True
        return False

    def add(
        self,
        files: Mapping[str, bytes | Pointer | None],
        message: str,
        author: str = COMMITTER,
        seconds: int = 0,
    ) -> None:
        now = int(time.time())
        head = f"commit {_SCRATCH_REF}\nmark :{len(self._stream) + 1}\n"
        head += f"author {author} {seconds or now} +0000\ncommitter {COMMITTER} {now} +0000\n"
        parts = [head.encode(), _counted(message.encode(errors="replace"))]
        parts += [] if self._stream else [f"from {self._parent}\n".encode()]
        # Deletions go first, since a folder may be taking a file's place.
        for path, content in sorted(files.items(), key=lambda pair: pair[1] is not None):
            name = '"' + "".join(f"\\{byte:03o}" for byte in os.fsencode(path)) + '"'
            if isinstance(content, Pointer):
                parts.append(f"M {content.mode} {content.id} {name}\n".encode())
                continue
            self._data[path] = content
            if content is None:
                parts.append(f"D {name}\n".encode())
            else:
                parts += [f"M {self._modes.get(path, _PLAIN_FILE)} inline {name}\n".encode(), _counted(content)]
        self._stream.append(b"".join(parts) + b"\n")

    def write(self) -> list[str]:
        """The parent's id, then those of the commits."""
        if not self._stream:
            return [self._parent]
        questions = "".join(f"get-mark :{number + 1}\n" for number in range(len(self._stream)))
        stream = b"".join([*self._stream, questions.encode(), b"done\n"])
        answer = git.run(self._root, "fast-import", "--quiet", "--force", "--done", stdin=stream)
        return [self._parent, *answer.decode().split()]


def paths_of(changes: Iterable[Outgoing]) -> set[str]:
    return {file.path for outgoing in changes for file in outgoing.files}


def stamped_commits(root: Path, tip: str, since: str) -> dict[str, str]:
    """The commit that carries each change. A squash carries several, and may indent them."""
    bounds = [tip, f"^{since}"] if since else [tip]
    listed = git.run(root, "log", "-z", "--ignore-missing", "--format=%H%n%B", f"--grep={TRAILER}: ", *bounds, "--")
    return {
        stamp: entry.partition("\n")[0]
        for entry in reversed(listed.decode(errors="replace").split("\0"))  # The latest try counts.
        for stamp in re.findall(rf"^\s*{TRAILER}: (\S+)\s*$", entry, re.MULTILINE)
    }


def _modes(root: Path, commit: str) -> dict[str, str]:
    listed = git.split_paths(git.run(root, "ls-tree", "-r", "-t", "-z", commit))
    return {line.partition("\t")[2]: line[:6] for line in listed}


def _counted(data: bytes) -> bytes:
    return b"data %d\n%s\n" % (len(data), data)


# The clone's own files, which are disposable: the remote and the ledger say all that they hold.


def prepare(remote: Remote) -> bool:
    """Make sure that there is a repository to fetch into. True if it is new. The caller holds the clone's lock."""
    (remote.folder / CLONE_STATE_FOLDER).mkdir(mode=0o700, exist_ok=True)
    remote.root.mkdir(mode=0o700, exist_ok=True)
    folder = remote.root / ".git"
    attributes = folder / "info" / "attributes"
    if attributes.exists() and git.attempt(remote.root, "for-each-ref")[1]:
        for left_by_a_kill in (*folder.glob("*.lock"), *folder.glob("refs/**/*.lock")):
            left_by_a_kill.unlink(missing_ok=True)
        return False
    discard_history(remote)
    git.run(remote.root, "init", "--quiet", "--template=")
    git.run(remote.root, "config", "remote.origin.url", remote.address.url)
    attributes.parent.mkdir(exist_ok=True)
    attributes.write_bytes(_ATTRIBUTES)
    return True


def discard_history(remote: Remote) -> None:
    if os.path.lexists(remote.root / ".git"):
        shutil.rmtree(remote.root / ".git")


def set_files(root: Path, commit: str, branch: str, head: str) -> None:
    """Make the files those of `commit`, touching only the ones that differ. The caller holds the repo's lock."""
    names = git.split_paths(git.run(root, "ls-tree", "-z", "--name-only", commit))
    # Proposals reach a server with their sender's name, and never as files.
    if unwanted := [name for name in names if name.lower().rstrip(". ") in (STATE_FOLDER, PATCH_FILE)]:
        chain = Chain(root, commit)
        chain.add(dict.fromkeys(unwanted), "Leave out Archivist's own files\n")
        commit = chain.write()[-1]
    git.run(root, "read-tree", "--reset", commit)
    git.attempt(root, "update-index", "-q", "--refresh")
    git.run(root, "read-tree", "--reset", "-u", "--no-sparse-checkout", commit)
    git.run(root, "clean", "-ffdxq")
    git.run(root, "update-ref", f"refs/heads/{branch}", head)
    git.run(root, "symbolic-ref", "HEAD", f"refs/heads/{branch}")


def tidy(root: Path) -> None:
    """Pack what many small fetches and commits leave behind, once there is enough of it."""
    git.converse(root, "gc", "--auto", "--quiet", settings=("gc.auto=2000", "gc.autoDetach=false"), environment={})
