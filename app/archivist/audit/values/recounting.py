"""Counts that were right when they were written, and the change that took each clearly off."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

from archivist.audit.commit_log import Change, CommitLog
from archivist.audit.manifests.history import LACKS_HISTORY, NO_HISTORY
from archivist.audit.manifests.losses import since_memory_began
from archivist.audit.paths.index import folders_above
from archivist.audit.subject import Subject
from archivist.audit.tree import Tree
from archivist.audit.values.counts import FILE_MEASURES, THING_MEASURES, Count, Measure, counts_in
from archivist.audit.witness import Witness
from archivist.base import git


@dataclass(frozen=True)
class Drift:
    count: Count
    place: str
    then: int
    now: int
    is_certain: bool  # Every way of counting that gave `then` gives about `now`.
    commit: str  # The one that took it clearly off. Empty for the work tree.


def drifted_counts(subject: Subject) -> Iterator[Drift]:
    counts = list(counts_in(subject))
    yield from _of_lines(subject, [count for count in counts if count.is_of_lines])
    yield from _of_folders(subject, [count for count in counts if not count.is_of_lines])


def _written_at(subject: Subject, counts: Iterable[Count]) -> dict[Count, str]:
    commits = {}
    for count in counts:
        origin = subject.derived(Witness).since(count.line.path, count.line.number)
        if origin and origin.date:
            commits[count] = origin.commit
        elif origin or not subject.tree.head:
            subject.could_not_check(LACKS_HISTORY if origin else NO_HISTORY)
    return commits


def _crossing(count: Count, earlier: Iterable[tuple[str, int]]) -> str | None:
    """`earlier` has each change, latest first, with the real count just before it."""
    return next((commit for commit, real in earlier if not count.is_clearly_off(real)), None)


# A file's lines.


def _line_count(text: str) -> int:
    return text.count("\n") + (text[-1:] not in ("", "\n"))


def _lines_at(tree: Tree, wanted: dict[str, set[str]]) -> dict[tuple[str, str], int]:
    blobs = git.read_versions(tree.root, ((commit, path) for commit, paths in wanted.items() for path in paths))
    return {name: _line_count(data.decode(errors="replace")) for name, data in blobs.items()}


def _growth(subject: Subject, paths: set[str]) -> Iterator[tuple[str, str, int]]:
    """Each commit that changed one of these files, latest first, with the file and the lines that it gained."""
    changes = subject.derived(since_memory_began).edits_to(paths.__contains__) if paths else []
    if commits := git.join_lines(dict.fromkeys(change.commit for change in changes)):
        options = ("--stdin", "--format=%x00%H", "--numstat", "-r", "--no-renames", "--")
        pathspecs = (f":(literal){path}" for path in sorted(paths))
        output, _ = git.attempt(subject.tree.root, "diff-tree", *options, *pathspecs, stdin=commits)
        for commit, *rows in (record.split("\n") for record in output.decode(errors="replace").split("\0")[1:]):
            for added, removed, path in (row.split("\t", 2) for row in rows if row[:1].isdigit()):
                if path in paths:
                    yield commit, path, int(added) - int(removed)


def _of_lines(subject: Subject, counts: list[Count]) -> Iterator[Drift]:
    tree = subject.tree
    texts = ((path, tree.read_text(path)) for path in sorted({path for count in counts for path in count.places}))
    now = {path: _line_count(text) for path, text in texts if text is not None}
    off = (count for count in counts if all(path in now and count.is_clearly_off(now[path]) for path in count.places))
    written, wanted = _written_at(subject, off), defaultdict[str, set[str]](set)
    for count, commit in written.items():
        wanted[commit].update(count.places)
        wanted[tree.head or ""].update(count.places)
    past = _lines_at(tree, wanted)
    meant = {
        count: places[0]
        for count, commit in written.items()
        if len(places := [path for path in count.places if count.is_true(past.get((commit, path), -1))]) == 1
    }
    earlier = {path: [("", past.get((tree.head or "", path), 0))] for path in meant.values()}
    for commit, path, gain in _growth(subject, set(earlier)):
        earlier[path].append((commit, earlier[path][-1][1] - gain))
    for count, path in meant.items():
        if (crossing := _crossing(count, earlier[path])) is not None:
            yield Drift(count, path, past[written[count], path], now[path], True, crossing)


# What a folder holds.


def _by_folder(paths: Iterable[str], folders: set[str]) -> dict[str, set[str]]:
    below = defaultdict(set)
    for path in paths if folders else ():
        for folder in folders.intersection(folders_above(path)):
            below[folder].add(path[len(folder) + 1 :])
    return below


def _listed(tree: Tree, commit: str, folders: set[str]) -> dict[str, set[str]]:
    output, _ = git.attempt(tree.root, "ls-tree", "-r", "-z", "--name-only", commit, "--", *sorted(folders))
    return _by_folder(git.split_paths(output), folders)


def _measures(count: Count) -> tuple[Measure, ...]:
    return FILE_MEASURES if count.noun.endswith("files") else THING_MEASURES


def _of_folders(subject: Subject, counts: list[Count]) -> Iterator[Drift]:
    tree = subject.tree
    now = _by_folder(tree.files, {folder for count in counts for folder in count.places})

    def may_be_off(count: Count) -> bool:
        reals = [measure(now[folder]) for folder in count.places for measure in _measures(count)]
        return count.number not in reals and any(map(count.is_clearly_off, reals))

    written = _written_at(subject, filter(may_be_off, counts))
    folders = {folder for count in written for folder in count.places}
    past = {commit: _listed(tree, commit, folders) for commit in set(written.values())}
    meant = {}
    for count, commit in written.items():
        ways = [(at, way) for at in count.places for way in _measures(count) if count.is_true(way(past[commit][at]))]
        if len({at for at, _ in ways}) == 1 and all(count.is_clearly_off(way(now[at])) for at, way in ways):
            meant[count] = ways[0][0], [way for _, way in ways]
    if not meant:
        return
    folders = {folder for folder, _ in meant.values()}
    committed = _listed(tree, tree.head or "", folders)
    changes = [change for change in subject.derived(CommitLog).whole.changes() if change.status in "AD"]
    for count, (folder, measures) in meant.items():
        states = _earlier_states(folder, committed[folder], changes)
        closest = ((at, min((way(paths) for way in measures), key=count.is_clearly_off)) for at, paths in states)
        if (crossing := _crossing(count, closest)) is not None:
            reals = [measure(now[folder]) for measure in measures]
            yield Drift(
                count,
                folder,
                measures[0](past[written[count]][folder]),
                reals[0],
                max(reals) <= min(reals) * 1.1,
                crossing,
            )


def _earlier_states(folder: str, committed: set[str], changes: list[Change]) -> Iterator[tuple[str, set[str]]]:
    """Each change to the folder, latest first, with what it held just before."""
    paths = set(committed)
    yield "", paths
    inside = (change for change in changes if change.path.startswith(f"{folder}/"))
    for commit, group in groupby(inside, lambda change: change.commit):
        for change in group:
            (paths.discard if change.status == "A" else paths.add)(change.path[len(folder) + 1 :])
        yield commit, paths
