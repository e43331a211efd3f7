"""Telling an agent, once and without a long wait, which lines of memory the changes of its chat broke."""

import json
import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar
from urllib.parse import unquote

from archivist.features.agents.hooks import texts
from archivist.features.agents.hooks.repo_marks import (
    AUDIT_SECONDS,
    BEGAN,
    BEHIND,
    CAUGHT_UP,
    FOUND,
    KNOWN,
    START,
    RepoMarks,
)

T = TypeVar("T")

WAIT_SECONDS = 5.0  # Set-up has the client wait for ten.
# Without -P, a folder of that name in the repo would be run.
AUDITOR = (sys.executable, "-P", "-m", "archivist.features.agents.hooks.auditor")
_TOLD = "told"


def note_start(root: Path, chat: str) -> None:
    """A chat that is resumed starts anew, since what happened meanwhile was not its doing."""
    if os.path.lexists(root / ".git"):
        in_time(lambda: _note_start(RepoMarks(root, chat)), WAIT_SECONDS)


def to_tell(root: Path, chat: str, turn: str, may_have_written: bool) -> str:
    """What the last audit found. If that of this turn is late, it is an earlier turn's."""
    marks = RepoMarks(root, chat)
    if not os.path.lexists(root / ".git") or not (may_have_written or marks.is_behind()) or marks.keeps_failing():
        return ""
    is_current = not marks.is_auditing() and in_time(lambda: _catch_up(marks), WAIT_SECONDS)
    if is_current is None and not marks.is_auditing():
        marks.add(BEGAN)  # Git itself failed or was late, which counts as a failed audit.
    if bool(is_current) == marks.is_behind():
        marks.add(CAUGHT_UP if is_current else BEHIND)
    known, found = marks.known(), (fault.partition(":") for fault in marks.last(FOUND)[1:])
    lines = {fault: unquote(line) for fault, _, line in found if fault not in known}
    if not (lines and (start := marks.last(START)) and marks.log.claim(_TOLD, turn)):
        return ""
    marks.add(KNOWN, *lines)
    return texts.broken([*lines.values()], start[0], bool(is_current))


def _note_start(marks: RepoMarks) -> None:
    from archivist.features.agents.hooks import checkout

    marks.add(START)  # If the rest is cut short, an earlier start must not stand in for this one.
    if state := checkout.state_of(marks.root):
        start = [state.head, str(checkout.count_moves(marks.root))]
        if state.is_dirty:
            _audit(marks, state.stamp, start)
        else:
            marks.add(FOUND, state.stamp)
            marks.add(START, *start)


def _catch_up(marks: RepoMarks) -> bool:
    """Whether the last audit is then that of the present state."""
    from archivist.features.agents.hooks import checkout

    if len(marks.last(START)) != 2:  # With nothing to compare with, all that is broken counts as older.
        _note_start(marks)
        return True
    if (state := checkout.state_of(marks.root)) is None:
        return False
    if marks.last(FOUND)[:1] != [state.stamp]:
        _audit(marks, state.stamp)
    return marks.last(FOUND)[:1] == [state.stamp]


def _audit(marks: RepoMarks, stamp: str, start: list[str] | None = None) -> None:
    """In a process that can outlive the hook. It holds none of the client's pipes, so nobody waits for it."""
    from subprocess import DEVNULL, run

    marks.add(BEGAN, str(int(time.time()) + AUDIT_SECONDS))
    request = json.dumps([str(marks.root), marks.chat, stamp, start]).encode()
    run(AUDITOR, input=request, stdout=DEVNULL, stderr=DEVNULL, start_new_session=True)


def in_time(work: Callable[[], T], seconds: float) -> T | None:
    """None if it failed or is late. Late work ends with the process."""
    import threading

    answers: list[T] = []

    def attempt() -> None:
        with suppress(Exception):  # The rest of the reply must not depend on it.
            answers.append(work())

    thread = threading.Thread(target=attempt, daemon=True)
    thread.start()
    thread.join(seconds)
    return answers[0] if answers else None
