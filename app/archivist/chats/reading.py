"""Reading what a log has gained since the last time."""

from collections.abc import Callable, Iterator
from io import BufferedIOBase

from archivist.base import limits
from archivist.base.json_types import Json
from archivist.chats.events import CLAUDE, GEMINI, Event, Prompt, Run
from archivist.chats.files import lines, open_log
from archivist.chats.finding import HISTORY, Log
from archivist.chats.formats import PARSERS
from archivist.chats.history import HistoryParser
from archivist.chats.records import Parser, digest

NOT_UNDERSTOOD = "its format was not understood"
DOCUMENT_BYTES = 32 * limits.MIB
_MARK_BYTES = 1024


class Reading:
    """The prompts and runs that a log holds beyond `position`, which an earlier reading left.

    If `from_start`, the events are all that the log holds, so what was kept of it before is void. After the last event,
    `position` is the JSON to store, and `problem` says why the log could not be read, if so. `position` may hold a
    command or a prompt that is still under way. Those are masked, but private.
    """

    def __init__(self, log: Log, position: Json | None = None, advance: Callable[[int], object] = int) -> None:
        """`advance` is told of bytes as they are read, `unread` in all."""
        self.log = log
        self.position: Json = position or {}
        self._advance = advance
        self._is_current = self.position.get("file") == [log.size, log.modified]
        self.from_start = not self._is_current and not self._can_go_on()
        if self.from_start:
            self.position = {}
        self.problem: str = self.position.get("problem", "")
        done = 0 if log.path.endswith(".zst") else self.position.get("offset", 0)
        self.unread: int = 0 if self._is_current else max(log.size - done, 0)

    def __iter__(self) -> Iterator[Prompt | Run]:
        if self._is_current:
            return
        self._untold = self.unread
        try:
            for event in self._events():
                if isinstance(event, Prompt | Run) and event.cwd in self.log.places:
                    yield event
        except OSError as error:
            self.problem = f"it could not be read: {error.strerror or error}"
            self.position.pop("file", None)  # So that it is tried again.
        self._tell(self._untold)

    def _can_go_on(self) -> bool:
        if self.log.agent == GEMINI or "mark" not in self.position:  # Gemini's later lines revise earlier ones.
            return False
        try:
            with open_log(self.log.path) as file:
                return bool(_mark(file, self.position["offset"]) == self.position["mark"])
        except OSError:
            return False

    def _events(self) -> Iterator[Event]:
        log, offset = self.log, self.position.get("offset", 0)
        parser = self._parser()
        with open_log(log.path) as file:
            file.seek(offset)
            # Until the end is reached, the position has no mark, so after a failure the log is read afresh.
            self.position = {}
            told = offset
            for line, size in _document(file) if log.path.endswith(".json") else lines(file):
                if line and not line.isspace():
                    yield from parser.feed(line)
                offset += size
                if offset - told > limits.MIB:
                    self._tell(offset - told)
                    told = offset
            yield from parser.finish()
            mark = _mark(file, offset)
        self.problem = "" if parser.is_understood else NOT_UNDERSTOOD
        self.position = {
            "file": [log.size, log.modified],
            "offset": offset,
            "mark": mark,
            "state": parser.masked_state(),
            "problem": self.problem,
        }

    def _parser(self) -> Parser:
        log, state = self.log, self.position.get("state")
        if (log.agent, log.chat) == (CLAUDE, HISTORY):
            return HistoryParser(log, state, _said_in)
        return PARSERS[log.agent](log.chat, log.cwd, state)

    def _tell(self, size: int) -> None:
        size = min(size, self._untold)
        self._untold -= size
        self._advance(size)


def _said_in(log: Log) -> Iterator[str]:
    return (event.text for event in Reading(log) if isinstance(event, Prompt))


def _mark(file: BufferedIOBase, offset: int) -> str:
    """Tells whether a file still starts with what was read."""
    file.seek(0)
    start = file.read(min(offset, _MARK_BYTES))
    file.seek(max(offset - _MARK_BYTES, 0))
    return digest(start, file.read(min(offset, _MARK_BYTES)))


def _document(file: BufferedIOBase) -> Iterator[tuple[bytes, int]]:
    data = file.read(DOCUMENT_BYTES + 1)
    if len(data) > DOCUMENT_BYTES:
        raise OSError(f"it is one document of more than {DOCUMENT_BYTES // limits.MIB} MiB")
    yield data, len(data)
