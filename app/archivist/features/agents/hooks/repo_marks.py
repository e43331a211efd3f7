"""What a chat's log says of one repo's audits. The hook and the audit's own process talk through it."""

import time
from pathlib import Path

from archivist.features.agents.hooks.chat_log import ChatLog, short_id

START = "start"  # The head, and how often it had moved. With no words, the start is not known yet.
KNOWN = "known"  # The ids of faults that are older than the chat, or that it was told of.
BEGAN = "began"  # An audit, with the time by which it will have ended.
ENDED = "ended"
FOUND = "found"  # The stamp of the state that was audited, then each fault.
BEHIND, CAUGHT_UP = "behind", "caught-up"  # Whether a turn ended before its changes were audited.

AUDIT_SECONDS = 300
_MOST_FAILURES = 3


class RepoMarks:
    def __init__(self, root: Path, chat: str) -> None:
        self.root, self.chat, self.log = root, chat, ChatLog(chat)
        self._key = short_id(str(root))  # One chat can work in several repos.

    def add(self, kind: str, *words: str) -> None:
        self.log.add(kind, self._key, *words)

    def last(self, kind: str) -> list[str]:
        return next((words for _, words in self._newest_first(kind)), [])

    def known(self) -> set[str]:
        return {fault for _, faults in self._newest_first(KNOWN) for fault in faults}

    def is_behind(self) -> bool:
        return [kind for kind, _ in self._newest_first(BEHIND, CAUGHT_UP)][:1] == [BEHIND]

    def is_auditing(self) -> bool:
        _, words = next(iter(self._newest_first(BEGAN, ENDED)), ("", []))
        return any(word.isdecimal() and time.time() < int(word) for word in words)

    def keeps_failing(self) -> bool:
        return [kind for kind, _ in self._newest_first(BEGAN, FOUND)][:_MOST_FAILURES] == [BEGAN] * _MOST_FAILURES

    def _newest_first(self, *kinds: str) -> list[tuple[str, list[str]]]:
        return [(kind, words) for kind, key, *words in reversed(self.log.marks()) if kind in kinds and key == self._key]
