"""The evidence that a file's page shows. It comes from what the last `learn` stored, and never from a log."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

from archivist.audit.agent_loading import reaches
from archivist.audit.ages import line_origins
from archivist.audit.subject import Subject
from archivist.audit.tree import Tree
from archivist.base import git
from archivist.base.json_types import Json
from archivist.features.learn.runs.evidence import Evidence, evidence_on
from archivist.memory.document import Document, Entry


def marks_on(subject: Subject, document: Document, summaries: Sequence[Json]) -> list[Evidence]:
    """None for a file that loads only at times, since an agent may never have seen it."""
    routes = subject.derived(reaches).routes.get(document.path, ())
    folders = [route.folder for route in routes if not (route.globs or route.optional)]
    if not folders:
        return []
    written = _time_of_writing(subject.memory.root, document.path)
    return list(evidence_on(document, min(folders, key=len).rstrip("/"), summaries, written))


def _time_of_writing(root: Path, path: str) -> Callable[[Entry], float]:
    """The latest time at which an entry can have got its words. Git is asked only once there is a run to date."""
    origins = cache(lambda: line_origins(Tree(root), path))

    @cache
    def time_of(commit: str | None) -> float:
        seconds = git.attempt(root, "rev-list", "-1", "--format=%at", commit)[0].split()[2:] if commit else []
        return int(seconds[0]) if seconds else (root / path).stat().st_mtime

    def written(entry: Entry) -> float:
        lines = range(entry.line, entry.end_line + 1)
        return max(time_of(origin.commit if (origin := origins().get(line)) else None) for line in lines)

    return written
