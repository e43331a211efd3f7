"""The one way in which an audit looks outside the program: at files, folders, variables and the date.

Each function does what its namesake in `os` does. Inside `recording`, it first notes the question in a `Fingerprint`.
`encoding.read_bytes` and `git.py` report here too. `tests/audit/test_no_way_around.py` fails if a rule goes around.
"""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import date

from archivist.base import fingerprint
from archivist.base.fingerprint import Fingerprint

AnyPath = str | os.PathLike[str]

_RECORD: ContextVar[Fingerprint | None] = ContextVar("record", default=None)
# These follow from the state of the files. Another failure, such as too many open files, may not happen twice.
_LASTING = (errno.ENOENT, errno.ENOTDIR, errno.EISDIR, errno.EACCES, errno.ELOOP, errno.ENAMETOOLONG, errno.EINVAL)


@contextmanager
def recording(record: Fingerprint | None) -> Iterator[None]:
    """In this thread only. None is for what has no bearing on a result, such as the cache's own files."""
    token = _RECORD.set(record)
    try:
        yield
    finally:
        _RECORD.reset(token)
    if record:
        record.finish()


def note(kind: str, name: AnyPath) -> None:
    """For what is about to be looked at by other means."""
    if record := _RECORD.get():
        record.note(kind, os.fspath(name))


def note_git(root: AnyPath) -> None:
    if record := _RECORD.get():
        record.checkouts.add(os.fspath(root))


def doubt(why: str) -> None:
    """Keep the result out of the cache."""
    if record := _RECORD.get():
        record.doubt = why


def mention(folder: AnyPath, path: str) -> None:
    """A path that memory names. A server watches its folder, and so hears of a change before it would come upon it."""
    if record := _RECORD.get():
        record.mentioned.add(os.path.normpath(os.path.join(folder, path)))


@contextmanager
def reading(path: AnyPath, kind: str = "content") -> Iterator[None]:
    """Wraps the opening of a file, or another look that can fail."""
    note(kind, path)
    try:
        yield
    except OSError as error:
        if error.errno not in _LASTING:
            doubt(f"{path} could not be read: {error.strerror}")
        raise


def exists(path: AnyPath) -> bool:
    note("type", path)
    return os.path.exists(path)


def lexists(path: AnyPath) -> bool:
    note("type", path)
    return os.path.lexists(path)


def isfile(path: AnyPath) -> bool:
    note("type", path)
    return os.path.isfile(path)


def isdir(path: AnyPath) -> bool:
    note("type", path)
    return os.path.isdir(path)


def islink(path: AnyPath) -> bool:
    note("type", path)
    return os.path.islink(path)


def realpath(path: AnyPath) -> str:
    step, record = os.fspath(path), _RECORD.get()
    while record and step != (above := os.path.dirname(step)):  # Any folder on the way may be a link.
        record.note("type", step)
        step = above
    return os.path.realpath(path)


def stat(path: AnyPath, *, follow_symlinks: bool = True) -> os.stat_result:
    """Only its type, and a file's size and modification time, are recorded."""
    with reading(path, "size and time"):
        return os.stat(path, follow_symlinks=follow_symlinks)


def stamp(path: AnyPath) -> str:
    """Differs after any change to a regular file, and is empty for anything else. It is not recorded."""
    return fingerprint.stamp(os.fspath(path))


def peek(path: AnyPath, limit: int) -> bytes:
    """A file that has a `stamp`, or nothing if it is over the limit. It is not recorded: `note` what is relied on."""
    descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0))
    try:
        size = os.fstat(descriptor).st_size
        return os.read(descriptor, size) if size <= limit else b""
    finally:
        os.close(descriptor)


def scandir(folder: AnyPath) -> list[os.DirEntry[str]]:
    """Sorted by name. What a link leads to is not recorded: ask `isdir` or `isfile`."""
    with reading(folder, "listing"), os.scandir(folder) as listing:
        return sorted(listing, key=lambda child: child.name)


def listdir(folder: AnyPath) -> list[str]:
    return [child.name for child in scandir(folder)]


def other_spellings(path: AnyPath) -> list[str]:
    """The names beside `path` that differ from it only by case. The listing of a busy folder would never be current."""
    with reading(path, "spellings"):
        return fingerprint.other_spellings(os.fspath(path))


def getenv(name: str) -> str:
    note("variable", name)
    return os.environ.get(name, "")


def expanduser(path: AnyPath) -> str:
    for name in ("HOME", "USERPROFILE"):
        note("variable", name)
    return os.path.expanduser(path)


def today() -> date:
    """There is no finer clock, since a result that used one would never be current."""
    note("date", "")
    return date.today()
