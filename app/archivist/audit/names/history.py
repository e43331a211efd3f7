"""The change that took a name away while a memory file had it."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache as remembered
from functools import cached_property
from itertools import takewhile
from typing import Any, NamedTuple

from archivist.audit.commit_log import Change, CommitLog, Log
from archivist.audit.finding import WORK_TREE, Cause
from archivist.audit.names.blobs import read_by_id, replaced_blobs
from archivist.audit.names.code import Finder, is_about_tests, whole
from archivist.audit.names.search import CodeSearch
from archivist.audit.subject import Subject
from archivist.audit.witness import Witness
from archivist.base import cache, git

_KEPT_ANSWERS = 20_000
_FOLLOWED_FILES = 8
_MOST_FILES = 200
_CHANGES_AT_ONCE = 16
_DATA = (".json", ".txt", ".xml", ".html")
_LARGEST_SETTINGS = 2**16  # A larger file of data defines no name, and may have hundreds of versions to follow.


class Sought(NamedTuple):
    path: str  # Of the memory file.
    name: str
    form: str  # How the code would spell it.


# Whether the file speaks of tests there. Half of all code is tests, which few entries mean.
Missing = Mapping[Sought, bool]


class _Question(NamedTuple):
    commit: str
    name: str
    in_tests: bool = True  # Whether to search those too.


class Place(NamedTuple):
    path: str  # Of the memory file.
    name: str
    home: str  # The file of code in which it says that the name is.


@dataclass(frozen=True)
class Loss:
    cause: Cause
    paths: tuple[str, ...]  # The files that had the name just before, up to a limit.


class NameHistory:
    """Get it with `subject.derived(NameHistory)`, and ask only about names that the code now lacks.

    Such a name can only be in a version of a file that differs from today's, so no other is read. What a commit had
    never changes, so each answer is kept.
    """

    def __init__(self, subject: Subject) -> None:
        self._root, self._head = subject.tree.root, subject.tree.head or ""
        self._witness, self._log = subject.derived(Witness), subject.derived(CommitLog)
        self._search = subject.derived(CodeSearch)
        self._key = [str(self._root), *sorted(subject.tree.cut_off)]
        self._saved = 0
        self.lacking: set[str] = set()  # Blobs that were wanted, and that this clone does not hold.

    def losses(self, missing: Missing, is_proposed: bool) -> dict[Sought, Loss]:
        """For those of the names that existed while their file had them. A proposal's count as always in its file."""
        at_head = self._at_head({one.form for one in missing})
        losses = {
            one: Loss(WORK_TREE, tuple(at_head[one.form]))
            for one in missing
            if one.form in at_head and (is_proposed or self._mentions(self._head, one.path, one.name))
        }
        rest = [one for one in missing if one.form not in at_head]
        moments = self._moments([(one.path, one.name) for one in rest], is_proposed)
        asked = {
            one: [_Question(commit, one.form, missing[one]) for commit in moments.get((one.path, one.name), ())]
            for one in rest
        }
        held = self._holders([question for its in asked.values() for question in its])
        starts = {pair: start for pair, its in asked.items() if (start := next(filter(held.get, its), None))}
        ends = self._follow({start: held[start] for start in starts.values()})
        self._save()
        return losses | {pair: ends[start] for pair, start in starts.items() if start in ends}

    def loss_after(self, commit: str, name: str) -> Loss | None:
        """For a name that this commit had."""
        if paths := self._at_head([name]).get(name):
            return Loss(WORK_TREE, tuple(paths))
        start = _Question(commit or self._head, name)
        loss = self._follow(self._holders([start])).get(start)
        self._save()
        return loss

    def loss_from(self, page: str, name: str, has: Callable[[bytes], bool]) -> Loss | None:
        """For something that one file lacks now, such as a heading."""
        if any(map(has, git.read_blobs(self._root, [self._head], [page]).values())):
            return Loss(WORK_TREE, (page,))
        commit = self._last_to_drop(name, [page], has)
        self._save()
        return Loss(self._log.causes([commit])[0], (page,)) if commit else None

    def losses_in(self, places: Collection[Place]) -> dict[Place, Loss]:
        """For names that one file of code lacks now, and had while the memory file named them."""
        edited = set(self._search.changed)
        places = [place for place in places if place.home in edited or self._log.whole.touching(place.home)[1:]]
        moments = self._moments(list(dict.fromkeys((path, name) for path, name, _ in places)), is_proposed=False)
        asked = {place: moments.get((place.path, place.name), []) for place in places}
        self._read_homes({(one, at.home, at.name) for at, commits in asked.items() for one in commits})
        losses = {}
        for place, commits in asked.items():
            _, name, home = place
            has = Finder([name]).names_in
            since = next((commit for commit in commits if self._answers[f"had {commit} {home} {name}"]), "")
            if home in edited and any(map(has, git.read_blobs(self._root, [self._head], [home]).values())):
                losses[place] = Loss(WORK_TREE, (home,))
            elif since and (commit := self._last_to_drop(name, [home], has, since)):
                losses[place] = Loss(self._log.causes([commit])[0], (home,))
        self._save()
        return losses

    def _read_homes(self, questions: Collection[tuple[str, str, str]]) -> None:
        """Each is a commit, a file and a name that it may have had."""
        unasked = [question for question in questions if f"had {' '.join(question)}" not in self._answers]
        texts = git.read_versions(
            self._root, list({(commit, home) for commit, home, _ in unasked}), follows_links=False
        )
        for commit, home, name in unasked:
            self._answers[f"had {commit} {home} {name}"] = bool(Finder([name]).names_in(texts.get((commit, home), b"")))

    # When a memory file had a name.

    def _moments(self, pairs: list[tuple[str, str]], is_proposed: bool) -> dict[tuple[str, str], list[str]]:
        """By file and name, the last and the first commit to write the file with the name in it."""
        writes = self._commits_writing({path for path, _ in pairs})
        pairs = [(path, name) for path, name in pairs if writes[path]]
        if is_proposed:
            return {(path, name): [writes[path][0], writes[path][-1]] for path, name in pairs}
        keys = {(path, name): f"written {writes[path][0]} {path} {name}" for path, name in pairs}
        unasked = [pair for pair in pairs if keys[pair] not in self._answers]
        self._witness.read_ahead({path: writes[path] for path, _ in unasked})
        for path, name in unasked:
            last, first = (self._first_with(name, path, order) for order in (writes[path], writes[path][::-1]))
            self._answers[keys[path, name]] = f"{last} {first}"
        return {pair: self._answers[key].split() for pair, key in keys.items()}

    def _commits_writing(self, paths: Collection[str]) -> dict[str, list[str]]:
        """By memory file. There may be hundreds, so the log is first cut down to commits with such kinds of file."""
        names = {path: self._witness.names(path) for path in paths}
        endings = {f"{name.rpartition('.')[2]}\0" for its in names.values() for name in its}
        listings = self._log.whole.listings.items()
        log = Log({commit: listing for commit, listing in listings if any(map(listing.__contains__, endings))})
        return {path: list(dict.fromkeys(change.commit for change in log.touching(*names[path]))) for path in paths}

    def _first_with(self, name: str, path: str, commits: list[str]) -> str:
        return next((commit for commit in commits if self._mentions(commit, path, name)), "")

    def _mentions(self, commit: str, path: str, name: str) -> bool:
        return any(name in text and whole(name).search(text) for text in self._witness.texts_at(commit, path))

    # When the code had it.

    def _at_head(self, names: Collection[str]) -> dict[str, list[str]]:
        """Those that only an uncommitted change took away, with the files that had them."""
        committed = self._search.committed
        edited = {path: committed[path] for path in self._search.changed if path in committed}
        found = self._find({self._head: edited}, [_Question(self._head, name) for name in names])
        now = self._search.files_with([question.name for question in found])
        lost = {one.name: [path for path in paths if path not in now[one.name]] for one, paths in found.items()}
        return {name: paths for name, paths in lost.items() if paths}

    def _follow(self, holders: dict[_Question, list[str]]) -> dict[_Question, Loss]:
        """Follow a few files until they drop the name. If others have it by then, follow those."""
        ends: dict[_Question, _Question] = {}
        passed: set[tuple[_Question, str]] = set()  # On branches, two files may each seem to outlast the other.
        while holders:
            drops = {}
            for start, paths in holders.items():
                has, since = Finder([start.name]).names_in, ends.get(start, start).commit
                commit = self._last_to_drop(start.name, paths[:_FOLLOWED_FILES], has, since)
                if commit and (start, commit) not in passed:
                    passed.add((start, commit))
                    drops[start] = start._replace(commit=commit)
            left = self._holders(drops.values())
            holders = {start: left[drop] for start, drop in drops.items() if left[drop]}
            ends |= {start: drop._replace(in_tests=True) for start, drop in drops.items()}
        had = self._holders(ends.values(), just_before=True)
        causes = {cause.commit: cause for cause in self._log.causes(end.commit for end in ends.values())}
        return {start: Loss(causes[end.commit], tuple(had[end])) for start, end in ends.items() if had[end]}

    def _last_to_drop(self, name: str, paths: Sequence[str], has: Callable[[bytes], object], since: str = "") -> str:
        """`since` is a commit at which they had it, if one is known."""
        changes = [change for change in self._log.whole.touching(*paths) if change.status != "A"]
        if not changes:
            return ""
        key = f"dropped {changes[0].commit} {name} {paths}"
        if key not in self._answers:
            self._answers[key] = next(self._drops(changes, has, since), "")
        return str(self._answers[key])

    def _drops(self, changes: list[Change], has: Callable[[bytes], object], since: str) -> Iterator[str]:
        """Newest first. Where there are many changes, a bisection skips those that came after the name was gone."""
        runs = [changes[at : at + _CHANGES_AT_ONCE] for at in range(0, len(changes), _CHANGES_AT_ONCE)]
        paths = {change.path for change in changes}
        newer = set(takewhile(lambda commit: commit != since, self._log.whole.listings)) if since else set()

        def begins_with_it(run: list[Change]) -> bool:
            return any(map(has, git.read_blobs(self._root, [f"{run[-1].commit}^"], paths).values()))

        last = sum(run[-1].commit in newer for run in runs[:-1])
        for run in runs[bisect_left(runs, True, hi=last, key=begins_with_it) :]:
            versions = [(commit + parent, path) for commit, _, path in run for parent in ("^", "")]
            texts = git.read_versions(self._root, versions, follows_links=False)
            for commit, _, path in run:
                if not has(texts.get((commit, path), b"")) and has(texts.get((f"{commit}^", path), b"")):
                    yield commit

    def _holders(self, questions: Collection[_Question], just_before: bool = False) -> dict[_Question, list[str]]:
        """The files that had a name at a commit. Or those that had it just before, and that the commit changed."""
        keys = {question: f"{'changed' if just_before else 'held'} {question}" for question in questions}
        unasked = [question for question, key in keys.items() if key not in self._answers]
        steps = {commit: commit if just_before else f"{self._head} {commit}" for commit, *_ in unasked}
        listings = zip(steps, replaced_blobs(self._root, list(steps.values())), strict=False)
        versions = {commit: {at: its[at] for at in filter(self._search.is_code, its)} for commit, its in listings}
        found = self._find(versions, unasked)
        self._answers |= {keys[one]: found.get(one, []) for one in unasked if one.commit in versions}
        return {question: self._answers.get(key, []) for question, key in keys.items()}

    def _find(
        self, versions: Mapping[str, Mapping[str, str]], questions: Collection[_Question]
    ) -> dict[_Question, list[str]]:
        """`versions` has, by commit, the blob of each path. Each is read once, for just its commits' names."""
        asked: dict[tuple[str, bool], set[_Question]] = defaultdict(set)  # By commit, and whether the file is a test.
        for question in questions:
            for is_test in {False, question.in_tests}:
                asked[question.commit, is_test].add(question)
        places = defaultdict(list)
        files = ((path, blob, commit) for commit, its in versions.items() for path, blob in its.items())
        for path, blob, commit in sorted(files):  # Git reads the versions of one file fastest together.
            if (part := (commit, is_about_tests(path))) in asked:
                places[blob].append((path, part))
        finder = remembered(lambda parts: Finder({question.name for part in parts for question in asked[part]}))
        found, unread = defaultdict(list), set(places)
        for blob, data in read_by_id(self._root, places):
            unread.remove(blob)
            if len(data) > _LARGEST_SETTINGS and places[blob][0][0].endswith(_DATA):
                continue
            if names := finder(frozenset(part for _, part in places[blob])).names_in(data):
                for path, part in places[blob]:
                    for question in (question for question in asked[part] if question.name in names):
                        found[question].append(path)
        self.lacking |= unread
        return {question: sorted(paths)[:_MOST_FILES] for question, paths in found.items()}

    # What is kept between audits.

    @cached_property
    def _answers(self) -> dict[str, Any]:
        """A partial clone's hold until it gains a file that it lacked."""
        answers, lacking = cache.load("name-history", self._key) or ({}, [])
        if any(read_by_id(self._root, lacking)):
            answers, lacking = {}, []
        self.lacking.update(lacking)
        self._saved = len(answers)
        return dict(answers)

    def _save(self) -> None:
        if len(self._answers) != self._saved and self._log.whole.is_complete:
            latest = dict(list(self._answers.items())[-_KEPT_ANSWERS:])
            cache.save("name-history", self._key, (latest, sorted(self.lacking)))
            self._saved = len(self._answers)
