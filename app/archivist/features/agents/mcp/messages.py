"""Standard input for the MCP library, which would read a line of any length, and pass over one that is not JSON."""

import io
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from archivist.base import limits
from archivist.base.errors import LimitError

# The library owns standard output, and answers this request with the parse error that JSON-RPC asks for.
_UNPARSABLE = rb'{"id": null, "method": "\ud800"}' + b"\n"


class _BoundedLines(io.RawIOBase):
    """It ends at the first line that is too long."""

    def __init__(self, descriptor: int) -> None:
        self._source = io.BufferedReader(io.FileIO(descriptor, closefd=False))
        self._line = io.BytesIO()
        self.overflowed = False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        if (count := self._line.readinto(buffer)) or self.overflowed:
            return count
        line = self._source.readline(limits.REQUEST_BYTES + 1)
        self.overflowed = len(line.removesuffix(b"\n")) > limits.REQUEST_BYTES
        self._line = io.BytesIO(b"" if self.overflowed else _answerable(line))
        return self._line.readinto(buffer)


def _answerable(line: bytes) -> bytes:
    try:
        json.loads(line.decode(errors="replace").strip() or "null")
    except (ValueError, RecursionError):
        return _UNPARSABLE
    return line


@contextmanager
def bounded_messages() -> Iterator[None]:
    original, source = sys.stdin, _BoundedLines(sys.stdin.fileno())
    sys.stdin = io.TextIOWrapper(io.BufferedReader(source), encoding="utf-8")
    try:
        yield
    finally:
        sys.stdin = original
    if source.overflowed:
        limit = limits.REQUEST_BYTES // limits.MIB
        raise LimitError(f"A message is over the limit of {limit} MiB.", "Send it in parts.")
