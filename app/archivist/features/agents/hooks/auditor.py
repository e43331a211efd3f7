"""The process that audits a chat's changes. It leaves what it finds in the chat's log, for this turn or a later one."""

import json
import sys
from pathlib import Path
from urllib.parse import quote

from archivist.features.agents.hooks import checkout, texts
from archivist.features.agents.hooks.breakage import in_time
from archivist.features.agents.hooks.faults import own_faults, uncommitted_faults
from archivist.features.agents.hooks.repo_marks import AUDIT_SECONDS, ENDED, FOUND, KNOWN, START, RepoMarks

_MOST_FAULTS = 100  # The log must stay small. A later audit finds the rest.


def main() -> None:
    root, chat, stamp, start = json.load(sys.stdin)
    marks = RepoMarks(Path(root), chat)
    in_time(lambda: _note_start(marks, stamp, *start) if start else _note_faults(marks, stamp), AUDIT_SECONDS)
    marks.add(ENDED)


def _note_start(marks: RepoMarks, stamp: str, head: str, moves: str) -> None:
    marks.add(KNOWN, *uncommitted_faults(marks.root, head))
    marks.add(FOUND, stamp)
    marks.add(START, head, moves)


def _note_faults(marks: RepoMarks, stamp: str) -> None:
    head, moves = marks.last(START)
    faults = own_faults(marks.root, head, checkout.commits_made(marks.root, int(moves)), marks.known())
    lines = (f"{fault.id}:{quote(texts.fault(fault.places, fault.about))}" for fault in faults[:_MOST_FAULTS])
    marks.add(FOUND, stamp, *lines)


if __name__ == "__main__":
    main()
