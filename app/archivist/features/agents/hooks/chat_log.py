"""A chat's small state: a file of one-line marks under Archivist's home. It holds none of the chat's text.

Hooks of one chat can run at the same moment, so the file is only ever appended to. Failing to write it raises, which
silences the hook: a reminder that cannot be recorded could be repeated for ever.
"""

import os
import time
import zlib

from archivist.base.folders import data_home
from archivist.base.private_files import make_private_folder, private_opener

_READ_BYTES = 128 * 1024
_KEPT_SECONDS = 14 * 24 * 3600

Marks = list[list[str]]


def short_id(text: str) -> str:
    data = text.encode(errors="replace")
    return f"{zlib.crc32(data):08x}{zlib.adler32(data):08x}"


def unique_id() -> str:
    return os.urandom(6).hex()


class ChatLog:
    def __init__(self, chat: str) -> None:
        self.folder = os.path.join(data_home(), "hooks")
        self.path = os.path.join(self.folder, f"{short_id(chat)}.log")

    def add(self, *words: str) -> None:
        if not os.path.exists(self.path):
            make_private_folder(self.folder)
            self._forget_old_chats()
        with open(self.path, "ab", buffering=0, opener=private_opener) as file:
            # The line break comes first, so that a mark cut short by a full disk cannot spoil the next.
            file.write(f"\n{' '.join(words)}".encode())

    def marks(self) -> list[list[str]]:
        """Each is a kind, a key and any number of further words. Oldest first."""
        if not os.path.isfile(self.path):
            return []
        with open(self.path, "rb") as file:
            file.seek(max(os.path.getsize(self.path) - _READ_BYTES, 0))
            lines = file.read().decode(errors="replace").split("\n")
        return [words for line in lines if len(words := line.split()) > 1]

    def claim(self, kind: str, key: str) -> bool:
        """Whether this is the first mark of its kind and key, even among hooks that were installed twice."""
        token = unique_id()
        self.add(kind, key, token)
        return next((mark[2:] for mark in self.marks() if mark[:2] == [kind, key]), None) == [token]

    def _forget_old_chats(self) -> None:
        for entry in list(os.scandir(self.folder)):
            try:
                if entry.name.endswith(".log") and entry.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    os.unlink(entry)
            except OSError:
                continue  # Another hook got there first.
