"""The questions that some work asked of the outside world, with the answers. It is current while they are the same.

Asking again is slow, so each question has a source: the file or folder whose status must change before its answer can.
Statuses are kept only in memory. A fingerprint that was read from the cache asks everything once.
"""

import hashlib
import json
import os
import stat
import time
from collections.abc import Callable, Iterable, Mapping
from datetime import date

Question = tuple[str, str]  # A key of `_ANSWERS`, and the path or name that is asked about.
Status = tuple[int, ...]

_LARGEST_HASHED = 16 * 2**20
_SECOND = 10**9
_TICK = 30 * 10**6  # The clock that stamps files lags by up to 10 ms, and some file systems round as much again.
_FAILED = "!"  # Begins the answer to a question that raised an error.
_NO_SOURCE = ""  # Of a variable and of the date, which are always asked again.


class Fingerprint:
    def __init__(self, answers: Mapping[str, str] | None = None, folders: Iterable[str] = ()) -> None:
        # By source: each kind, name and answer. As JSON, since a server keeps hundreds for each of its repos.
        self.answers = dict(answers or {})
        self.doubt = ""  # Why the work might end otherwise, even with the same answers.
        self.folders = list(folders)  # Worth a watch: those on the way to what was read or mentioned, shallowest first.
        self.mentioned: set[str] = set()
        self.checkouts: set[str] = set()  # Where git was run.
        self._asked: set[Question] = set()
        self._listed: set[str] = set()
        self._noted: dict[str, list[tuple[str, str, str]]] = {}  # What `finish` makes `answers` of.
        self._statuses: dict[str, int] = {}  # The hash of that at which a source's answers are known to hold.
        self._read_at: dict[str, Status] = {}  # Of each file and folder, just before the work read it.
        self._is_torn = False

    @property
    def questions(self) -> list[Question]:
        return [(kind, name) for answers in self.answers.values() for kind, name, _ in json.loads(answers)]

    def note(self, kind: str, name: str) -> None:
        """Call it before looking, so that a change at any later moment shows."""
        if (kind, name) in self._asked:
            return
        self._asked.add((kind, name))
        if kind == "type" and self._is_shown_by_a_listing(name):
            return
        source = _source_of(kind, name)
        if source not in self._noted and _can_be_trusted(source, status := _status(source)):
            self._statuses[source] = hash(status)
        if source == name and kind in ("content", "listing") and source not in self._read_at:
            self._read_at[source] = _status(source)
        self._noted.setdefault(source, []).append((kind, name, answer := _answer(kind, name)))
        if kind == "listing" and not answer.startswith(_FAILED):
            self._listed.add(name)

    def _is_shown_by_a_listing(self, path: str) -> bool:
        """A listing gives the type of all but links, and shows that nothing lies below what is no folder."""
        while (folder := os.path.dirname(path)) not in self._listed:
            if folder == path or os.path.isdir(folder):
                return False
            path = folder
        return not os.path.islink(path)

    def finish(self) -> None:
        """What changed during the work may have changed back, and then no answer would show what the work saw."""
        self._is_torn = any(_status(source) != status for source, status in self._read_at.items())
        above = set()
        for path in (*self.mentioned, *(name for kind, name in self._asked if kind == "content")):
            while (path := os.path.dirname(path)) not in above:
                above.add(path)
        listed = (name for kind, name in self._asked if kind == "listing" and name in above)
        self.folders = sorted(listed, key=lambda folder: (folder.count(os.sep), folder))
        self.answers = {source: json.dumps(noted) for source, noted in self._noted.items()}
        self.mentioned, self._asked, self._listed, self._noted, self._read_at = set(), set(), set(), {}, {}

    def is_current(self) -> bool:
        return not self._is_torn and all(map(self._holds, self.answers))

    def _holds(self, source: str) -> bool:
        status = _status(source)
        if self._statuses.get(source) == hash(status):
            return True
        is_trusted, answers = _can_be_trusted(source, status), json.loads(self.answers[source])
        if any(_answer(kind, name) != answer for kind, name, answer in answers):
            return False
        # Its answer is the same, but it may have a new source, as when a file has become a link to its twin.
        if is_trusted and all(_source_of(kind, name) == source for kind, name, _ in answers):
            self._statuses[source] = hash(status)
        return True


def _source_of(kind: str, name: str) -> str:
    """A folder's status changes whenever a name in it comes, goes or is given to another file."""
    if kind in ("variable", "date"):
        return _NO_SOURCE
    is_its_own = os.path.islink(name) if kind == "type" else kind != "spellings" and os.path.lexists(name)
    return name if is_its_own else os.path.dirname(name)


def _status(path: str) -> Status:
    """Of a link, its target's too. It begins with the change time, which no program can set back."""
    try:
        own = os.lstat(path)
        found = os.stat(path) if stat.S_ISLNK(own.st_mode) and os.path.exists(path) else own
    except (OSError, ValueError):
        return ()
    return max(own.st_ctime_ns, found.st_ctime_ns), found.st_mtime_ns, found.st_size, found.st_ino, found.st_mode


def _can_be_trusted(source: str, status: Status) -> bool:
    """Whether another change would alter the status. Where times are whole seconds, they may be even ones."""
    changed = max(status[:2], default=0)
    return source != _NO_SOURCE and changed < time.time_ns() - _TICK - (0 if changed % _SECOND else 2 * _SECOND)


def stamp(path: str) -> str:
    """A file that could still change without a trace gets a stamp that it will never have again."""
    try:
        found = os.lstat(path)
    except (OSError, ValueError):
        return ""
    status = found.st_ctime_ns, found.st_mtime_ns, found.st_size, found.st_ino
    return str(status if _can_be_trusted(path, status) else time.time_ns()) if stat.S_ISREG(found.st_mode) else ""


def _answer(kind: str, name: str) -> str:
    try:
        return _digest(repr(_ANSWERS[kind](name)).encode())
    except (OSError, ValueError, RecursionError) as error:
        return f"{_FAILED}{getattr(error, 'errno', None)}"


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:24]


def _type(path: str) -> object:
    mode = os.lstat(path).st_mode
    if not stat.S_ISLNK(mode):
        return stat.S_IFMT(mode)
    return os.path.realpath(path), os.path.exists(path) and stat.S_IFMT(os.stat(path).st_mode)


def _size_and_time(path: str) -> object:
    """A folder's are left out: what it holds is a question of its own."""
    found = os.stat(path) if os.path.isfile(path) else None
    return _type(path), found and (found.st_size, found.st_mtime_ns)


def _content(path: str) -> object:
    if not os.path.isfile(path):
        return _type(path)
    if os.path.getsize(path) > _LARGEST_HASHED:
        return _status(path)
    with open(path, "rb") as file:
        return _digest(file.read(_LARGEST_HASHED))


def _listing(path: str) -> object:
    with os.scandir(path) as listing:
        children = sorted((child.name, child.is_symlink() or (child.is_dir(), child.is_file())) for child in listing)
    return os.stat(path).st_mode, children


def other_spellings(path: str) -> list[str]:
    folder, name = os.path.split(path)
    return sorted(other for other in os.listdir(folder) if other != name and other.lower() == name.lower())


_ANSWERS: dict[str, Callable[[str], object]] = {
    "type": _type,
    "size and time": _size_and_time,
    "content": _content,
    "listing": _listing,
    "spellings": other_spellings,
    "variable": lambda name: os.environ.get(name),
    "date": lambda _: date.today(),
}
