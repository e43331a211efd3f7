"""Opening a log, and taking its lines in bounded memory."""

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from typing import cast

from archivist.base import limits
from archivist.chats.records import parse

LINE_BYTES = 8 * limits.MIB


@contextmanager
def open_log(path: str) -> Iterator[BufferedIOBase]:
    """Raises OSError for a link, a pipe or a device, and for damaged compression."""
    if "\0" in path or not stat.S_ISREG(os.lstat(path).st_mode):
        raise OSError("not a regular file")
    with open(path, "rb", buffering=1 << 16, opener=_without_waiting) as file:
        if not path.endswith(".zst"):
            yield cast(BufferedIOBase, file)
            return
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd
        try:
            with zstd.ZstdFile(file) as plain:
                yield plain
        except (zstd.ZstdError, EOFError) as error:
            raise OSError("its compression is damaged") from error


def _without_waiting(path: str, flags: int) -> int:
    """In case the file is swapped after it was looked at."""
    return os.open(path, flags | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0))


def lines(file: BufferedIOBase) -> Iterator[tuple[bytes, int]]:
    """Each line with its length in the file. One that is too long comes empty, and a half-written one not at all."""
    while line := file.readline(LINE_BYTES):
        size = len(line)
        if line.endswith(b"\n"):
            yield line, size
        elif size < LINE_BYTES:
            if parse(line):
                yield line, size
            return
        else:
            while (line := file.readline(limits.MIB)) and not line.endswith(b"\n"):
                size += len(line)
            if line:
                yield b"", size + len(line)
